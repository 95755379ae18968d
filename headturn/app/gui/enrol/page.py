"""Enrolment, a step at a time."""

from PyQt6.QtWidgets import QStackedWidget, QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.enrol.batch_step import BatchStep
from headturn.app.gui.enrol.camera_step import CameraStep
from headturn.app.gui.enrol.name_step import NameStep
from headturn.app.gui.face_view import FaceView
from headturn.app.gui.overlay import NAMED_COLOUR, UNKNOWN_COLOUR, Mark
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.draft import Step
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, action_button, button, column, label, row

HINTS = {
    Step.CAMERA: "Look at the camera, in even light.",
    Step.PICK: "Click a face to name it.",
}
DROP_TEXT = (
    "One sharp photo from the front is enough. For many people, drop a folder that holds Name.jpg, "
    "or a folder of photos for each name."
)
CAMERA_TEXT = (
    "Until the SFace model is installed, a photo from elsewhere will seldom be recognised. "
    "Use the camera that will watch, in the same light."
)


class EnrolPage(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._draft, self._batch = session.draft, session.batch
        self.title, self._hint = label(role="title"), label(role="muted")
        self.title.setMinimumWidth(1)
        self.back = button("Back", session.draft.back)
        self.done = button("Done", session.draft.back, role="primary")
        self._results = button("Show the folder's results", lambda: session.draft.go_to(Step.BATCH, ""))
        self._engine = session.engine
        photo, camera = (commands.enrol_photos, "Choose a photo"), (commands.enrol_camera, "Use the camera")
        self._photo_first = action_button(*photo, "primary"), action_button(*camera)
        self._camera_first = action_button(*camera, "primary"), action_button(*photo)
        self.drop = Placeholder(
            *self._photo_first,
            *self._camera_first,
            action_button(commands.paste, "Paste"),
            action_button(commands.enrol_folder, "Choose a folder"),
            role="drop",
        )
        self.drop.setMinimumWidth(1)  # until it is first shown, Qt counts its hidden buttons too
        self.camera, self.naming, self.batch = CameraStep(session), NameStep(session), BatchStep(session)
        self.group = FaceView("The photo. Click a face, or press its number.")
        self.group.face_clicked.connect(lambda index, _: session.draft.pick(index))
        self._steps: dict[Step, QWidget] = {
            Step.CHOOSE: self.drop,
            Step.CAMERA: self.camera,
            Step.PICK: self.group,
            Step.NAME: self.naming,
            Step.BATCH: self.batch,
        }
        self._stack = QStackedWidget()
        for step in self._steps.values():
            self._stack.addWidget(step)
        top = row(
            self.title,
            4,
            self._hint,
            STRETCH,
            self._results,
            action_button(commands.undo, "Undo"),
            self.back,
            self.done,
        )
        top.addStrut(self.back.sizeHint().height())
        self.setLayout(column(top, self._stack, spacing=12))
        session.draft.changed.connect(self._refresh)
        session.engine.changed.connect(self._invite)
        session.batch.changed.connect(self._offer_results)
        self._refresh()

    def _refresh(self) -> None:
        draft, group = self._draft, self._draft.group
        self.title.setText(f"A photo of {draft.name}" if draft.name else "Enrol")
        self._hint.setText(HINTS.get(draft.step, ""))
        has_named = draft.step == Step.PICK and bool(group and group.named)
        self.done.setVisible(has_named)
        self.back.setVisible(
            not has_named and (draft.step != Step.CHOOSE or draft.is_busy or bool(draft.name))
        )
        self._invite()
        if group:
            marks = [
                Mark(face, named.person.name, NAMED_COLOUR)
                if (named := group.named.get(face))
                else Mark(face, str(number), UNKNOWN_COLOUR)
                for number, face in enumerate(group.faces, 1)
            ]
            self.group.display(group.preview, marks, group.rgb)
        else:
            self.group.display(None)
        self._stack.setCurrentWidget(self._steps[draft.step])
        self.naming.display(draft.preview)
        if draft.step == Step.PICK:
            self.group.setFocus()
        self._offer_results()

    def _invite(self) -> None:
        fallback = self._engine.recogniser and self._engine.recogniser.fallback
        camera_first = bool(fallback and fallback.needs_own_camera)
        for each in (*self._photo_first, *self._camera_first):
            each.setVisible((each in self._camera_first) == camera_first)
        if self._draft.is_busy:
            self.drop.say("face", "Looking for the face…", "")
        elif camera_first:
            self.drop.say("camera", "Enrol with the camera", CAMERA_TEXT)
        else:
            self.drop.say("photo", "Drop a photo here", DROP_TEXT)

    def _offer_results(self) -> None:
        self._results.setVisible(self._draft.step == Step.CHOOSE and bool(self._batch.rows))
