"""Questions about faces, which show them."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QBoxLayout, QWidget

from headturn.app.gui.dialogs import Question
from headturn.app.gui.name_field import suggest_names
from headturn.app.gui.picture import Picture
from headturn.app.gui.state.album import AlbumPhoto
from headturn.app.gui.state.draft import Doubt
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, column, elided, label, row
from headturn.core.arrays import Image
from headturn.gallery.records import Person

FACE_PX = 150


class FacesQuestion(Question):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        verb: str,
        answered: Callable[[str], object],
        entry: str | None = None,
        faces: int = 2,
    ) -> None:
        super().__init__(parent, title, text, verb, answered, entry)
        self.faces = [Picture(name, FACE_PX) for name in ("The first face", "The second face")[:faces]]
        self._captions = [label(role="muted", centred=True) for _ in self.faces]
        for face, caption in zip(self.faces, self._captions, strict=True):
            caption.setFixedSize(FACE_PX, self.fontMetrics().height())
            face.setFixedSize(FACE_PX, FACE_PX)
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        pairs = (column(*pair, spacing=4) for pair in zip(self.faces, self._captions, strict=True))
        layout.insertLayout(layout.indexOf(self.entry), row(STRETCH, *pairs, STRETCH, spacing=16, margin=6))
        for part in (*self.faces, *self._captions):
            part.show()  # the dialog is open already, and a hidden part would get no room
        self.setFixedHeight(layout.totalHeightForWidth(self.width()))

    def show_face(self, place: int, rgb: Image | None, caption: str = "") -> None:
        self.faces[place].display(rgb)
        self._captions[place].setText(elided(self, caption, FACE_PX))


class _WhoQuestion(FacesQuestion):
    """The second face is that of whoever is typed in. The first is `person`'s, unless a photo is given."""

    def follow(self, session: Session, person: Person, photo: AlbumPhoto | None = None) -> None:
        self._session, self._person, self._photo = session, person, photo
        suggest_names(self.entry, session.directory)
        self.entry.setPlaceholderText("Name")
        self.entry.textChanged.connect(self._refresh)
        session.thumbnails.changed.connect(self._refresh)
        self.finished.connect(lambda: session.thumbnails.changed.disconnect(self._refresh))
        self._refresh()

    def _refresh(self) -> None:
        thumbnails, typed = self._session.thumbnails, self.entry.text().strip()
        other = self._session.directory.find(typed)
        if self._photo:
            self.show_face(0, self._photo.thumbnail, "This photo")
        else:
            self.show_face(0, thumbnails.of(self._person), self._person.name)
        is_new = bool(typed and self._photo)
        caption = other.name if other else "Someone new" if is_new else "Who?"
        self.show_face(1, thumbnails.of(other) if other else None, caption)
        self.confirm.setEnabled(other.id != self._person.id if other else is_new)


def ask_to_merge(parent: QWidget, session: Session, name: str, into: str = "") -> None:
    if person := session.directory.find(name):
        text = "If these are one person, the name below stays, and gains the other's photos and visits."
        merge = partial(session.editor.merge, name)
        _WhoQuestion(parent, f"Merge {name} into…", text, "Merge", merge, into).follow(session, person)


def ask_to_move(parent: QWidget, session: Session, person: Person, photo: AlbumPhoto) -> None:
    text = "Type an enrolled name or a new one."
    if person.photos == 1:
        text += f" It is the only photo of {person.name}, so that name goes."
    move = partial(session.editor.move_photo, person.name, photo.id)
    _WhoQuestion(parent, "Who is in this photo?", text, "Move", move, "").follow(session, person, photo)


def ask_to_force(parent: QWidget, session: Session, doubt: Doubt) -> None:
    text = f"If it is someone else, they would be called {doubt.name} from now on."
    question = FacesQuestion(
        parent, doubt.text, text, "Add it anyway", lambda _: session.draft.save(doubt.name, force=True)
    )
    question.show_face(0, doubt.offered, "This photo")
    question.show_face(1, doubt.theirs, doubt.name)
