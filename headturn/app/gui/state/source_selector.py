"""What Live shows: a recording while one is open, and otherwise the cameras."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.preferences import Preferences
from headturn.app.gui.state.report import Report
from headturn.app.gui.state.viewer import Viewer
from headturn.app.gui.state.wall import Wall
from headturn.app.gui.state.work import Latest, Worker
from headturn.pipeline.cameras.feed import Feed
from headturn.pipeline.cameras.saved import Camera, Cameras, named
from headturn.pipeline.demo import DemoSource
from headturn.pipeline.results import FrameResult
from headturn.sources import webcam
from headturn.sources.biwi_files import colour_files, sequence_folders
from headturn.sources.kinect import kinect_problem
from headturn.sources.opening import expand_source, is_live, open_source
from headturn.sources.photo_folders import is_video, media_files
from headturn.sources.source import Source
from headturn.sources.webcam import list_cameras


class SourceSelector:
    """Saved cameras go on being watched behind a recording."""

    changed = Signal()
    files_found = Signal(object)  # a folder of videos, which is no one recording

    def __init__(
        self, viewer: Viewer, wall: Wall, engine: Engine, preferences: Preferences, worker: Worker
    ) -> None:
        self.webcams: list[webcam.Camera] = []
        self.has_kinect = False
        self._viewer, self._wall, self._engine, self._preferences = viewer, wall, engine, preferences
        self._listing, self._probing = Latest(worker), Latest(worker)
        self._resolving, self._report = Latest(worker, self._give_up), worker.background.report
        self._text = ""  # what was asked for, until it turns out to be a camera
        self._queue: list[Callable[[], Source]] = []  # what is showing, then the rest of Biwi's root
        self._resume = 0.0, False  # the time, and whether it was paused
        wall.on_result = self._take
        wall.changed.connect(self._follow_wall)
        engine.changed.connect(self._follow_engine)
        viewer.opened.connect(self._remember)
        viewer.opened.connect(self.changed)
        viewer.finished.connect(self._play_next)

    @property
    def shows_cameras(self) -> bool:
        return not (self._text or self._queue)

    @property
    def shows_grid(self) -> bool:
        return self.shows_cameras and bool(self._wall.feeds) and self._wall.enlarged is None

    @property
    def is_active(self) -> bool:
        """Whether there is anything to stop."""
        return self._wall.is_on or not self.shows_cameras

    @property
    def title(self) -> str | None:
        """A short name for what is showing."""
        if feed := self._viewer.feed:
            return self.title_of(feed.camera)
        if source := self._viewer.source:
            return Path(source.label).name or source.label
        return "All cameras" if self.shows_grid else None

    @property
    def played(self) -> dict[str, Report]:
        """The recordings whose results are kept, by their paths."""
        reports = self._viewer.reports.copy().values()
        return {each.source.label: each for each in reports if not isinstance(each.source, DemoSource)}

    def title_of(self, camera: Camera) -> str:
        names = {str(each.number): each.name for each in self.webcams}
        return camera.name or names.get(camera.address) or camera.source.split("://", 1)[-1]

    def find_webcams(self) -> None:
        self._listing.submit(list_cameras, self._list)

    def find_kinect(self) -> None:
        def note(problem: str | None) -> None:
            self.has_kinect = problem is None
            self.changed.emit()

        if not self.has_kinect:  # looking opens it, which would disturb one that is in use
            self._probing.submit(kinect_problem, note)

    def open_usual(self) -> None:
        """The saved cameras; with none, the last source; or else the first webcam."""

        def find(store: Cameras, last: str) -> str:
            return "" if store.all() else last or next((str(each.number) for each in list_cameras()), "")

        self.show_camera()
        work = partial(find, self._wall.store, self._preferences.choices.source)
        self._resolving.submit(work, lambda text: self.open(text) if text else None)

    def open(self, text: str, at_s: float = 0, *, paused: bool = False) -> None:
        """A saved camera's name, a camera's address, or a recording, which starts at that time."""

        def take(found: Camera | Path | list[str]) -> None:
            if isinstance(found, Camera):
                self.show_camera(found)
            elif isinstance(found, Path):
                self.stop()
                self.files_found.emit([found])
            else:
                self._wall.drop_unsaved()
                self._resume = at_s, paused
                self._play([partial(open_source, each) for each in found])

        self.close_recording()
        self._text = text
        self._resolving.submit(partial(_resolve, self._wall.store, text), take)
        self.changed.emit()

    def show_camera(self, camera: Camera | None = None) -> None:
        """With none, all that are saved."""
        self.close_recording()
        self._wall.show(camera)
        self._follow_wall()

    def open_demo(self) -> None:
        self.close_recording()
        self._play([DemoSource])

    def retry(self) -> None:
        self._wall.retry(self._viewer.feed) if self._viewer.feed else self._play(self._queue)

    def rewind(self) -> None:
        """Have the recording that waits for the recogniser play from its start."""
        self._resume = 0, False

    def stop(self) -> None:
        """The recording, or else the cameras."""
        if self.shows_cameras:
            self._wall.stop()
        self.close_recording()
        self._follow_wall()

    def close_recording(self) -> None:
        self._resolving.discard()
        self._text, self._queue, self._resume = "", [], (0, False)
        self._viewer.stop()

    def _give_up(self, error: Exception) -> None:
        self.close_recording()
        self._follow_wall()
        self._report(error)

    def _play(self, queue: list[Callable[[], Source]]) -> None:
        self._queue = queue
        if queue and self._engine.recogniser:
            (start_s, paused), self._resume = self._resume, (0, False)
            self._viewer.play(self._engine.recogniser, queue[0], start_s, paused=paused)

    def _play_next(self) -> None:
        if len(self._queue) > 1:
            self._play(self._queue[1:])

    def _take(self, feed: Feed, result: FrameResult) -> None:
        """On the feed's thread."""
        if self.shows_cameras and self._wall.enlarged in (None, feed):
            self._viewer.take(feed, result)

    def _follow_wall(self) -> None:
        if self.shows_cameras:
            self._viewer.watch(self._wall.enlarged)
        self.changed.emit()

    def _follow_engine(self) -> None:
        viewer = self._viewer
        if viewer.is_recording and viewer.result:
            self._resume = viewer.result.frame.time_s, viewer.paused
        viewer.stop()
        self._play(self._queue)
        self._follow_wall()

    def _remember(self) -> None:
        if self._text:
            self._preferences.choose(source=str(Path(self._text).absolute()))
        elif (feed := self._viewer.feed) and feed.camera.id is None:
            # An address would be of no use without its password, and an older source must not stand in.
            is_whole = feed.camera.source == feed.camera.address
            self._preferences.choose(source=feed.camera.address if is_whole else "")

    def _list(self, webcams: list[webcam.Camera]) -> None:
        if webcams != self.webcams:
            self.webcams = webcams
            self.changed.emit()


def _resolve(store: Cameras, text: str) -> Camera | Path | list[str]:
    if is_live(text):
        return Camera(text.strip())
    if not Path(text).is_absolute() and (camera := named(store.all(), text)):
        return camera
    path = Path(text)
    has_videos = text and not is_biwi(path) and path.is_dir() and any(map(is_video, media_files(path)))
    return path if has_videos else expand_source(text)


def is_biwi(path: Path) -> bool:
    """Whether it is one of Biwi's sequences, or their root."""
    return bool(colour_files(path) or sequence_folders(path))
