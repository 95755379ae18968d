"""Work off the GUI thread, with the results handed back to it."""

import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

Job = Callable[[], object]
Post = Callable[[Job], object]  # any thread calls it, to have the GUI thread run the job soon
Failed = Callable[[Exception], object]


class Background:
    """Starts every thread of the window, so that closing can wait for them all."""

    def __init__(self, post: Post, report: Failed) -> None:
        self._post, self.report = post, report
        self._threads: list[threading.Thread] = []
        self._closed = False

    def post(self, job: Job) -> None:
        if not self._closed:
            self._post(lambda: self._closed or job())

    def start(self, name: str, run: Job) -> threading.Thread:
        thread = threading.Thread(target=run, name=f"headturn-{name}", daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()
        return thread

    def close(self) -> None:
        """Deliver no more results."""
        self._closed = True

    def wait(self, timeout_s: float) -> bool:
        """Whether every thread ended in time."""
        deadline_s = time.monotonic() + timeout_s
        for thread in self._threads:
            thread.join(max(deadline_s - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)


class Worker:
    """One thread that does its jobs in order."""

    def __init__(self, background: Background, name: str) -> None:
        self.background = background
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        background.start(name, self._run)

    def submit[Result](
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Failed | None = None,
    ) -> None:
        """`done` or `failed` then runs on the GUI thread. By default a failure is shown to the user."""

        def job() -> None:
            try:
                self.background.post(partial(done, work()))
            except Exception as error:
                self.background.post(partial(failed or self.background.report, error))

        self._jobs.put(job)

    def close(self) -> None:
        """End once the jobs so far are done."""
        self._jobs.put(None)

    def _run(self) -> None:
        while job := self._jobs.get():
            job()
            del job  # it may hold a large photo, and the next may be long in coming


class Latest:
    """For work that is asked for faster than it is done: a newer request replaces one that is waiting."""

    def __init__(self, worker: Worker, failed: Failed | None = None) -> None:
        self._worker, self._failed = worker, failed or worker.background.report
        self._waiting: tuple[Job, Callable[[Any], object]] | None = None
        self._running = self._wanted = False

    def submit[Result](self, work: Callable[[], Result], done: Callable[[Result], object]) -> None:
        self._waiting = work, done
        self._start_next()

    def discard(self) -> None:
        """Let nothing that was asked for so far be delivered."""
        self._waiting, self._wanted = None, False

    def _start_next(self) -> None:
        if self._waiting and not self._running:
            (work, done), self._waiting = self._waiting, None
            self._running = self._wanted = True
            self._worker.submit(work, partial(self._finish, done), partial(self._finish, self._failed))

    def _finish(self, deliver: Callable[[Any], object], outcome: object) -> None:
        try:
            if self._wanted:
                deliver(outcome)
        finally:
            self._running = False
            self._start_next()


class Polls(Latest):
    """For work at every tick. A failure that lasts is told once, so that its message stays dismissed."""

    _failure: str | None = None

    def _finish(self, deliver: Callable[[Any], object], outcome: object) -> None:
        before, self._failure = self._failure, str(outcome) if isinstance(outcome, Exception) else None
        if before is not None and before == self._failure:
            self._wanted = False
        super()._finish(deliver, outcome)
