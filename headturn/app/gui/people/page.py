"""Everyone who is enrolled, or the one whose page is open."""

from functools import partial

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QMenu, QSizePolicy, QStackedWidget, QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.people.actions import PersonActions
from headturn.app.gui.people.person import PersonPage
from headturn.app.gui.people.tiles import TileContent, Tiles
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.draft import Step
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import (
    STRETCH,
    action,
    action_button,
    button,
    column,
    frame,
    label,
    redraw,
    row,
    search_field,
    tool_button,
)
from headturn.plurals import count_of


class PeoplePage(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._selected_id: int | None = None  # outlasts a rename
        self._shows_only_unfit = False
        self.person = PersonPage(session, commands)
        self.count = label(role="muted")
        self._everyone = QWidget()
        self.search = search_field("Search people", self._everyone)
        self.search.setMaximumWidth(260)
        self.search.textChanged.connect(self._refresh)
        self.tiles = Tiles("People", self._tile_of)
        self.names = self.tiles.keys
        self.tiles.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tiles.customContextMenuRequested.connect(self._offer_edits)
        self.tiles.activated.connect(self._open)
        self.tiles.on_selection(self._follow_selection)
        self.tiles.typed.connect(self._search_for)
        self.search.returnPressed.connect(self._go_to_first)

        enrol = partial(session.draft.begin, Step.CHOOSE, "")
        self._enrol_first = button("Enrol someone", enrol, "enrol", "primary")
        self.placeholder = Placeholder(self._enrol_first)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.tiles)
        self._stack.addWidget(self.placeholder)
        self.warning, self.only_unfit = label(wrap=True), button("", self._switch_unfit, role="link")
        self._warning_bar = frame(row(8, self.warning, self.only_unfit, margin=6), "warning")
        self.warning.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.open = action(self._everyone, "Open", self._open, "face")
        self._edits = PersonActions(self._everyone, session, lambda: self.tiles.selected_key)
        self.add_photo, self.rename, self.merge, self.remove = self._edits.all
        self.remove.setShortcut("Del")
        self._menu = QMenu(self)
        self._menu.addActions([self.open, *self._edits.all])
        tools = action_button(commands.undo, "Undo"), self.search, button("Enrol", enrol, "enrol", "primary")
        edits = (action_button(edit, edit.text()) for edit in self._menu.actions())
        transfers = map(tool_button, (commands.import_people, commands.export_people))
        top = row(label("People", "title"), 4, self.count, STRETCH, *tools)
        top.setStretchFactor(self.search, 4)
        body = column(top, self._warning_bar, self._stack, row(*edits, STRETCH, *transfers), spacing=12)
        body.setStretchFactor(self._stack, 1)
        self._everyone.setLayout(body)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._everyone)
        self._pages.addWidget(self.person)
        self.setLayout(column(self._pages))
        for event in (session.directory.changed, session.engine.changed, session.engine.caught_up):
            event.connect(self._refresh)
        session.thumbnails.changed.connect(lambda: redraw(self.tiles))
        session.album.changed.connect(self._show_album)
        self._refresh()

    def showEvent(self, _: QShowEvent | None) -> None:
        (self.person.tiles if self._session.album.person else self.search).setFocus()

    def _search_for(self, text: str) -> None:
        self.search.setFocus()
        self.search.setText(text)

    def _go_to_first(self) -> None:
        if self.names.rowCount():
            self.tiles.setCurrentIndex(self.names.index(0))
            self.tiles.setFocus()

    def _tile_of(self, name: str) -> TileContent | None:
        person = self._session.directory.find(name)
        if person is None:
            return None
        tip = f"{person.name}, enrolled on {person.added.astimezone():%Y-%m-%d}"
        photos, is_unfit = count_of(person.photos, "photo"), person.id in self._session.engine.unfit_ids
        return TileContent(self._session.thumbnails.of(person), person.name, photos, tip, is_unfit)

    def _refresh(self) -> None:
        directory = self._session.directory
        selected = directory.by_id(self._selected_id)
        unfit = {person.id for person in map(directory.by_id, self._session.engine.unfit_ids) if person}
        self._warn_of(len(unfit))
        found = directory.search(self.search.text())
        names = [person.name for person in found if person.id in unfit or not self._shows_only_unfit]
        self.tiles.display(names, selected.name if selected else None)
        everyone = count_of(len(directory), "person", "people")
        self.count.setText(everyone if len(names) == len(directory) else f"{len(names):,} of {everyone}")
        if len(directory):
            self.placeholder.say("search", "Nobody has that name", "Check the spelling, or type less of it.")
        else:
            self.placeholder.say(
                "people", "Nobody is enrolled yet", "One photo from the front is all it takes."
            )
        self._enrol_first.setVisible(not len(directory))
        self._stack.setCurrentWidget(self.tiles if names else self.placeholder)
        self._follow_selection()

    def _warn_of(self, unfit: int) -> None:
        self._shows_only_unfit &= unfit > 0
        self._warning_bar.setVisible(unfit > 0)
        self.warning.setText(
            f"{count_of(unfit, 'person has', 'people have')} a photo that is too poor to give a name. "
            "Add a clear photo, and remove that one."
        )
        self.only_unfit.setText("Show everyone" if self._shows_only_unfit else "Show them")
        self.only_unfit.setAccessibleName(self.only_unfit.text())

    def _switch_unfit(self) -> None:
        self._shows_only_unfit = not self._shows_only_unfit
        self._refresh()

    def _follow_selection(self) -> None:
        person = self._session.directory.find(self.tiles.selected_key or "")
        self._selected_id = person.id if person else None
        self.open.setEnabled(person is not None)
        self._edits.refresh()

    def _offer_edits(self, point: QPoint) -> None:
        if self.tiles.indexAt(point).isValid():
            self._menu.popup(self.tiles.mapToGlobal(point))

    def _open(self) -> None:
        self._session.album.open(self._session.directory.by_id(self._selected_id))

    def _show_album(self) -> None:
        page, tiles = (
            (self.person, self.person.tiles) if self._session.album.person else (self._everyone, self.tiles)
        )
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            if self.isVisible():
                tiles.setFocus()
