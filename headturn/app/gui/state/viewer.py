"""What the live view shows: a source, its newest result, and the face that is selected."""

import threading
from collections.abc import Callable
from dataclasses import replace

from headturn.app.gui.state.background import Background
from headturn.app.gui.state.controls import Controls
from headturn.app.gui.state.directory import Renames
from headturn.app.gui.state.events import Event
from headturn.app.gui.state.notices import in_words
from headturn.app.gui.state.playback import Playback, Shown
from headturn.app.gui.state.report import Report, renamed_rows
from headturn.app.gui.state.sightings import Sightings
from headturn.app.gui.state.traces import Traces
from headturn.outputs.csv_files import Row
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.sources.source import Source


class Viewer:
    def __init__(self, background: Background, record: Callable[[list[Row]], None]) -> None:
        self.changed = Event()  # the source or the controls
        self.advanced = Event()  # the result or the selection
        self.opened, self.finished = Event(), Event()
        self.sightings = Sightings()
        self.loop = self.flat_out = False
        self._background, self._record = background, record
        self._playback: Playback | None = None
        self._thread: threading.Thread | None = None
        self._clear()

    def _clear(self) -> None:
        self.source: Source | None = None
        self.result: FrameResult | None = None
        self.problem: str | None = None
        self.position = 0
        self.paused = self.ended = False
        self.report, self.traces = Report(), Traces()
        self._track: int | None = None
        self._renames: Renames = {}  # frames are recognised ahead, so an old name can still arrive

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
        self._playback = Playback(recogniser, controls, self, self._record, self._background)
        self._thread = self._playback.start(open_source, after=self._thread)
        self._announce()

    def stop(self) -> None:
        self._halt()
        self._announce()

    def select(self, face: FaceResult) -> None:
        self._track = face.track
        self.advanced.emit()

    def set_paused(self, paused: bool) -> None:
        if self.is_recording:
            self.paused = paused
            self._apply_controls()
            if self.ended and not paused:
                self.seek(0)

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
            self.traces.break_off()
            self._playback.controls.seek(self.position)
            self.changed.emit()

    def look_again(self) -> None:
        """Recognise a paused frame afresh, since the gallery has changed."""
        if self.paused:
            self.seek(self.position)

    def rename(self, renames: Renames, is_enrolled: Callable[[str], bool]) -> None:
        """Carry new names, and removals, into all that is remembered."""
        merged = {**self._renames, **renames}
        self._renames = {old: new for old, new in merged.items() if not is_enrolled(old)}
        if renames:
            self.sightings.rename(renames)
            self.report.rename(renames)
            self.result = self.result and _renamed(self.result, renames)
            self.advanced.emit()

    def on_opened(self, source: Source) -> None:
        self.source = source
        self.sightings.break_off()
        self.opened.emit()
        self.changed.emit()

    def on_frame(self, shown: Shown) -> None:
        assert self.source is not None
        result, rows = shown.result, shown.rows
        if self._renames:
            result, rows = _renamed(result, self._renames), renamed_rows(rows, self._renames)
        self.result, self.position = result, shown.position
        if self.paused:
            self.traces.break_off()
        self.traces.add(result, self.selected, shown.at_s, live=self.source.live)
        self.sightings.add(self.source, result)
        if not self.source.live:
            self.report.add(shown.position, result, rows)
        self.advanced.emit()

    def on_end(self) -> None:
        if self._playback is None or self._playback.controls.is_seeking:
            return
        if not self.is_recording:
            self.stop()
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


def _renamed(result: FrameResult, renames: Renames) -> FrameResult:
    def renamed(face: FaceResult) -> FaceResult:
        candidates = [
            candidate._replace(name=name)
            for candidate in face.match.candidates
            if (name := renames.get(candidate.name, candidate.name))
        ]
        decision = face.decision
        if (named := decision.named) and named.name in renames:
            name = renames[named.name]
            decision = replace(decision, candidate=named._replace(name=name) if name else None)
        return replace(face, decision=decision, match=replace(face.match, candidates=candidates))

    return replace(result, faces=[renamed(face) for face in result.faces])
