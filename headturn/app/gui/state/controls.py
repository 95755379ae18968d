"""A recording's play, pause, step and seek, shared between the GUI thread and the one that plays."""

import threading

from headturn.sources.source import Pace


class Controls:
    def __init__(self, start: int, *, paused: bool, flat_out: bool) -> None:
        self.paused, self.flat_out = paused, flat_out
        self.stopped = False
        self._start: int | None = start
        self._steps = 0
        self._pace = Pace()
        self._changed = threading.Condition()

    def set(self, *, paused: bool, flat_out: bool) -> None:
        with self._changed:
            self.paused, self.flat_out, self._steps, self._pace = paused, flat_out, 0, Pace()
            self._changed.notify()

    def step(self) -> None:
        with self._changed:
            self._steps += 1
            self._changed.notify()

    def seek(self, position: int) -> None:
        with self._changed:
            self._start, self._steps = position, 0
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self.stopped = True
            self._changed.notify()

    @property
    def is_seeking(self) -> bool:
        return self._start is not None

    def next_start(self) -> int | None:
        """Wait to be told where to play from; None means stop."""
        with self._changed:
            self._changed.wait_for(lambda: self.stopped or self.is_seeking)
            start, self._start, self._pace = self._start, None, Pace()
            return None if self.stopped else start

    def wait_until_due(self, time_s: float) -> bool:
        """Wait for a frame's turn; False if play has stopped or moved elsewhere."""
        with self._changed:
            while not (self.stopped or self.is_seeking):
                if self._steps:
                    self._steps -= 1
                    return True
                if self.paused:
                    self._changed.wait()
                elif self.flat_out or not self._changed.wait(self._pace.delay_s(time_s)):
                    return True
            return False
