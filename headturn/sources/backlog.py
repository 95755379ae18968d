"""A stream's packets, read as they come, so that they never queue up unseen in the network."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import NamedTuple

import av

_BEHIND_S = 0.1  # a shorter wait is a burst, such as follows a key frame


class Arrival(NamedTuple):
    packet: av.Packet[av.VideoStream]
    arrived_s: float
    follows_gap: bool = False


def kept_up(arrivals: Iterable[Arrival], drop: Callable[[int], object]) -> Generator[Arrival]:
    """Read on a thread of its own. A taker that is behind goes on from the newest key frame.

    drop: hears how many packets were passed over. Closing waits for the read that is under way.
    """
    waiting: deque[Arrival] = deque()
    changed, ended = threading.Condition(), threading.Event()

    def read() -> None:
        try:
            for arrival in arrivals:
                with changed:
                    waiting.append(arrival)
                    changed.notify()
                if ended.is_set():
                    return
        finally:
            with changed:
                ended.set()
                changed.notify()

    def take() -> Arrival | None:
        with changed:
            changed.wait_for(lambda: waiting or ended.is_set())
            if not waiting:
                return None
            passed_over = 0
            if time.perf_counter() - waiting[0].arrived_s > _BEHIND_S:
                passed_over = max((n for n, each in enumerate(waiting) if each.packet.is_keyframe), default=0)
                for _ in range(passed_over):
                    waiting.popleft()
                drop(passed_over)
            return waiting.popleft()._replace(follows_gap=passed_over > 0)

    reader = threading.Thread(target=read, name="headturn-packets", daemon=True)
    reader.start()
    try:
        yield from iter(take, None)
    finally:
        ended.set()
        reader.join()
