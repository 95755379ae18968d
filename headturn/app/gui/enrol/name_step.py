"""The last step: look at the head, and give it a name."""

from PyQt6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from headturn.app.gui.head_view import HeadView
from headturn.app.gui.name_field import suggest_names
from headturn.app.gui.people.questions import ask_to_force
from headturn.app.gui.picture import Picture
from headturn.app.gui.state.draft import EnrolmentPreview
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, button, column, frame, label, row
from headturn.plurals import count_of

FORM_PX, PHOTO_PX = 320, 300


class NameStep(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._preview: EnrolmentPreview | None = None
        self.photo, self.head = Picture("The photo", PHOTO_PX), HeadView(session.draft.turntable)
        self.name = QLineEdit()
        self.name.setAccessibleName("Name")
        self.name.setPlaceholderText("Name")
        suggest_names(self.name, session.directory)
        self.effect, self._advice = label(role="muted", wrap=True), label(role="guide", wrap=True)
        self.save = button("Enrol", lambda: session.draft.save(self.name.text()), role="primary")
        session.draft.doubted.connect(lambda doubt: ask_to_force(self, session, doubt))
        self.name.textChanged.connect(self._describe)
        self.name.returnPressed.connect(self.save.click)
        consent = label(
            "Ask for consent first. Only a crop of the face is kept, on this computer.",
            "caption",
            wrap=True,
        )
        form = frame(
            column(
                STRETCH, label("Who is this?", "title"), 4, self.name, self.effect, self._advice,
                4, self.save, STRETCH, consent,
                spacing=10, margin=22,
            ),
            "card",
        )  # fmt: skip
        form.setFixedWidth(FORM_PX)
        pictures = row(spacing=16, margin=16)
        for picture, caption, share in (
            (self.photo, "The photo", 2),
            (self.head, "Its 3D head. Drag to turn it.", 3),
        ):
            picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
            pictures.addLayout(column(picture, label(caption, "muted", centred=True)), share)
        self.setLayout(row(frame(pictures, "card"), form, spacing=14))

    def display(self, preview: EnrolmentPreview | None) -> None:
        if preview is not self._preview:
            self._preview = preview
            self.photo.display(preview.thumbnail if preview else None)
            self.name.setText(self._session.draft.name if preview else "")
            if preview:
                self._advice.setText(f"This will do, but another photo could be better. {preview.advice}.")
                self._advice.setVisible(preview.advice is not None)
                self.name.setFocus()
        self._describe()

    def _describe(self) -> None:
        """Says beforehand when a name is taken, so that nobody gains a stranger's photo by accident."""
        known = self._session.directory.find(self.name.text())
        if known:
            self.effect.setText(
                f"{known.name} has {count_of(known.photos, 'photo')} already. This adds another."
            )
        else:
            self.effect.setText("Type a new name, or an enrolled one to add this photo to it.")
        verb = "Add this photo" if known else "Enrol"
        self.save.setText("Saving…" if self._session.draft.is_busy else verb)
        self.save.setEnabled(bool(self.name.text().strip()) and not self._session.draft.is_busy)
