"""Keeping only the newest frame, and reconnecting: the same for webcams, streams and the Kinect."""

import logging
import math
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.sources.frame import Frame
from headturn.sources.freezing import FreezeDetector
from headturn.sources.source import Source, State, Status

logger = logging.getLogger(__name__)

RETRY_S = 0.5
LONGEST_LAG_S = 1.0
STALE_S = 0.35  # an older picture would leave too little of that second for recognition
# The user hears of late pictures when they have kept coming for a while, as they do not at a start.
LATE_FOR_S, CALM_S = 3.0, 10.0


class UnavailableError(HeadturnError):
    """A device that gives no frames now, but may later."""

    def __init__(self, state: State, message: str) -> None:
        super().__init__(message)
        self.status = Status(state, message)


class RefusedError(UnavailableError):
    """A device that must not be tried again: cameras lock an address out after a few bad logins."""


class Shot(NamedTuple):
    """A picture as it arrives. It becomes a frame only if it is taken, since converting it is costly."""

    develop: Callable[[], Frame]
    pixels: Image  # in colour, or its luma
    arrived_s: float
    is_key: bool = True  # coded without reference to other pictures

    @property
    def is_stale(self) -> bool:
        """Never a key frame, or a computer that is late with everything would show nothing."""
        return not self.is_key and time.perf_counter() - self.arrived_s > STALE_S


class LiveSource(Source):
    """A thread drains the device, so that however slowly frames are taken, no queue builds up."""

    live = True

    def __init__(self, label: str, keep_trying: bool) -> None:
        super().__init__(label)
        self.status = Status(State.CONNECTING)
        self._keep_trying = keep_trying
        self._thread = threading.Thread(target=self._run, name="headturn-capture", daemon=True)
        self._changed = threading.Condition()
        self._newest: tuple[int, Shot] | None = None  # with its number
        self._arrivals = 0
        self._first_arrival_s: float | None = None
        self._freeze_detector = FreezeDetector()
        self._late_from_s = self._late_until_s = -math.inf
        self._ended = False
        self._failure: Exception | None = None

    @property
    def warning(self) -> str:
        is_lasting = self._late_until_s - self._late_from_s >= LATE_FOR_S
        if not is_lasting or time.perf_counter() - self._late_until_s > CALM_S:
            return ""
        return (
            f"This computer cannot keep up with {self.label}, so parts of it are missed; "
            "choose a smaller picture or frame rate, such as the camera's substream."
        )

    @abstractmethod
    def _capture(self) -> Generator[Frame | Shot]:
        """Connect and yield frames, which get their numbers and times here.

        Raise UnavailableError to be called again, or return to end for good. Never block for long.
        """

    def frames(self, start: int = 0) -> Generator[Frame]:
        with self._changed:
            if self._thread.ident is None and not self.closed.is_set():
                self._thread.start()
        while frame := self._take_newest():
            yield frame
            if time.perf_counter() - frame.arrived_s > LONGEST_LAG_S:
                self._note_lateness()
        if self._failure and not self.closed.is_set():
            raise self._failure

    def interrupt(self) -> None:
        with self._changed:
            super().interrupt()
            self._changed.notify_all()

    def close(self) -> None:
        """End `frames` at once, then wait for the device; if it is silent, that takes until its timeout."""
        super().close()
        if self._thread.is_alive():
            self._thread.join()

    def _take_newest(self) -> Frame | None:
        with self._changed:
            while True:
                self._changed.wait_for(lambda: self._newest or self._ended or self.closed.is_set())
                if not self._newest or self.closed.is_set():
                    return None
                (number, shot), self._newest = self._newest, None
                if self._ended or not shot.is_stale:
                    break
                self.dropped += 1
        return replace(shot.develop(), number=number, time_s=shot.arrived_s - (self._first_arrival_s or 0))

    def _run(self) -> None:
        try:
            while self._connection_was_lost() and not self.closed.wait(RETRY_S):
                pass
        except Exception as error:  # raised again by `frames`, on the thread that can report it
            self._failure = error
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify_all()

    def _connection_was_lost(self) -> bool:
        try:
            with closing(self._capture()) as frames:
                for frame in frames:
                    if self.closed.is_set():
                        break
                    self._publish(frame)
        except UnavailableError as error:
            is_news = self._show(error.status)
            if isinstance(error, RefusedError) or not (self._keep_trying or self._first_arrival_s):
                raise
            if is_news:
                logger.warning("%s Still trying.", error)
            return True
        return False

    def _publish(self, picture: Frame | Shot) -> None:
        shot = picture if isinstance(picture, Shot) else Shot(lambda: picture, picture.rgb, picture.arrived_s)
        if self._freeze_detector.is_frozen(shot.pixels, shot.arrived_s, is_key=shot.is_key):
            message = f"{self.label} is frozen: it repeats one picture. Restart the camera."
            if self._show(Status(State.FROZEN, message)):
                logger.warning("%s", message)
        elif shot.is_stale:
            self._drop(1)
            self._note_lateness()
        else:
            with self._changed:
                self._first_arrival_s = self._first_arrival_s or shot.arrived_s
                self.dropped += self._newest is not None
                self._newest = self._arrivals, shot
                self._arrivals += 1
                self._show(Status(State.RUNNING))
                self._changed.notify_all()

    def _drop(self, count: int) -> None:
        """Count pictures that arrived, and that there was no time for."""
        with self._changed:
            self._arrivals += count
            self.dropped += count

    def _note_lateness(self) -> None:
        with self._changed:
            now_s, was_warning = time.perf_counter(), self.warning
            if now_s - self._late_until_s > CALM_S:
                self._late_from_s = now_s
            self._late_until_s = now_s
            if self.warning and not was_warning:
                logger.warning("%s", self.warning)

    def _show(self, status: Status) -> bool:
        """Set the status; False if that changed nothing."""
        with self._changed:
            if self.closed.is_set() or status == self.status:
                return False
            self.status = status
            return True
