"""The large picture on Live: a camera or a recording, its newest result, and the selected face."""

import time
from collections.abc import Callable
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.directory import Directory
from headturn.app.gui.state.playback import Controls, Playback, Shown
from headturn.app.gui.state.preferences import Preferences
from headturn.app.gui.state.report import Label, Report, label_of
from headturn.app.gui.state.traces import Traces
from headturn.app.gui.state.visits import Visits
from headturn.app.gui.state.work import Worker
from headturn.app.sentences import in_words
from headturn.gallery.history.records import Visit
from headturn.outputs.sink import Sink
from headturn.pipeline.cameras.feed import Feed
from headturn.pipeline.hindsight.tracks import Track, Visitor
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.sources.source import Source


class Viewer:
    changed = Signal()  # the source or the controls
    advanced = Signal()  # the result or the selection
    opened = Signal()  # its first frame has come
    finished = Signal()
    face_chosen = Signal()

    def __init__(
        self,
        directory: Directory,
        visits: Visits,
        preferences: Preferences,
        worker: Worker,
        sink: Sink,
    ) -> None:
        self.loop = self.flat_out = False
        self._directory, self._visits, self._preferences = directory, visits, preferences
        self._worker, self._sink = worker, sink
        self.reports: dict[tuple[object, ...], Report] = {}  # of all that has been played, by what and how
        self._playback: Playback | None = None
        self._clear()
        directory.edited.connect(self._announce)

    def _clear(self) -> None:
        self.feed: Feed | None = None
        self._recording: Source | None = None
        self.report: Report | None = None  # of a recording
        self.result: FrameResult | None = None
        self._problem: str | None = None
        self.position = 0
        self.paused = self.ended = self._is_stale = False
        self.traces = Traces()
        self._tracks: dict[FaceResult, Track] = {}
        self._track: int | None = None

    @property
    def source(self) -> Source | None:
        return self.feed.source if self.feed else self._recording

    @property
    def is_active(self) -> bool:
        return (self._playback or self.feed) is not None and self.problem is None

    @property
    def is_recording(self) -> bool:
        return self._recording is not None

    @property
    def problem(self) -> str | None:
        """Why no frames will come."""
        return self.feed.status.message if self.feed and self.feed.failure else self._problem

    @property
    def trouble(self) -> str | None:
        """Why no frames come, for now or for good."""
        return self.feed.status.message if self.feed else self._problem

    @property
    def selected(self) -> FaceResult | None:
        """The face that was clicked while it stays in view, or else the largest."""
        faces = self.result.faces if self.result else []
        return max(faces, key=lambda face: (face.track == self._track, face.face.size_px), default=None)

    def lanes(self) -> list[list[Visit]]:
        """A recording's visits, for each person."""
        return self.report.lanes(self._preferences.choices.absence_s) if self.report else []

    def by_other_method(self) -> Report | None:
        """The same recording by the paper's method, or by the default if that is the one in use."""
        shown, kept = self.report, reversed(self.reports.copy().values())
        same = (each for each in kept if shown and each.source.label == shown.source.label)
        return next((each for each in same if shown and each.settings.paper != shown.settings.paper), None)

    def label_of(self, face: FaceResult, source: Source) -> Label:
        visitor: Visitor | None = face.person_id
        if self.report and face in self._tracks:
            visitor = self.report.hindsight.visitor_of(self._tracks[face])
        elif not visitor and face.track is not None:
            visitor = self._visits.log.strangers_in_view(source).get(face.track)
        return label_of(face, visitor, self._directory, paper=self._preferences.settings.paper)

    def play(
        self, recogniser: Recogniser, open_source: Callable[[], Source], start_s: float, *, paused: bool
    ) -> None:
        self._halt()
        self.paused = paused
        controls = Controls(paused=paused, flat_out=self.flat_out)
        self._playback = Playback(recogniser, controls, self, self._sink, self._worker)
        self._playback.start(open_source, start_s)
        self._announce()

    def watch(self, feed: Feed | None) -> None:
        if feed is not self.feed:
            self._halt()
            self.feed = feed
        self._announce()

    def take(self, feed: Feed, result: FrameResult) -> None:
        """A camera's frame that is on screen, large or small. On the feed's thread."""
        assert feed.source is not None
        self._sink.write(result, feed.source)
        if feed is self.feed:
            shown = Shown(result, result.frame.number, time.perf_counter())
            self._worker.background.post(lambda: self.on_frame(shown) if feed is self.feed else None)

    def stop(self) -> None:
        self._halt()
        self._announce()

    def select(self, face: FaceResult) -> None:
        self._track = face.track
        self.face_chosen.emit()
        self.advanced.emit()

    def set_paused(self, paused: bool) -> None:
        if self.is_recording:
            self.paused = paused
            self._apply_controls()
            if self.ended and not paused:
                self.seek(0)
            elif paused and self._is_stale:
                self.seek(self.position)

    def set_flat_out(self, flat_out: bool) -> None:
        if flat_out != self.flat_out:
            self.traces.restart_mean()  # one of both speeds would measure neither
        self.flat_out = flat_out
        self._apply_controls()

    def set_loop(self, loop: bool) -> None:
        self.loop = loop
        self.changed.emit()

    def step(self, *, forward: bool) -> None:
        if not self.paused:
            self.set_paused(True)
        if not forward:
            self.seek(self.position - 1)
        elif self._playback and self.is_recording:
            self._playback.controls.step()

    def seek(self, position: int) -> None:
        if self._playback and self.source and self.source.frame_count:
            self.position, self.ended = min(max(position, 0), self.source.frame_count - 1), False
            self._is_stale = False
            self.traces.break_off()
            self._playback.controls.seek(self.position)
            self.changed.emit()

    def seek_next_visit(self, lane: list[Visit]) -> None:
        """After their last, it is their first again."""
        if source := self._recording:
            starts = [source.position_at(visit.start) for visit in lane]
            self.seek(next((start for start in starts if start > self.position), starts[0]))

    def look_again(self) -> None:
        """The gallery has changed. Frames are recognised ahead, so this also goes for where play stops."""
        self._is_stale = True
        if self.paused:
            self.seek(self.position)

    def report_for(self, source: Source, recogniser: Recogniser) -> Report:
        file = Path(source.label)
        key = (
            recogniser.gallery.folder,
            source.label,
            file.exists() and file.stat().st_mtime_ns,
            recogniser.settings,
        )
        return self.reports.setdefault(key, Report(source, recogniser, self._directory))

    def on_opened(self, source: Source, report: Report) -> None:
        self._recording, self.report, self.traces = source, report, report.traces
        self.traces.break_off()
        self.changed.emit()

    def on_frame(self, shown: Shown) -> None:
        assert self.source is not None
        result = shown.result
        self._tracks = dict(zip(result.faces, shown.tracks, strict=False))
        is_first, self.result, self.position = self.result is None, result, shown.position
        if is_first:
            self.opened.emit()
        if self.paused:
            self.traces.break_off()
        self.traces.add(result, self.selected, shown.at_s, live=self.source.live)
        if self.report:
            self.report.position = shown.position
        self.advanced.emit()

    def on_end(self) -> None:
        if self._playback and self._playback.controls.is_seeking:
            return
        if self.result is None:
            self._fail("None of its frames can be read; choose another source.")
        elif self.loop and not self.paused and self.position:
            self.seek(0)
        else:
            was_playing, self.ended = not self.paused, True
            self.set_paused(True)
            self.advanced.emit()  # a stranger who came late has got a number
            if was_playing:
                self.finished.emit()

    def on_failure(self, error: Exception) -> None:
        self._fail(in_words(error))

    def _fail(self, problem: str) -> None:
        self._halt()
        self._problem = problem
        self._announce()

    def _halt(self) -> None:
        if self._playback:
            self._playback.stop()
        self._playback = None
        self._clear()

    def _apply_controls(self) -> None:
        if self._playback:
            self._playback.controls.set(paused=self.paused, flat_out=self.flat_out)
        self.traces.break_off()
        self.changed.emit()

    def _announce(self) -> None:
        self.changed.emit()
        self.advanced.emit()
