"""The source's picture with its names, or all the cameras; or else why there is none, and what to do."""

import time
from functools import partial

from PyQt6.QtCore import QPoint, QTimer
from PyQt6.QtWidgets import QMenu, QStackedWidget, QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.live.camera_view import CameraView, marks_of, state_of
from headturn.app.gui.live.grid import Grid
from headturn.app.gui.overlay import OverlayStyle
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import AMBER, RED
from headturn.app.gui.widgets import action_button, button, plain_caption
from headturn.pipeline.cameras.areas import Area
from headturn.pipeline.results import FrameResult

FLAT_OUT_PERIOD_S = 1 / 30  # painting every frame would only take time from recognising them
WELCOME = (
    "It learns a face from one photo, and names it however the head turns. No webcam was found, so see it "
    "work on sample faces, or drop a photo or a video here."
)


class Stage(QStackedWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session, self._drawing = session, commands.cameras.ignore
        self._result: FrameResult | None = None  # the one on screen, which clicks refer to
        self._shown_s = 0.0
        self.view, self.grid = CameraView("Live view"), Grid(session)
        self.view.face_clicked.connect(self._offer)
        self.view.area_drawn.connect(self._ignore)
        self.view.area_clicked.connect(self._offer_area)
        self._drawing.toggled.connect(self._show_frame)
        self.menu = QMenu(self)
        self.menu.aboutToHide.connect(lambda: self._later.start(0))
        self._camera = button("Start the camera", session.open_camera, "camera", "primary")
        self._demo = action_button(commands.demo, "Try the demo", "primary")
        self._retry = button("Try again", session.sources.retry, "loop", "primary")
        self._edit = action_button(commands.cameras.edit, "Edit this camera")
        self._others = (
            action_button(commands.enrol_photos, "Enrol from a photo"),
            action_button(commands.open_video, "Open a video"),
            action_button(commands.cameras.add, "Add a camera"),
        )
        self.placeholder = Placeholder(self._camera, self._demo, self._retry, self._edit, *self._others)
        for part in (self.placeholder, self.view, self.grid):
            self.addWidget(part)
        self.setMinimumSize(
            self.view.minimumSize()
        )  # the placeholder's buttons never share it with the panel
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._show_frame)
        session.viewer.advanced.connect(self._advance)
        session.preferences.changed.connect(self._show_frame)
        for event in (
            session.viewer.changed,
            session.engine.changed,
            session.sources.changed,
            session.ticked,
        ):
            event.connect(self._show_state)

    def _advance(self) -> None:
        early_s = self._shown_s + FLAT_OUT_PERIOD_S - time.perf_counter()
        if early_s <= 0 or not (self._session.viewer.flat_out and self._session.viewer.is_recording):
            self._show_frame()
        elif not self._later.isActive():
            self._later.start(round(1000 * early_s))

    def _show_frame(self) -> None:
        if self.menu.isVisible():
            return  # the menu is about the view that was clicked, so that view stays
        viewer, choices = self._session.viewer, self._session.preferences.choices
        result = self._result = viewer.result
        self._shown_s = time.perf_counter()
        self.view.look = OverlayStyle(choices.mesh, choices.axes)
        self.view.mirrored = self._session.is_mirrored
        self.view.areas = viewer.feed.camera.ignore if viewer.feed else ()
        self.view.is_drawing = self._drawing.isChecked() and viewer.feed is not None
        if result is None or viewer.source is None:
            self.view.display(None)
            return
        selected = viewer.selected if choices.panel and len(result.faces) > 1 else None
        self.view.display(result.frame.rgb, marks_of(self._session, result, viewer.source, selected))
        if self.currentWidget() is not self.view:
            self._show_state()

    def _show_state(self) -> None:
        session, viewer, say = self._session, self._session.viewer, self.placeholder.say
        if session.sources.shows_grid and not session.engine.problem:
            self._turn_to(self.grid)
            return
        if viewer.result and not viewer.trouble:
            self._turn_to(self.view)
            return
        is_idle, has_camera = False, bool(session.sources.webcams or session.wall.saved)
        if session.engine.problem:
            say("alert", "Headturn is not ready", "The message above says why, and how to go on.", AMBER)
        elif session.engine.recogniser is None:
            say(
                "face",
                "Getting ready",
                "The first start takes longer, as it fetches and prepares the models.",
            )
        elif viewer.problem:
            say("alert", "This source cannot be shown", viewer.problem, RED)
        elif viewer.feed and viewer.trouble:
            state, colour = state_of(viewer.feed)
            say("camera", state, f"{viewer.trouble} Headturn keeps trying.", colour)
        elif session.sources.is_active:
            say("camera", "Opening the source", "")
        elif has_camera:
            is_idle = True
            say("camera", "The camera is off", "Start it to see who is there, or drop a video here.")
        else:
            is_idle = True
            say("face", "Welcome to Headturn", WELCOME)
        is_saved = viewer.feed is not None and viewer.feed.camera.id is not None
        self._camera.setVisible(is_idle and has_camera)
        self._demo.setVisible(is_idle and not has_camera)
        self._retry.setVisible(viewer.problem is not None)
        self._edit.setVisible(is_saved and bool(viewer.trouble))
        for other in self._others:
            other.setVisible(is_idle or (viewer.problem is not None and not is_saved))
        self._turn_to(self.placeholder)

    def _turn_to(self, part: QWidget) -> None:
        if part is not self.currentWidget():
            if self.isVisible():
                self.setFocus()  # or else Qt hands the focus to a button, for Space to press
            self.setCurrentWidget(part)
            if part is self.view and self.isVisible():
                part.setFocus()

    def _ignore(self, area: Area) -> None:
        self._drawing.setChecked(False)
        if feed := self._session.viewer.feed:
            self._session.wall.ignore(feed.camera, [*feed.camera.ignore, area])

    def _offer_area(self, area: Area, where: QPoint) -> None:
        if feed := self._session.viewer.feed:
            others = [each for each in feed.camera.ignore if each != area]
            self.menu.clear()
            self.menu.addAction(
                "Watch this area again", partial(self._session.wall.ignore, feed.camera, others)
            )
            self.menu.popup(where)

    def _offer(self, index: int, where: QPoint) -> None:
        """The offers keep to the frame that was clicked, although the source goes on behind the menu."""
        session, result = self._session, self._result
        if result is None or session.viewer.source is None:
            return
        face = result.faces[index]
        called = session.viewer.label_of(face, session.viewer.source)
        session.viewer.select(face)
        self.menu.clear()
        if is_named := called.kind == "named":
            add = plain_caption(f"Add this view to {called.text}…")
            self.menu.addAction(add, lambda: session.enrol_face(result, face, called.text))
        self.menu.addAction("Enrol this face…", lambda: session.enrol_face(result, face))
        if len(session.directory) and not is_named:
            self.menu.addAction("Add this view to someone…", lambda: session.enrol_face(result, face))
        if not session.preferences.choices.panel:
            self.menu.addAction("Why this name?", lambda: session.preferences.choose(panel=True))
        self.menu.popup(where)
