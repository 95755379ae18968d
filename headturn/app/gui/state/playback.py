"""One source, opened and recognised on a thread of its own."""

import time
from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing
from typing import NamedTuple, Protocol

from headturn.app.gui.state.controls import Controls
from headturn.app.gui.state.work import Worker
from headturn.outputs.sink import Sink
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FrameResult
from headturn.pipeline.tracks.evidence import POOLED_FRAMES
from headturn.pipeline.visits.log import VisitLog
from headturn.pipeline.visits.timeline import Timeline
from headturn.sources.biwi import BiwiSequence
from headturn.sources.source import Source

HANDOVER_S = 0.5  # enough for the last playback to free its camera; a silent stream is not waited for


class Shown(NamedTuple):
    result: FrameResult
    position: int
    at_s: float  # by the performance counter


class Audience(Protocol):
    """Called on the GUI thread, and never once the playback has been stopped."""

    @property
    def ask_turn(self) -> bool:
        """Read on the playback's thread, at each of a camera's frames."""

    def on_opened(self, source: Source, timeline: Timeline | None) -> None: ...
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
        log: VisitLog,
        absence_s: float | None,
    ) -> None:
        self.controls = controls
        self._recogniser, self._audience, self._sink = recogniser, audience, sink
        self._worker, self._log, self._absence_s = worker, log, absence_s
        self._source: Source | None = None

    def start(self, open_source: Callable[[], Source], after: Future[None] | None) -> Future[None]:
        return self._worker.submit(lambda: self._run(open_source, after))

    def stop(self) -> None:
        self.controls.stop()
        if self._source:
            self._source.interrupt()

    def _run(self, open_source: Callable[[], Source], after: Future[None] | None) -> None:
        if after:
            wait([after], HANDOVER_S)
        try:
            if not self.controls.stopped:
                with open_source() as source:
                    self._source = source
                    if not self.controls.stopped:  # while it opened, `stop` had nothing to interrupt
                        self._watch(source) if source.live else self._play(source)
        except Exception as error:
            failure = error
            self._tell(lambda: self._audience.on_failure(failure))

    def _watch(self, camera: Source) -> None:
        self._tell(lambda: self._audience.on_opened(camera, None))
        self._log.begin(camera, self._recogniser.descriptor.name, self._absence_s)
        try:
            with (
                closing(camera.frames()) as frames,
                closing(self._recogniser.watch(frames, live=True)) as results,
            ):
                for result in results:
                    self._log.add(result, camera, ask_turn=self._audience.ask_turn)
                    self._show(camera, result, result.frame.number)
        finally:
            self._log.end(camera)
        self._tell(self._audience.on_end)

    def _play(self, recording: Source) -> None:
        timeline = Timeline(self._log, recording, self._recogniser.descriptor.name, self._absence_s)
        self._tell(lambda: self._audience.on_opened(recording, timeline))
        while (start := self.controls.next_start()) is not None:
            at_end = False
            try:
                at_end = self._play_from(recording, start, timeline)
            finally:
                timeline.break_off(at_end=at_end)
            if at_end:
                self._tell(self._audience.on_end)

    def _play_from(self, recording: Source, start: int, timeline: Timeline) -> bool:
        """Whether it reached the end. Results are paced, not frames, so they equal `replay`'s under load."""
        lead_in = max(start - POOLED_FRAMES, 0)  # lets a track earn its name before the frame that is sought
        is_first = True
        with (
            closing(recording.frames(lead_in)) as frames,
            closing(self._recogniser.watch(frames, live=False)) as results,
        ):
            for result in results:
                number = result.frame.number
                position = (
                    bisect_left(recording.numbers, number) if isinstance(recording, BiwiSequence) else number
                )
                if position < start:
                    continue
                # The frame that was sought is shown even while paused.
                if not (is_first or self.controls.wait_until_due(result.frame.time_s)):
                    return False
                is_first = False
                timeline.add(result, position)
                self._show(recording, result, position)
        return True

    def _show(self, source: Source, result: FrameResult, position: int) -> None:
        if not self.controls.stopped:
            shown = Shown(result, position, time.perf_counter())
            self._sink.write(result, source)
            self._tell(lambda: self._audience.on_frame(shown))

    def _tell(self, news: Callable[[], None]) -> None:
        self._worker.background.post(lambda: None if self.controls.stopped else news())
