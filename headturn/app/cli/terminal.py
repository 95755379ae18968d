"""Results to stdout; messages, progress and errors to stderr. Users' text is never read as markup."""

import io
import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from headturn.app.sentences import in_words

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")

_tasks_announced: set[str] = set()


def print_result(line: str) -> None:
    _remove_bar()
    print(_printable(line), flush=True)


def print_json(fields: dict[str, Any]) -> None:
    _remove_bar()
    print(json.dumps(fields), flush=True)


def print_message(message: str) -> None:
    _remove_bar()
    print(_printable(message), file=sys.stderr, flush=True)


def show_progress(task: str, done: int, total: int | None) -> None:
    """A bar on a terminal; in a log, one line for each task."""
    if not sys.stderr.isatty():
        if task not in _tasks_announced:
            _tasks_announced.add(task)
            print_message(f"{task}...")
    elif done == total:
        _remove_bar()
    else:
        bar = _bar()
        bar.update(bar.task_ids[0], description=_printable(task), completed=done, total=total)
        bar.start()


@cache
def _bar() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )
    bar.add_task("", total=None)
    return bar


def _remove_bar() -> None:
    if _bar.cache_info().currsize:
        _bar().stop()
        _bar.cache_clear()


@contextmanager
def reporting_errors(*, debug: bool) -> Iterator[None]:
    """Turn whatever goes wrong into one sentence and exit code 1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name must not crash a legacy console
    logger, handler = logging.getLogger("headturn"), _MessagePrinter()
    logger.setLevel(logging.DEBUG if debug else logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    except Exception as error:
        if debug:
            raise
        print_message(in_words(error))
        sys.exit(1)
    finally:
        _remove_bar()
        logger.removeHandler(handler)


class _MessagePrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_message(record.getMessage())


def _printable(text: str) -> str:
    """File names can hold escape sequences, which a terminal would obey."""
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)
