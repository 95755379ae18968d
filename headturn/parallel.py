"""Spreading work over cores without changing its order, on one pool that the whole process shares."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial

lazy import cv2
lazy from threadpoolctl import threadpool_limits


def core_count() -> int:
    """How many threads to work on: HEADTURN_THREADS, or else every core that this process may use."""
    chosen = os.environ.get("HEADTURN_THREADS", "")
    if chosen.isdecimal() and int(chosen):
        return int(chosen)
    return os.process_cpu_count() or 1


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
        # Work is spread over faces and frames, and these libraries' own threads would fight with that.
        self._undo.enter_context(threadpool_limits(1, "blas"))
        self._undo.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)
        self._pool = ThreadPoolExecutor(
            core_count(), "headturn-worker", setattr, (_this_thread, "is_worker", True)
        )
        self._undo.callback(self._pool.shutdown, wait=False)


shared_workers = _Workers().shared
_this_thread = threading.local()


def ordered_map[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Generator[Result]:
    """Like `map`, on the shared pool. Only a few items are in flight, so memory stays flat on long inputs."""
    if (isinstance(items, Sized) and len(items) < 2) or (threads or core_count()) == 1:
        yield from map(work, items)
        return
    with shared_workers() as pool:
        if _is_on_the_pool():
            yield from _with_idle_help(pool, work, list(items))
        else:
            futures = (pool.submit(work, item) for item in items)
            yield from _in_order(futures, threads - 1 if threads else 2 * core_count())


def relay[Item, Halfway, Result](
    in_turn: Callable[[Item], Halfway], then: Callable[[Halfway], Result], items: Iterable[Item], depth: int
) -> Generator[Result]:
    """`ordered_map` in two steps, of which the first takes the items one at a time and in order.

    An item stays on one thread. A thread for each step would outnumber the cores, and they would then idle
    while whichever holds the GIL waits for its turn.
    """
    if core_count() == 1 or _is_on_the_pool():
        yield from (then(in_turn(item)) for item in items)
        return

    def run(item: Item, result: Future[Result], baton: Future[None]) -> None:
        if result.set_running_or_notify_cancel():
            try:
                halfway = in_turn(item)
                baton.set_result(None)
                result.set_result(then(halfway))
            except BaseException as error:
                result.set_exception(error)

    def started(pool: ThreadPoolExecutor) -> Iterator[Future[Result]]:
        baton: Future[None] = Future()
        baton.set_result(None)
        for item in items:
            result: Future[Result] = Future()
            before, baton = baton, Future()
            before.add_done_callback(partial(_submit, pool, partial(run, item, result, baton)))
            yield result

    with shared_workers() as pool:
        yield from _in_order(started(pool), depth)


def _submit(pool: ThreadPoolExecutor, task: Callable[[], None], _: object) -> None:
    pool.submit(task)


def _in_order[Result](futures: Iterator[Future[Result]], most_pending: int) -> Generator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for future in futures:
            pending.append(future)
            # One out for each that goes in: handing over all that are done would leave the workers with none.
            if len(pending) > most_pending or pending[0].done():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        _abandon(pending)


def _with_idle_help[Item, Result](
    pool: ThreadPoolExecutor, work: Callable[[Item], Result], items: list[Item]
) -> list[Result]:
    """A worker does whatever no other has begun, since waiting for the pool could be waiting for itself."""
    futures = [pool.submit(work, item) for item in items]
    try:
        own = {future: work(item) for future, item in zip(futures, items, strict=True) if future.cancel()}
        return [own[future] if future in own else future.result() for future in futures]
    finally:
        _abandon(futures)


def _abandon[Result](futures: Iterable[Future[Result]]) -> None:
    wait([future for future in futures if not future.cancel()])


def _is_on_the_pool() -> bool:
    return hasattr(_this_thread, "is_worker")
