"""What the live view shows: a source, its newest result, and the face that is selected."""

from collections.abc import Callable
from concurrent.futures import Future

from psygnal import Signal

from headturn.app.gui.state.controls import Controls
from headturn.app.gui.state.current_names import with_current_names
from headturn.app.gui.state.directory import Directory
from headturn.app.gui.state.playback import Playback, Shown
from headturn.app.gui.state.preferences import Preferences
from headturn.app.gui.state.run import Report, Traces
from headturn.app.gui.state.visits import Visits
from headturn.app.gui.state.work import Worker
from headturn.app.sentences import in_words
from headturn.gallery.history.records import Stranger
from headturn.outputs.sink import Sink
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.visits.timeline import Timeline
from headturn.sources.source import Source


class Viewer:
    changed = Signal()  # the source or the controls
    advanced = Signal()  # the result or the selection
    opened = Signal()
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
        self._playback: Playback | None = None
        self._running: Future[None] | None = None
        self._clear()
        directory.edited.connect(self._follow_directory)

    def _clear(self) -> None:
        self.source: Source | None = None
        self.timeline: Timeline | None = None  # of a recording
        self.result: FrameResult | None = None
        self.problem: str | None = None
        self.position = 0
        self.paused = self.ended = self._is_stale = False
        self.report, self.traces = Report(self._directory), Traces()
        self._track: int | None = None

    @property
    def ask_turn(self) -> bool:
        return self._preferences.choices.ask_turn

    @property
    def is_active(self) -> bool:
        return self._playback is not None

    @property
    def is_playing(self) -> bool:
        return self.is_active and not self.paused

    @property
    def is_recording(self) -> bool:
        return self.source is not None and not self.source.live

    @property
    def trouble(self) -> str | None:
        """Why no frames come, for now or for good."""
        return self.source.status.message if self.source else self.problem

    @property
    def selected(self) -> FaceResult | None:
        """The face that was clicked while it stays in view, or else the largest."""
        faces = self.result.faces if self.result else []
        return max(faces, key=lambda face: (face.track == self._track, face.face.size_px), default=None)

    def play(
        self,
        recogniser: Recogniser,
        open_source: Callable[[], Source],
        start: int = 0,
        *,
        paused: bool = False,
    ) -> None:
        self._halt()
        self.paused = paused
        controls = Controls(start, paused=paused, flat_out=self.flat_out)
        log, absence_s = self._visits.log, self._preferences.choices.absence_s
        self._playback = Playback(recogniser, controls, self, self._sink, self._worker, log, absence_s)
        self._running = self._playback.start(open_source, after=self._running)
        self._announce()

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

    def seek_next_visit(self, visitor: int | Stranger) -> None:
        """After their last, it is their first again."""
        if timeline := self.timeline:
            visits = (visit for lane in timeline.lanes() for visit in lane if visit.visitor == visitor)
            if starts := [timeline.positions.get(visit.start, 0) for visit in visits]:
                self.seek(next((start for start in starts if start > self.position), starts[0]))

    def look_again(self) -> None:
        """The gallery has changed. Frames are recognised ahead, so this also goes for where play stops."""
        self._is_stale = True
        if self.paused:
            self.seek(self.position)

    def _follow_directory(self) -> None:
        if self.result:
            self.result = with_current_names(self.result, self._directory)
            self.advanced.emit()

    def on_opened(self, source: Source, timeline: Timeline | None) -> None:
        self.source, self.timeline = source, timeline
        self.opened.emit()
        self.changed.emit()

    def on_frame(self, shown: Shown) -> None:
        assert self.source is not None
        result = with_current_names(shown.result, self._directory)
        self.result, self.position = result, shown.position
        if self.paused:
            self.traces.break_off()
        self.traces.add(result, self.selected, shown.at_s, live=self.source.live)
        if not self.source.live:
            self.report.add(shown.position, result, self.source.label)
        self.advanced.emit()

    def on_end(self) -> None:
        if not self.is_recording:
            self.stop()
        elif self._playback and self._playback.controls.is_seeking:
            return
        elif self.result is None:
            self._fail("None of its frames can be read; choose another source.")
        elif self.loop and not self.paused and self.position:
            self.seek(0)
        else:
            was_playing, self.ended = not self.paused, True
            self.set_paused(True)
            if was_playing:
                self.finished.emit()

    def on_failure(self, error: Exception) -> None:
        self._fail(in_words(error))

    def _fail(self, problem: str) -> None:
        self._halt()
        self.problem = problem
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
