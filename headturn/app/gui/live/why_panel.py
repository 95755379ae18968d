"""Why the selected face got its name, or did not."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QStackedWidget

from headturn.app.gui.live.evidence import Comparison, Ranking
from headturn.app.gui.live.plot import Plot
from headturn.app.gui.live.reasons import BY_HINDSIGHT, reason_in_words
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import TEAL
from headturn.app.gui.widgets import STRETCH, button, column, elided, frame, label, row, scrolled
from headturn.core.decision import Reason
from headturn.pipeline.results import FaceResult


class WhyPanel(QStackedWidget):
    """The words come from the decision behind the label on screen. The pictures follow once made."""

    def __init__(self, session: Session, width_px: int) -> None:
        super().__init__()
        self._session = session
        self._face: FaceResult | None = None
        self.name, self.reason = label(role="title"), label(role="muted", wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reason.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        self.merge = button("Merge them…", self._merge, role="link")
        self.comparison, self.ranking = Comparison(width_px), Ranking()
        self._ranking_title, self._ranking_note = label(role="section"), label(role="caption")
        self._angles = [label(role="heading") for _ in range(3)]
        self._cells = [label(role="caption") for _ in range(3)]
        self.plot = Plot("Representation error over time", {"error": TEAL}, y_step=0.1, always=(0.9, 1))
        error = column(8, label("Representation error", "section"), self.plot, spacing=4)
        error.setStretchFactor(self.plot, 1)
        self._error = frame(error)
        pose = row(
            *(column(angle, cell, spacing=0) for angle, cell in zip(self._angles, self._cells, strict=True))
        )
        for place in range(3):
            pose.setStretch(place, 1)
        details = column(
            row(self.name, STRETCH, self.merge), self.reason, self.comparison, 4, pose, 8,
            row(self._ranking_title, STRETCH, self._ranking_note), self.ranking, self._error, STRETCH,
            spacing=4,
        )  # fmt: skip
        details.setStretchFactor(self._error, 100)
        self.enrol = button("Enrol this face", self._enrol, "enrol", "primary")
        self.placeholder = Placeholder(self.enrol, role="")
        self.addWidget(self.placeholder)
        self.addWidget(scrolled(details))
        session.explainer.changed.connect(self._show)
        session.viewer.advanced.connect(self._keep_up)
        self._show()

    def refresh(self) -> None:
        self._session.explainer.update()
        self._show()
        if self._session.preferences.is_advanced:
            self.plot.draw(self._session.viewer.traces.columns(selected_track_only=True))

    def _keep_up(self) -> None:
        """Figures can wait for the next tick, but a name cannot."""
        if _gist(self._session.viewer.selected) != _gist(self._face):
            self._show()

    def _show(self) -> None:
        session, is_advanced = self._session, self._session.preferences.is_advanced
        face = self._face = None if session.viewer.trouble else session.viewer.selected
        explained = session.explainer
        is_same = face and explained.face and _gist(face)[:2] == _gist(explained.face)[:2]
        explanation = explained.explanation if is_same else None
        if face is None or not len(session.directory):
            self._show_placeholder(is_new=face is not None)
            return
        decision = face.decision
        rivals = [
            each for each in (decision.candidate, decision.rival) if each and decision.reason == Reason.RIVAL
        ]
        people = filter(None, (session.directory.by_id(each.person_id) for each in sorted(rivals)))  # by id
        pictures = [(person.name, session.thumbnails.of(person)) for person in people]
        self.comparison.display(
            explanation, pictures, is_named=face.name is not None, is_advanced=is_advanced
        )
        self.merge.setVisible(len(pictures) == 2)
        assert session.viewer.source is not None
        called = session.viewer.label_of(face, session.viewer.source)
        self.name.setText(elided(self.name, called.text, self.width() - 12))
        is_by_hindsight = called.kind == "named" and face.name is None
        self.reason.setText(BY_HINDSIGHT if is_by_hindsight else reason_in_words(decision))
        self.ranking.display(face.match.candidates, face.person_id, by_residual=is_advanced)
        self._ranking_title.setText("Residuals" if is_advanced else "Most alike")
        self._ranking_note.setText("the least wins" if is_advanced else "similarity, up to 1")
        self._error.setVisible(is_advanced)
        facing = face.pose.facing()
        for angle, cell, axis in zip(self._angles, self._cells, facing._fields, strict=True):
            angle.setText(f"{getattr(facing, axis):z.0f}°")
            cell.setText(f"{axis} · cell {getattr(face.cell, axis)}°" if is_advanced else axis)
        self.setCurrentIndex(1)

    def _show_placeholder(self, *, is_new: bool) -> None:
        self.name.clear()
        self.reason.clear()
        self.comparison.display(None)
        self.ranking.display((), None)
        if is_new:
            text = "Give this face a name, and it is known from then on."
            self.placeholder.say("enrol", "Nobody is enrolled yet", text)
        else:
            self.placeholder.say(
                "face", "No face in view", "When there is one, this shows why it got its name."
            )
        self.enrol.setVisible(is_new)
        self.setCurrentIndex(0)

    def _enrol(self) -> None:
        viewer = self._session.viewer
        if viewer.result and viewer.selected:
            self._session.enrol_face(viewer.result, viewer.selected)

    def _merge(self) -> None:
        if self._face and (best := self._face.decision.candidate) and (rival := self._face.decision.rival):
            older, newer = sorted((best, rival), key=lambda each: each.photo_id)
            self._session.editor.merge_offered.emit(newer.name, older.name)


def _gist(face: FaceResult | None) -> tuple[object, ...]:
    return (face.track, face.person_id, face.name, face.decision.reason == Reason.RIVAL) if face else ()
