"""A recording, opened and recognised on a thread of its own."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple, Protocol

from headturn.app.gui.state.report import Report
from headturn.app.gui.state.work import Worker
from headturn.outputs.sink import Sink
from headturn.pipeline.hindsight.tracks import Track
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FrameResult
from headturn.pipeline.tracks.track import POOLED_S
from headturn.sources.source import Pace, Source


class Shown(NamedTuple):
    result: FrameResult
    position: int
    at_s: float  # by the performance counter
    tracks: Sequence[Track] = ()  # in a recording: one for each face


class Controls:
    """Play, pause, step and seek, shared between the GUI thread and the one that plays."""

    def __init__(self, *, paused: bool, flat_out: bool) -> None:
        self.paused, self.flat_out = paused, flat_out
        self.stopped = False
        self._start: int | None = None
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


class Audience(Protocol):
    """Called on the GUI thread, and never once the playback has been stopped."""

    def report_for(self, source: Source, recogniser: Recogniser) -> Report:
        """This one alone is called on the playback's thread."""

    def on_opened(self, source: Source, report: Report) -> None: ...
    def on_frame(self, shown: Shown) -> None: ...
    def on_end(self) -> None: ...
    def on_failure(self, error: Exception) -> None: ...


class Playback:
    """sink: takes each frame that is shown, on this playback's thread."""

    def __init__(
        self,
        recogniser: Recogniser,
        controls: Controls,
        audience: Audience,
        sink: Sink,
        worker: Worker,
    ) -> None:
        self.controls = controls
        self._recogniser, self._audience, self._sink = recogniser, audience, sink
        self._worker = worker
        self._source: Source | None = None

    def start(self, open_source: Callable[[], Source], start_s: float) -> None:
        self._worker.submit(lambda: self._run(open_source, start_s))

    def stop(self) -> None:
        self.controls.stop()
        if self._source:
            self._source.interrupt()

    def _run(self, open_source: Callable[[], Source], start_s: float) -> None:
        try:
            if not self.controls.stopped:
                with open_source() as self._source:
                    self.controls.seek(self._source.position_at(start_s))
                    self._play(self._source)
        except Exception as error:
            failure = error
            self._tell(lambda: self._audience.on_failure(failure))

    def _play(self, recording: Source) -> None:
        report = self._audience.report_for(recording, self._recogniser)
        self._tell(lambda: self._audience.on_opened(recording, report))
        while (start := self.controls.next_start()) is not None:
            try:
                at_end = self._play_from(recording, start, report)
            finally:
                report.hindsight.break_off()
            if at_end:
                self._tell(self._audience.on_end)

    def _play_from(self, recording: Source, start: int, report: Report) -> bool:
        """Whether it reached the end. Results are paced, not frames, so they equal `replay`'s under load."""
        # It lets a track earn its name before the frame that is sought.
        lead_in = recording.position_at(recording.time_at(start) - POOLED_S)
        is_first = True
        with (
            closing(recording.frames(lead_in)) as frames,
            closing(self._recogniser.watch(frames, live=False)) as results,
        ):
            for result in results:
                if (position := recording.position_at(result.frame.time_s)) < start:
                    continue
                # The frame that was sought is shown even while paused.
                if self.controls.stopped or not (
                    is_first or self.controls.wait_until_due(result.frame.time_s)
                ):
                    return False
                is_first = False
                shown = Shown(result, position, time.perf_counter(), report.add(position, result))
                self._sink.write(result, recording)
                self._tell(partial(self._audience.on_frame, shown))
        return True

    def _tell(self, news: Callable[[], None]) -> None:
        self._worker.background.post(lambda: None if self.controls.stopped else news())
