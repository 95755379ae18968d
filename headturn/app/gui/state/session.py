"""All the state of one window, and what its parts have to do with one another."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.album import Album
from headturn.app.gui.state.batch import Batch
from headturn.app.gui.state.demo import Demo
from headturn.app.gui.state.directory import Directory
from headturn.app.gui.state.draft import Draft, Step
from headturn.app.gui.state.editor import Editor
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.explainer import Explainer
from headturn.app.gui.state.missing_models import MissingModels
from headturn.app.gui.state.notices import Notice, Notices
from headturn.app.gui.state.preferences import Choices, Preferences
from headturn.app.gui.state.sending import Sending
from headturn.app.gui.state.source_selector import SourceSelector
from headturn.app.gui.state.thumbnails import Thumbnails
from headturn.app.gui.state.viewer import Viewer
from headturn.app.gui.state.visit_search import VisitSearch
from headturn.app.gui.state.visits import Visits
from headturn.app.gui.state.wall import Wall
from headturn.app.gui.state.work import Background, Post, Tasks, Worker
from headturn.errors import HeadturnError
from headturn.outputs.sink import Sink, Sinks
from headturn.parallel import core_count
from headturn.pipeline.cameras.saved import Camera
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.settings import Settings
from headturn.sources.biwi import BiwiSequence
from headturn.sources.images import ImageSequence
from headturn.sources.source import Source

POLL_PERIOD_S = 0.5


class _SharedSinks(Sinks):
    """Several cameras write at once."""

    _lock = threading.Lock()

    def write(self, result: FrameResult, source: Source) -> None:
        with self._lock:
            super().write(result, source)


class Session:
    """sinks: take each frame that is shown. The caller closes them."""

    ticked = Signal()  # a few times a second, for whatever changes too often to announce
    source_chosen = Signal()
    files_chosen = Signal(object)  # paths, in which to find who is there

    def __init__(
        self,
        post: Post,
        gallery: Path,
        given: Settings,
        choices: Choices,
        save: Callable[[Choices], object],
        sinks: Sequence[Sink] = (),
    ) -> None:
        self.notices = Notices()
        self.background = Background(post, self.notices.report)
        self.worker = Worker(self.background, "jobs")
        self._face_worker = Worker(self.background, "faces")  # for lists of photos, which take a while
        self._player = Worker(self.background, "playback")
        self.tasks = Tasks(self.background)
        self.preferences = Preferences(choices, given, save, self.worker)
        self.engine = Engine(self.tasks, self.notices)
        self.models = MissingModels(self.engine, self.tasks, self.worker, self.notices)
        self.directory = Directory(gallery, self.worker)
        self.editor = Editor(self.directory, self.worker, self.notices)
        self.thumbnails = Thumbnails(self.directory, self.worker)
        # A full disk ends the record, and not the show.
        sink = _SharedSinks(sinks, lambda error: self.background.post(partial(self.notices.report, error)))
        self.visits = Visits(gallery, self.engine, self.editor, self.background, self.notices)
        self.visit_search = VisitSearch(self.visits)
        self.viewer = Viewer(self.directory, self.visits, self.preferences, self._player, sink)
        self.sending = Sending(self.background, self.notices)
        self.wall = Wall(self.engine, self.visits, self.preferences, self.sending, self.worker, self.notices)
        self.sources = SourceSelector(self.viewer, self.wall, self.engine, self.preferences, self.worker)
        self.explainer = Explainer(self.engine, self.viewer, self.worker)
        self.draft = Draft(self.engine, self.editor, self.worker, self.notices)
        self.batch = Batch(self.engine, self.editor, self.tasks, self._face_worker)
        self.album = Album(self.directory, self.engine, self.worker, self._face_worker)
        self.demo = Demo(self.notices)
        self._own_gallery = gallery
        self._polled_s = 0.0
        self.preferences.changed.connect(self._follow_settings)
        self.directory.edited.connect(self._follow_gallery)
        self.engine.caught_up.connect(self.viewer.look_again)
        self.engine.built_in_wanted.connect(lambda: self.preferences.set_network(None))
        self.demo.switched.connect(self._use_gallery)
        self.demo.dismissed.connect(self.sources.open_usual)
        self.viewer.changed.connect(self._follow_source)
        self.viewer.opened.connect(self._offer_files)
        self.sources.files_found.connect(self.files_chosen)

    @property
    def is_mirrored(self) -> bool:
        source = self.viewer.source
        return self.preferences.choices.mirror and source is not None and source.is_webcam

    @property
    def _is_playing(self) -> bool:
        return self.wall.is_on or (self.viewer.is_active and not self.viewer.paused)

    def start(self, source: str | None, *, demo: bool) -> None:
        self.sources.find_webcams()
        if demo:
            self.start_demo()
        else:
            self._use_gallery()
            self.sources.open(source) if source else self.sources.open_usual()

    def open(self, source: str, at_s: float = 0, *, paused: bool = False) -> None:
        """Show a source. Other people's faces have no place in the demo's gallery, so this leaves it."""
        self.demo.leave()
        self.sources.open(source, at_s, paused=paused)
        self.source_chosen.emit()

    def show_camera(self, camera: Camera | None = None) -> None:
        """With none, all that are saved."""
        self.sources.show_camera(camera)
        self.source_chosen.emit()

    def show_added(self, _: Camera) -> None:
        """Show just what a restart would."""
        self.wall.list_saved()
        self.show_camera()
        self.wall.drop_unsaved()

    def open_camera(self) -> None:
        if self.wall.saved:
            self.show_camera()
        elif self.sources.webcams:
            self.open(str(self.sources.webcams[0].number))
        else:
            self.notices.report(HeadturnError("No camera was found; plug one in, or use a photo."))

    def enrol_from_camera(self) -> None:
        """The one that is enlarged, or else the first webcam, or else the first that is saved."""
        name, webcams = self.draft.name, self.sources.webcams
        if self.viewer.feed is None:
            if webcams:
                self.open(str(webcams[0].number))
            elif self.wall.saved:
                self.show_camera(self.wall.saved[0])
            else:
                self.open_camera()
                return
        self.draft.begin(Step.CAMERA, name)

    def enrol_face(self, result: FrameResult, face: FaceResult, name: str = "") -> None:
        self.draft.open(lambda: result.frame.rgb, face.face, name)

    def start_demo(self) -> None:
        self.demo.enter()
        self.sources.open_demo()
        self.source_chosen.emit()

    def start_batch(self) -> None:
        # A core is left to the video, so that it stays smooth.
        self.batch.start(max(core_count() - 1, 1) if self._is_playing else None)

    def tick(self) -> None:
        if time.monotonic() - self._polled_s >= POLL_PERIOD_S:
            self._polled_s = time.monotonic()
            self.directory.poll()
            self.visits.tick()
            self.models.poll()
            self.wall.list_saved()
            if not (self.sources.webcams or self._is_playing):
                self.sources.find_webcams()  # the user has been told to plug one in
        self.wall.update()
        self.ticked.emit()

    def close(self) -> None:
        """Tell every thread to end. This never waits; `finish` does."""
        self.background.close()
        self.sources.stop()
        self.wall.close()
        self.sending.close()
        self.visits.close()
        self.worker.close()
        self._face_worker.close()
        self._player.close()
        self.tasks.close(self.engine.release)

    def finish(self, timeout_s: float) -> bool:
        """Whether every thread ended in time."""
        ended = self.background.wait(timeout_s)
        self.demo.erase()
        return ended

    def _use_gallery(self) -> None:
        self.notices.dismiss("file")  # its offer was made for the other gallery
        self.viewer.loop = self.demo.is_on
        self.sources.close_recording()
        self.draft.go_to(Step.CHOOSE, "")
        self.batch.propose([])
        self.album.open(None)
        self.editor.forget()
        self.directory.open(self.demo.folder or self._own_gallery)
        self.visits.open(self.directory.gallery.folder)
        self.wall.open(self.directory.gallery.folder)
        self.sending.open(self.directory.gallery.folder)
        self._load()

    def _load(self) -> None:
        self.engine.load(self.directory.gallery.folder, self.preferences.settings, is_demo=self.demo.is_on)

    def _follow_settings(self) -> None:
        if self.preferences.settings != self.engine.settings:
            self._load()

    def _follow_source(self) -> None:
        if self.viewer.source is None:
            self.notices.dismiss("source")
        self.preferences.follow_source(is_research=isinstance(self.viewer.source, BiwiSequence))

    def _offer_files(self) -> None:
        """A folder of images that is played may be separate photos, and not a recording's frames."""

        def find_people(folder: Path) -> None:
            self.sources.stop()
            self.files_chosen.emit([folder])

        if type(source := self.viewer.source) is ImageSequence and (source.frame_count or 0) > 1:
            text = "These images are played as the frames of one recording."
            offer = {"They are separate photos": partial(find_people, Path(source.label))}
            self.notices.show("source", Notice(text, "info", offer))

    def _follow_gallery(self) -> None:
        self.visits.tick()
        if self.directory.outdates_names:
            self.explainer.clear()
            self.notices.dismiss("warning")  # it names people
            if self.batch.task is None and self.draft.step != Step.BATCH:
                self.batch.propose([])  # and so does its list
        self.engine.catch_up()
