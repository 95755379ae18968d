"""One person: their photos, their head, and the angles that the photos cover."""

from functools import partial

from PyQt6.QtWidgets import QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.head_view import HeadView
from headturn.app.gui.people.actions import PersonActions
from headturn.app.gui.people.coverage import Coverage, angle_in_words
from headturn.app.gui.people.questions import FacesQuestion, ask_to_move
from headturn.app.gui.people.tiles import TileContent, Tiles
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, action, action_button, column, elided, frame, label, quoted, row
from headturn.plurals import count_of

SIDE_PX, LONGEST_NAME_PX = 356, 340


class PersonPage(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session, self._album = session, session.album
        self.name, self._count = label(role="title"), label(role="muted")
        self.tiles = Tiles("Their photos", self._tile_of)
        self.tiles.on_selection(self._select)
        self.problem = label(role="guide", wrap=True)
        self.head, self.coverage = HeadView(session.album.turntable), Coverage()
        self.back = action(self, "Everyone", partial(session.album.open, None), "back", "Esc")
        self.edits = PersonActions(
            self, session, lambda: self._album.person.name if self._album.person else None
        )
        self.move_photo = action(self, "Move to someone else", self._move_photo, "people")
        self.remove_photo = action(self, "Remove photo", self._remove_photo, "remove", "Del")

        top = row(action_button(self.back, "Everyone"), 6, self.name, 4, self._count, STRETCH)
        top.addWidget(action_button(commands.undo, "Undo"))
        of_photo = (action_button(each, each.text()) for each in (self.move_photo, self.remove_photo))
        photos = frame(
            column(self.tiles, self.problem, row(*of_photo, STRETCH), spacing=10, margin=14), "card"
        )
        hint = label("From the selected photo. Drag to turn it.", "caption", centred=True)
        self._angles = frame(column(8, label("Angles that their photos cover", "section"), self.coverage))
        side = frame(column(self.head, hint, self._angles, margin=14), "card")
        side.setMaximumWidth(SIDE_PX)
        add, rename, merge, remove = self.edits.all
        bottom = row(
            action_button(add, "Add a photo", "primary"),
            action_button(rename, "Rename"),
            action_button(merge, "Merge"),
            STRETCH,
            action_button(remove, "Remove this person"),
        )
        self.setLayout(column(top, row(photos, side, spacing=14), bottom, spacing=12))
        session.album.changed.connect(self._refresh)
        session.preferences.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        person, selected = self._album.person, self._album.selected
        self.name.setText(elided(self.name, person.name if person else "", LONGEST_NAME_PX))
        self._count.setText(count_of(person.photos, "photo") if person else "")
        self.tiles.display([f"Photo {p.id}" for p in self._album.photos], selected and f"Photo {selected.id}")
        self._angles.setVisible(self._session.preferences.is_advanced)
        self.coverage.display(self._album.photos, selected)
        self.problem.setText(quoted((selected and selected.problem) or ""))
        self.problem.setVisible(bool(self.problem.text()))
        self.move_photo.setEnabled(selected is not None)
        self.remove_photo.setEnabled(selected is not None and len(self._album.photos) > 1)
        self.edits.refresh()

    def _tile_of(self, key: str) -> TileContent | None:
        photo = next((photo for photo in self._album.photos if key == f"Photo {photo.id}"), None)
        if photo is None:
            return None
        caption = angle_in_words(photo) or ("Gives no name" if photo.problem else "")
        return TileContent(photo.thumbnail, key, caption, photo.problem or key, photo.problem is not None)

    def _select(self) -> None:
        key, selected = self.tiles.selected_key, self._album.selected
        if key and not (selected and key == f"Photo {selected.id}"):
            self._album.select(int(key.split()[-1]))

    def _move_photo(self) -> None:
        if self._album.person and self._album.selected:
            ask_to_move(self, self._session, self._album.person, self._album.selected)

    def _remove_photo(self) -> None:
        if (person := self._album.person) and (photo := self._album.selected):
            remove = partial(self._session.editor.remove_photo, person.name, photo.id)
            title, text = f"Remove this photo of {person.name}?", "Their other photos and their visits stay."
            question = FacesQuestion(self, title, text, "Remove", lambda _: remove(), faces=1)
            question.show_face(0, photo.thumbnail)
