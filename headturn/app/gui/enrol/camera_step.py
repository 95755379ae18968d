"""Taking the photo with the camera, with guidance."""

from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QWidget

from headturn.app.gui.face_view import FaceView
from headturn.app.gui.overlay import FLAT_COLOUR, NAMED_COLOUR, Mark
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, button, column, label, row, with_role
from headturn.pipeline.enrolment.portraits import advice

READY = "That is good. Hold still"


class CameraStep(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.view = FaceView("Camera")
        self.guidance = label(role="guide", centred=True)
        self.guidance.setMinimumWidth(320)
        self.capture = button("Take the photo", self._capture, "camera", "primary")
        self.setLayout(column(self.view, row(STRETCH, self.guidance, self.capture, STRETCH), spacing=12))
        session.viewer.advanced.connect(self._show_frame)
        session.ticked.connect(self._guide)

    def showEvent(self, _: QShowEvent | None) -> None:
        self._guide()
        self._show_frame()
        self.capture.setFocus()

    def _show_frame(self) -> None:
        result = self._session.viewer.result if self.isVisible() else None
        colour = NAMED_COLOUR if self.guidance.text() == READY else FLAT_COLOUR
        self.view.mirrored = self._session.is_mirrored
        if result:
            self.view.display(result.frame.rgb, [Mark(face.face, "", colour) for face in result.faces])
        else:
            self.view.display(None)

    def _guide(self) -> None:
        if not self.isVisible():
            return
        viewer = self._session.viewer
        result, trouble = viewer.result, viewer.trouble
        if result is None or trouble:
            text = trouble or "Waiting for the camera"
        else:
            text = advice(result.frame.rgb, [face.face for face in result.faces]) or READY
        with_role(self.guidance, "ready" if text == READY else "guide").setText(text)
        self.capture.setEnabled(bool(result and result.faces and not trouble))

    def _capture(self) -> None:
        if result := self._session.viewer.result:
            self._session.draft.open(lambda: result.frame.rgb)
