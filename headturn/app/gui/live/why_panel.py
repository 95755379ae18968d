"""Why the selected face got its name, or did not."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QStackedWidget

from headturn.app.gui.live.evidence import Comparison, Residuals
from headturn.app.gui.live.plot import Plot
from headturn.app.gui.overlay import UNKNOWN
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import TEAL
from headturn.app.gui.widgets import STRETCH, button, column, label, row, scrolled
from headturn.pipeline.results import FaceResult


class WhyPanel(QStackedWidget):
    def __init__(self, session: Session, width_px: int) -> None:
        super().__init__()
        self._session, self._width_px = session, width_px
        self.name, self.reason = label(role="title"), label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reason.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.comparison, self.residuals = Comparison(width_px), Residuals()
        self._angles = [label(role="heading") for _ in range(3)]
        self._cells = [label(role="caption") for _ in range(3)]
        self.plot = Plot("Representation error over time", {"error": TEAL}, y_step=0.1, always=(0.9, 1))
        pose = row(
            *(column(angle, cell, spacing=0) for angle, cell in zip(self._angles, self._cells, strict=True))
        )
        for place in range(3):
            pose.setStretch(place, 1)
        residuals = row(label("Residuals", "section"), STRETCH, label("the least wins", "caption"))
        details = column(
            self.name, self.reason, 4, self.comparison, 4, pose, 8,
            residuals, self.residuals, 8,
            label("Representation error", "section"), self.plot,
            spacing=4,
        )  # fmt: skip
        details.setStretchFactor(self.plot, 1)
        self.enrol = button("Enrol this face", self._enrol, "enrol", "primary")
        self.placeholder = Placeholder(self.enrol, role="")
        self.addWidget(self.placeholder)
        self.addWidget(scrolled(details))
        session.explainer.changed.connect(self._show_explanation)
        self._show_explanation()

    def refresh(self) -> None:
        self._session.explainer.update()
        self.plot.draw(self._session.viewer.traces.columns(selected_track_only=True))

    def _show_explanation(self) -> None:
        session = self._session
        face, explanation = session.explainer.face, session.explainer.explanation
        self.comparison.display(explanation)
        self.residuals.display(face.match.candidates if face else (), is_named=bool(face and face.name))
        if not (face and explanation and face.match.candidates):
            self.name.clear()
            self.reason.clear()
            is_new = face is not None and not len(session.directory)
            if is_new:
                self.placeholder.say(
                    "enrol", "Nobody is enrolled yet", "Give this face a name, and it is known from then on."
                )
            else:
                self.placeholder.say(
                    "face", "No face in view", "When there is one, this shows why it got its name."
                )
            self.enrol.setVisible(is_new)
            self.setCurrentIndex(0)
            return
        name = face.name or UNKNOWN
        self.name.setText(
            self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, self._width_px)
        )
        self.reason.setText(reason(face, explanation.threshold))
        for angle, cell, axis in zip(self._angles, self._cells, face.pose._fields, strict=True):
            angle.setText(f"{getattr(face.pose, axis):z.0f}°")
            cell.setText(f"{axis} · cell {getattr(face.cell, axis)}°")
        self.setCurrentIndex(1)

    def _enrol(self) -> None:
        viewer = self._session.viewer
        if viewer.result and viewer.selected:
            self._session.enrol_face(viewer.result, viewer.selected)


def reason(face: FaceResult, threshold: float) -> str:
    is_alike = face.score >= threshold
    figures = f"Similarity {face.score:z.2f}; a name needs {threshold:.2f}."
    if face.name is None:
        return f"{figures} " + (
            "Close, but not yet clear enough." if is_alike else "Nobody enrolled is close enough."
        )
    if is_alike and face.name == face.best:
        return f"{figures} Nobody else comes close."
    return "This view alone would not do. The name is kept from earlier frames."
