"""What all sources have in common."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple, Self

from headturn.sources.frame import Frame

logger = logging.getLogger(__name__)

NOMINAL_FPS = 30  # a Kinect's rate, and the one assumed where frames carry no times


class State(StrEnum):
    CONNECTING = "connecting"
    RUNNING = "running"
    BUSY = "busy"
    DENIED = "denied"
    UNPLUGGED = "unplugged"
    RECONNECTING = "reconnecting"
    CLOSED = "closed"


class Status(NamedTuple):
    state: State
    message: str = ""  # when something is wrong: a sentence for the user


class Source(ABC):
    """Frames from a recording or a live device. Its attributes may be read from any thread."""

    live = False
    is_webcam = False

    def __init__(self, label: str, frame_count: int | None = None) -> None:
        self.label = label  # holds no password, so it may be shown, logged and saved
        self.frame_count = frame_count
        self.status = Status(State.RUNNING)
        self.dropped = 0  # live frames that a newer one replaced before they were taken
        self.skipped = 0  # damaged frames
        self.closed = threading.Event()

    @abstractmethod
    def frames(self, start: int = 0) -> Generator[Frame, None, None]:
        """Frames from position `start`, until the end or `close`. Call it again to seek in a recording."""

    def close(self) -> None:
        """Make `frames` end, and free the device. Any thread may call it, more than once."""
        self.closed.set()
        self.status = Status(State.CLOSED)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _skip(self, reason: str) -> None:
        self.skipped += 1
        logger.warning("Skipped a frame: %s", reason)


def paced(frames: Iterable[Frame], stop: threading.Event | None = None) -> Generator[Frame, None, None]:
    """Hand over each frame no sooner than its time, until `stop` (such as a source's `closed`) is set.

    No frame is left out. After a pause or a slow stretch, play goes on at real speed rather than racing.
    """
    stop = stop or threading.Event()
    catch_up_s = 0.1
    zero_s = None
    for frame in frames:
        now_s = time.perf_counter()
        if zero_s is None or now_s > zero_s + frame.time_s + catch_up_s:
            zero_s = now_s - frame.time_s
        if stop.wait(zero_s + frame.time_s - now_s):
            return
        yield replace(frame, arrived_s=time.perf_counter())
