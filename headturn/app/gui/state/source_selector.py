"""Which source to show: the one that was asked for, the last one, or a camera."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.preferences import Preferences
from headturn.app.gui.state.viewer import Viewer
from headturn.app.gui.state.work import Latest, Worker
from headturn.pipeline.demo import DemoSource
from headturn.sources.addresses import without_password
from headturn.sources.opening import expand_source, open_source
from headturn.sources.source import Source
from headturn.sources.webcam import Camera, list_cameras


class SourceSelector:
    changed = Signal()

    def __init__(self, viewer: Viewer, engine: Engine, preferences: Preferences, worker: Worker) -> None:
        self.cameras: list[Camera] = []
        self._viewer, self._engine, self._preferences = viewer, engine, preferences
        self._listing, self._expanding = Latest(worker), Latest(worker)
        self._text = ""  # may hold a password
        self._queue: list[Callable[[], Source]] = []  # what is showing, then the rest of Biwi's root
        self._resume = 0, False  # the position, and whether it was paused
        self._resolution_wh = preferences.choices.resolution_wh
        engine.changed.connect(self._follow_engine)
        preferences.changed.connect(self._follow_resolution)
        viewer.opened.connect(self._remember)
        viewer.finished.connect(self._play_next)

    @property
    def title(self) -> str | None:
        """A short name for what is showing."""
        source = self._viewer.source
        if source is None:
            return None
        if source.is_webcam:
            return next(
                (camera.name for camera in self.cameras if str(camera.number) == self._text), source.label
            )
        return source.label.split("://", 1)[-1] if source.live else Path(source.label).name or source.label

    def find_cameras(self) -> None:
        self._listing.submit(list_cameras, self._list)

    def open_usual(self) -> None:
        """The last source, or else the first camera if there is one."""
        if self._preferences.choices.source:
            self.open(self._preferences.choices.source)
        else:
            self.stop()
            self._expanding.submit(
                list_cameras, lambda found: self.open(str(found[0].number)) if found else None
            )

    def open(self, text: str) -> None:
        self.stop()
        self._text = text
        self._expanding.submit(
            partial(expand_source, text), lambda texts: self._play([partial(self._open, t) for t in texts])
        )

    def open_demo(self) -> None:
        self.stop()
        self._play([DemoSource])

    def retry(self) -> None:
        self._play(self._queue)

    def rewind(self) -> None:
        """Have the recording that waits for the recogniser play from its start."""
        self._resume = 0, False

    def stop(self) -> None:
        self._expanding.discard()
        self._text, self._queue, self._resume = "", [], (0, False)
        self._viewer.stop()

    def _open(self, text: str) -> Source:
        return open_source(text, resolution_wh=self._resolution_wh, keep_trying=True)

    def _play(self, queue: list[Callable[[], Source]]) -> None:
        self._queue = queue
        if queue and self._engine.recogniser:
            (start, paused), self._resume = self._resume, (0, False)
            self._viewer.play(self._engine.recogniser, queue[0], start, paused=paused)

    def _play_next(self) -> None:
        if len(self._queue) > 1:
            self._play(self._queue[1:])

    def _follow_engine(self) -> None:
        if self._viewer.is_recording:
            self._resume = self._viewer.position, self._viewer.paused
        self._viewer.stop()
        self._play(self._queue)

    def _follow_resolution(self) -> None:
        before, self._resolution_wh = self._resolution_wh, self._preferences.choices.resolution_wh
        if before != self._resolution_wh and self._viewer.source and self._viewer.source.is_webcam:
            self.retry()

    def _remember(self) -> None:
        # An address that needs its password would be of no use without it.
        if self._text and without_password(self._text) == self._text:
            is_path = self._viewer.is_recording
            self._preferences.choose(source=str(Path(self._text).absolute()) if is_path else self._text)

    def _list(self, cameras: list[Camera]) -> None:
        if cameras != self.cameras:
            self.cameras = cameras
            self.changed.emit()
