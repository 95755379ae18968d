"""Keeping only the newest frame, and reconnecting: the same for webcams, streams and the Kinect."""

import logging
import threading
from abc import abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from headturn.errors import HeadturnError
from headturn.sources.frame import Frame
from headturn.sources.source import Source, State, Status

logger = logging.getLogger(__name__)

RETRY_S = 0.5
WAKE_S = 0.2  # before Python 3.14, Windows delivers Ctrl-C only when a wait ends


class UnavailableError(HeadturnError):
    """A device that gives no frames now, but may later."""

    def __init__(self, state: State, message: str) -> None:
        super().__init__(message)
        self.status = Status(state, message)


class RefusedError(UnavailableError):
    """A device that must not be tried again: cameras lock an address out after a few bad logins."""


class LiveSource(Source):
    """A thread drains the device, so that however slowly frames are taken, no queue builds up."""

    live = True

    def __init__(self, label: str, keep_trying: bool) -> None:
        super().__init__(label)
        self.status = Status(State.CONNECTING)
        self._keep_trying = keep_trying
        self._thread = threading.Thread(target=self._run, name="headturn-capture", daemon=True)
        self._changed = threading.Condition()
        self._newest: Frame | None = None
        self._arrivals = 0
        self._first_arrival_s = 0.0
        self._ended = False
        self._failure: Exception | None = None

    @abstractmethod
    def _capture(self) -> Generator[Frame]:
        """Connect and yield frames, which get their numbers and times here.

        Raise UnavailableError to be called again, or return to end for good. Never block for long.
        """

    def frames(self, start: int = 0) -> Generator[Frame]:
        with self._changed:
            if self._thread.ident is None and not self.closed.is_set():
                self._thread.start()
        while frame := self._take_newest():
            yield frame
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
            while not (self._newest or self._ended or self.closed.is_set()):
                self._changed.wait(WAKE_S)
            frame, self._newest = self._newest, None
            return None if self.closed.is_set() else frame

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
            if isinstance(error, RefusedError) or not (self._keep_trying or self._arrivals):
                raise
            if is_news:
                logger.warning("%s Still trying.", error)
            return True
        return False

    def _publish(self, frame: Frame) -> None:
        with self._changed:
            if not self._arrivals:
                self._first_arrival_s = frame.arrived_s
            if self._newest:
                self.dropped += 1
            time_s = frame.arrived_s - self._first_arrival_s
            self._newest = replace(frame, number=self._arrivals, time_s=time_s)
            self._arrivals += 1
            self._show(Status(State.RUNNING))
            self._changed.notify_all()

    def _show(self, status: Status) -> bool:
        """Set the status; False if that changed nothing."""
        with self._changed:
            if self.closed.is_set() or status == self.status:
                return False
            self.status = status
            return True
