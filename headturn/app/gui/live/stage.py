"""The source's picture with its names; or, when there is none, the reason and what to do."""

import time

from PyQt6.QtCore import QPoint, QTimer
from PyQt6.QtWidgets import QMenu, QStackedWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.face_view import FaceView
from headturn.app.gui.overlay import OverlayStyle, mark_of
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import AMBER, RED
from headturn.app.gui.widgets import action_button, button, plain_caption
from headturn.pipeline.results import FrameResult
from headturn.sources.source import State

FLAT_OUT_PERIOD_S = 1 / 30  # painting every frame would only take time from recognising them
_TROUBLES = {
    State.BUSY: "The camera is busy",
    State.DENIED: "Access was refused",
    State.UNPLUGGED: "Waiting for the camera",
    State.RECONNECTING: "Reconnecting",
}


class Stage(QStackedWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._result: FrameResult | None = None  # the one on screen, which clicks refer to
        self._shown_s = 0.0
        self.view = FaceView("Live view")
        self.view.face_clicked.connect(self._offer)
        self.menu = QMenu(self)
        self.menu.aboutToHide.connect(lambda: self._later.start(0))
        self._camera = button("Start the camera", session.open_camera, "camera", "primary")
        self._demo = action_button(commands.demo, "Try the demo", "primary")
        self._retry = button("Try again", session.sources.retry, "loop", "primary")
        self._others = (
            action_button(commands.open_video, "Open a video"),
            action_button(commands.enrol_photos, "Enrol from a photo"),
        )
        self.placeholder = Placeholder(self._camera, self._demo, self._retry, *self._others)
        self.addWidget(self.placeholder)
        self.addWidget(self.view)
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._show_frame)
        session.viewer.advanced.connect(self._advance)
        session.preferences.changed.connect(self._show_frame)
        for event in (session.viewer.changed, session.engine.changed, session.ticked):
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
        if result is None:
            self.view.display(None)
            return
        selected = viewer.selected if choices.panel and len(result.faces) > 1 else None
        paper = self._session.engine.settings.paper
        waiting = self._session.visits.log.awaiting_turn(viewer.source) if viewer.source else set()
        self.view.display(
            result.frame.rgb,
            [
                mark_of(face, selected=face is selected, nearest=paper, awaits_turn=face.track in waiting)
                for face in result.faces
            ],
        )
        if self.currentWidget() is not self.view:
            self._show_state()

    def _show_state(self) -> None:
        session, viewer, say = self._session, self._session.viewer, self.placeholder.say
        status = viewer.source.status if viewer.source else None
        trouble = status and _TROUBLES.get(status.state)
        if viewer.result and not trouble:
            if self.currentWidget() is not self.view:
                self.setCurrentWidget(self.view)
                if self.isVisible():
                    self.view.setFocus()
            return
        is_idle = False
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
        elif status and trouble:
            say("camera", trouble, f"{status.message} Headturn keeps trying.", AMBER)
        elif viewer.is_active:
            say("camera", "Opening the source", "")
        else:
            is_idle = True
            if session.sources.cameras:
                say("camera", "The camera is off", "Start it to see who is there, or drop a video here.")
            else:
                text = "No camera was found. See it work on sample faces, or drop a video or a photo here."
                say("face", "Welcome to Headturn", text)
        self._camera.setVisible(is_idle and bool(session.sources.cameras))
        self._demo.setVisible(is_idle and not session.sources.cameras)
        self._retry.setVisible(viewer.problem is not None)
        for other in self._others:
            other.setVisible(is_idle or viewer.problem is not None)
        self.setCurrentWidget(self.placeholder)

    def _offer(self, index: int, where: QPoint) -> None:
        """The offers keep to the frame that was clicked, although the source goes on behind the menu."""
        session, result = self._session, self._result
        if result is None:
            return
        face = result.faces[index]
        session.viewer.select(face)
        self.menu.clear()
        if face.name:
            add = plain_caption(f"Add this view to {face.name}…")
            self.menu.addAction(add, lambda: session.enrol_face(result, face, face.name or ""))
        self.menu.addAction("Enrol this face…", lambda: session.enrol_face(result, face))
        if len(session.directory) and not face.name:
            self.menu.addAction("Add this view to someone…", lambda: session.enrol_face(result, face))
        if not session.preferences.choices.panel:
            self.menu.addAction("Why this name?", lambda: session.preferences.choose(panel=True))
        self.menu.popup(where)
