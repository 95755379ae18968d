"""Spreading work over cores without changing its order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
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


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None, depth: int = 0
) -> Generator[Result, None, None]:
    """Like `map`, on threads. Only a few items are in flight, so memory stays flat on long inputs."""
    threads = threads or core_count()
    if threads == 1:
        yield from map(work, items)
        return
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="headturn-worker")
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) > max(2 * threads, depth) or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def read_ahead(items: Iterable[Item], depth: int) -> Generator[Item, None, None]:
    """The same items, produced on another thread while the caller works on earlier ones."""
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
