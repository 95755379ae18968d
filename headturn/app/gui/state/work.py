"""Work off the GUI thread, on executors, with the results handed back to it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, NamedTuple

Job = Callable[[], object]
Post = Callable[[Job], object]  # any thread calls it, to have the GUI thread run the job soon
Failed = Callable[[Exception], object]


class Background:
    """Knows all the window's work, so that closing can wait for it."""

    def __init__(self, post: Post, report: Failed) -> None:
        self._post, self.report = post, report
        self.unfinished: set[Future[Any]] = set()
        self._closed = False

    def post(self, job: Job) -> None:
        if not self._closed:
            self._post(lambda: self._closed or job())

    def close(self) -> None:
        """Deliver no more results."""
        self._closed = True

    def wait(self, timeout_s: float) -> bool:
        """Whether all the work ended in time."""
        return not wait(self.unfinished.copy(), timeout_s).not_done


class Worker:
    """With one thread, it does its jobs in order."""

    def __init__(self, background: Background, name: str, threads: int = 1) -> None:
        self.background = background
        self._executor = ThreadPoolExecutor(threads, f"headturn-{name}")
        self._is_closed = False

    def submit[Result](
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Failed | None = None,
    ) -> Future[Result]:
        """`done` or `failed` then runs on the GUI thread. By default a failure is shown to the user."""

        def deliver(future: Future[Result]) -> None:
            self.background.unfinished.discard(future)
            if future.cancelled():
                return
            if isinstance(error := future.exception(), Exception):
                self.background.post(partial(failed or self.background.report, error))
            else:
                self.background.post(partial(done, future.result()))

        if self._is_closed:  # a last repaint may still ask for a thumbnail
            return Future()
        future = self._executor.submit(work)
        self.background.unfinished.add(future)
        future.add_done_callback(deliver)
        return future

    def close(self) -> None:
        """End once the jobs so far are done."""
        self._is_closed = True
        self._executor.shutdown(wait=False)


class Latest:
    """For work that is asked for faster than it is done: a newer request replaces one that is waiting."""

    def __init__(self, worker: Worker, failed: Failed | None = None) -> None:
        self._worker, self._failed = worker, failed or worker.background.report
        self._newest: Future[Any] = Future()
        self._discards = 0

    def submit[Result](self, work: Callable[[], Result], done: Callable[[Result], object]) -> None:
        def finish(discards: int, deliver: Callable[[Any], object], outcome: object) -> None:
            if discards == self._discards and self._is_news(outcome):
                deliver(outcome)

        self._newest.cancel()
        self._newest = self._worker.submit(
            work, partial(finish, self._discards, done), partial(finish, self._discards, self._failed)
        )

    def discard(self) -> None:
        """Let nothing that was asked for so far be delivered."""
        self._newest.cancel()
        self._discards += 1

    def _is_news(self, outcome: object) -> bool:
        return True


class Polls(Latest):
    """For work at every tick. A failure that lasts is told once, so that its message stays dismissed."""

    _failure: str | None = None

    def _is_news(self, outcome: object) -> bool:
        before, self._failure = self._failure, str(outcome) if isinstance(outcome, Exception) else None
        return before is None or before != self._failure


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
        self.has_started = False

    def progress(self, text: str, done: int = 0, total: int | None = None) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        self.stage = TaskProgress(text, done, total)


class Tasks:
    """Long work, which shows its progress and can be stopped. Small jobs never wait behind it."""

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
            task.has_started = True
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
