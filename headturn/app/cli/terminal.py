"""Results to stdout; messages, progress and errors to stderr. Users' text is never read as markup."""

import io
import json
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from headturn.app.sentences import in_words

BAR_WIDTH = 28
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_ERASE_LINE = "\r\x1b[K"

_tasks_announced: set[str] = set()


def print_result(line: str) -> None:
    print(_printable(line), flush=True)


def print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)


def print_message(message: str) -> None:
    print(_ERASE_LINE * sys.stderr.isatty() + _printable(message), file=sys.stderr, flush=True)


def show_progress(task: str, done: int, total: int | None) -> None:
    """A bar on a terminal; in a log, one line for each task."""
    if not sys.stderr.isatty():
        if task not in _tasks_announced:
            _tasks_announced.add(task)
            print_message(f"{task}...")
        return
    filled = BAR_WIDTH * done // total if total else 0
    bar = f" [{'#' * filled:<{BAR_WIDTH}}] {done / total:.0%}" if total else "..."
    print(
        _ERASE_LINE + ("" if done == total else _printable(task) + bar), end="", file=sys.stderr, flush=True
    )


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
        logger.removeHandler(handler)


class _MessagePrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_message(record.getMessage())


def _printable(text: str) -> str:
    """File names can hold escape sequences, which a terminal would obey."""
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)
