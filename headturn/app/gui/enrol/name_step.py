"""The last step: look at the head, and give it a name."""

from PyQt6.QtCore import QStringListModel, Qt
from PyQt6.QtWidgets import QCompleter, QLineEdit, QWidget

from headturn.app.gui.enrol.head_view import HeadView
from headturn.app.gui.state.draft import EnrolmentPreview
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, button, column, frame, label, row
from headturn.gallery.names import MAX_NAME_LENGTH
from headturn.plurals import count_of

FORM_PX = 356
MOST_SUGGESTIONS = 8


class NameStep(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._preview: EnrolmentPreview | None = None
        self.head = HeadView(session.draft)
        self.name = QLineEdit()
        self.name.setAccessibleName("Name")
        self.name.setPlaceholderText("Name")
        self.name.setMaxLength(MAX_NAME_LENGTH)
        self._suggestions = QStringListModel(self)
        completer = QCompleter(self._suggestions, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.name.setCompleter(completer)
        self.effect, self._advice = label(role="muted", wrap=True), label(role="guide", wrap=True)
        self.save = button("Enrol", lambda: session.draft.save(self.name.text()), role="primary")
        self.name.textEdited.connect(self._suggest)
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
        hint = label("Made from this one photo. Drag to turn it.", "muted", centred=True)
        self.setLayout(row(frame(column(self.head, hint, margin=16), "card"), form, spacing=14))

    def display(self, preview: EnrolmentPreview | None) -> None:
        if preview is not self._preview:
            self._preview = preview
            self._suggestions.setStringList([])
            self.name.setText(self._session.draft.name if preview else "")
            if preview:
                self._advice.setText(f"This will do, but another photo could be better. {preview.advice}.")
                self._advice.setVisible(preview.advice is not None)
                self.head.introduce()
                self.name.setFocus()
        self._describe()

    def _suggest(self, text: str) -> None:
        self._suggestions.setStringList(
            p.name for p in self._session.directory.search(text)[:MOST_SUGGESTIONS]
        )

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
