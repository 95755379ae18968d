"""Spreading work over cores without changing its order, on one pool that the whole process shares."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    """How many threads to work on: HEADTURN_THREADS, or else every core that this process may use."""
    chosen = os.environ.get("HEADTURN_THREADS", "")
    if chosen.isdecimal() and int(chosen):
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Workers:
    """The pool, and the libraries' thread limits. The first user sets them up and the last undoes them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    @contextmanager
    def shared(self) -> Iterator[ThreadPoolExecutor]:
        with self._lock:
            if not self._users:
                self._start()
            self._users += 1
        try:
            yield self._pool
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._undo.close()

    def _start(self) -> None:
        import cv2
        from threadpoolctl import threadpool_limits

        # Work is spread over faces and frames, and these libraries' own threads would fight with that.
        self._undo.enter_context(threadpool_limits(1, "blas"))
        self._undo.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        self._pool = ThreadPoolExecutor(core_count(), thread_name_prefix="headturn-worker")
        self._undo.callback(self._pool.shutdown, wait=False)


shared_workers = _Workers().shared
_this_thread = threading.local()


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None, depth: int = 0
) -> Generator[Result, None, None]:
    """Like `map`, on the shared pool. Only a few items are in flight, so memory stays flat on long inputs.

    Work that is on the pool already stays on its thread: waiting there for the pool could wait for ever.
    """
    is_single = isinstance(items, Sized) and len(items) < 2
    if is_single or (threads or core_count()) == 1 or getattr(_this_thread, "is_worker", False):
        yield from map(work, items)
        return

    def run(item: Item) -> Result:
        _this_thread.is_worker = True
        return work(item)

    most_pending = threads - 1 if threads else max(2 * core_count(), depth)
    pending: deque[Future[Result]] = deque()
    with shared_workers() as pool:
        try:
            for item in items:
                pending.append(pool.submit(run, item))
                while pending and (len(pending) > most_pending or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            wait([future for future in pending if not future.cancel()])


def read_ahead(items: Iterable[Item], depth: int) -> Generator[Item, None, None]:
    """The same items, produced on a thread of their own, since a source may block for as long as it likes."""
    iterator = iter(items)

    def take() -> list[Item]:
        return list(islice(iterator, 1))

    pool = ThreadPoolExecutor(1, thread_name_prefix="headturn-reader")
    try:
        pending = deque(pool.submit(take) for _ in range(depth))
        while taken := pending.popleft().result():
            pending.append(pool.submit(take))
            yield taken[0]
    finally:
        pool.shutdown(cancel_futures=True)


def batches(items: Iterable[Item], size: int) -> Generator[list[Item], None, None]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
