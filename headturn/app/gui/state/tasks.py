"""Long work, which shows its progress and can be stopped."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from headturn.app.gui.state.background import Background, Failed, Worker


class Cancelled(Exception):
    """Raised inside a task's work, at its next report of progress."""


class TaskProgress(NamedTuple):
    text: str
    done: int = 0
    total: int | None = None


class Task:
    def __init__(self, title: str) -> None:
        self.stage = TaskProgress(title)
        self.cancelled = threading.Event()

    def progress(self, text: str, done: int = 0, total: int | None = None) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.stage = TaskProgress(text, done, total)


class Tasks:
    """They run one at a time, on a thread of their own, so that small jobs never wait behind them."""

    def __init__(self, background: Background) -> None:
        self.unfinished: list[Task] = []
        self._worker = Worker(background, "tasks")

    def run[Result](
        self,
        title: str,
        work: Callable[[Task], Result],
        done: Callable[[Result], object],
        ended_early: Failed | None = None,
    ) -> Task:
        """`ended_early` gets the error, or Cancelled. By default, errors are shown."""
        task = Task(title)

        def begin() -> Result:
            task.progress(title)
            return work(task)

        def finish(deliver: Callable[[Any], object], outcome: object) -> None:
            self.unfinished.remove(task)
            task.cancelled.clear()  # what the work made may keep its `progress`, and call it later
            deliver(outcome)

        self.unfinished.append(task)
        self._worker.submit(begin, partial(finish, done), partial(finish, ended_early or self.report))
        return task

    def report(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self._worker.background.report(error)

    def cancel_all(self) -> None:
        for task in self.unfinished:
            task.cancelled.set()

    def close(self, last_job: Callable[[], object]) -> None:
        self.cancel_all()
        self._worker.submit(last_job)
        self._worker.close()
