"""What all sources have in common."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Generator, Iterable
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple, Self

from headturn.sources.frame import Frame

logger = logging.getLogger(__name__)

NOMINAL_FPS = 30  # a Kinect's rate, and the one assumed where frames carry no times
CATCH_UP_S = 0.1
_ROUNDING_S = 0.0006


class State(StrEnum):
    CONNECTING = "connecting"
    RUNNING = "running"
    BUSY = "busy"
    DENIED = "denied"
    UNPLUGGED = "unplugged"
    RECONNECTING = "reconnecting"
    FROZEN = "frozen"
    CLOSED = "closed"


class Status(NamedTuple):
    state: State
    message: str = ""  # when something is wrong: a sentence for the user

    @property
    def is_offline(self) -> bool:
        """Whether the source is wanted but shows nothing: dead, frozen or refused."""
        return self.state not in (State.CONNECTING, State.RUNNING, State.CLOSED)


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
        self._last_skip_reason = ""

    @property
    def warning(self) -> str:
        """A sentence for the user while frames come, but the computer cannot keep up with them."""
        return ""

    @abstractmethod
    def frames(self, start: int = 0) -> Generator[Frame]:
        """Frames from position `start`, until the end or `close`. Call it again to seek in a recording."""

    def time_at(self, position: int) -> float:
        """When a recording shows this frame; for the position after its last, when it ends."""
        return position / NOMINAL_FPS

    def position_at(self, time_s: float) -> int:
        """The frame that a recording shows at this time, give or take a printed time's rounding."""
        later = bisect_right(range(self.frame_count or 1), time_s + _ROUNDING_S, key=self.time_at)
        return max(later - 1, 0)

    def interrupt(self) -> None:
        """Make `frames` end, without ever waiting. The source still has to be closed."""
        self.closed.set()
        self.status = Status(State.CLOSED)

    def close(self) -> None:
        """Make `frames` end, and free the device. Any thread may call it, more than once."""
        self.interrupt()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _skip(self, reason: str) -> None:
        """Count a damaged frame. A reason is told once, however long it lasts."""
        self.skipped += 1
        if reason != self._last_skip_reason:
            self._last_skip_reason = reason
            logger.warning("Skipped a frame: %s", reason)


class Pace:
    """When frames are due. After a pause or a slow stretch, play goes on at real speed rather than racing."""

    def __init__(self) -> None:
        self._zero_s: float | None = None

    def delay_s(self, time_s: float) -> float:
        """How long from now until the frame with this time; 0 or less if it is due."""
        now_s = time.perf_counter()
        if self._zero_s is None or now_s > self._zero_s + time_s + CATCH_UP_S:
            self._zero_s = now_s - time_s
        return self._zero_s + time_s - now_s


def paced(frames: Iterable[Frame], stop: threading.Event | None = None) -> Generator[Frame]:
    """Hand over every frame, no sooner than its time, until `stop` (such as a source's `closed`) is set."""
    stop, pace = stop or threading.Event(), Pace()
    for frame in frames:
        if stop.wait(pace.delay_s(frame.time_s)):
            return
        yield replace(frame, arrived_s=time.perf_counter())
