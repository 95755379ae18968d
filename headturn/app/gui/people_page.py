"""Everyone who is enrolled."""

from functools import partial

from PyQt6.QtCore import QPoint, QStringListModel, Qt
from PyQt6.QtWidgets import QLineEdit, QListView, QMenu, QStackedWidget, QWidget

from headturn.app.gui.commands import Commands, action, action_button
from headturn.app.gui.dialogs import Question
from headturn.app.gui.icons import icon
from headturn.app.gui.person_tile import TILE, PersonTile
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.draft import Step
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, button, column, label, row, with_role
from headturn.plurals import count_of


class PeoplePage(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.count = label(role="muted")
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search")
        self.search.setAccessibleName("Search people")
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setFixedWidth(260)
        self.search.textChanged.connect(self._refresh)
        action(self, "Search", self.search.setFocus, shortcut="Ctrl+F")
        # Qt's own model: laying out thousands of rows of a Python one would call Python for each.
        self.names = QStringListModel(self)
        self._listed_ids: list[int] = []
        self.tiles = self._build_tiles()
        self.add_photo = action(self, "Add a photo", self._add_photo, "photo")
        self.rename = action(self, "Rename", self._rename, "rename", "F2")
        self.remove = action(self, "Remove", self._remove, "remove", "Del")
        self._edits = [self.add_photo, self.rename, self.remove]
        self._menu = QMenu(self)
        self._menu.addActions(self._edits)

        enrol = partial(session.draft.begin, Step.CHOOSE, "")
        self._enrol_first = button("Enrol someone", enrol, "enrol", "primary")
        self.placeholder = Placeholder(self._enrol_first)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.tiles)
        self._stack.addWidget(self.placeholder)
        top = row(
            label("People", "title"),
            4,
            self.count,
            STRETCH,
            self.search,
            button("Enrol", enrol, "enrol", "primary"),
        )
        transfers = (
            action_button(commands.import_people, "Import"),
            action_button(commands.export_people, "Export"),
        )
        bottom = row(*(action_button(edit, edit.text()) for edit in self._edits), STRETCH, *transfers)
        self.setLayout(column(top, self._stack, bottom, spacing=12))
        session.directory.changed.connect(self._refresh)
        session.thumbnails.changed.connect(self._repaint_tiles)
        self._refresh()

    @property
    def selected_name(self) -> str | None:
        return next((str(index.data()) for index in self.tiles.selectedIndexes()), None)

    def _build_tiles(self) -> QListView:
        tiles = with_role(QListView(), "tiles")
        tiles.setAccessibleName("People")
        tiles.setModel(self.names)
        tiles.setItemDelegate(PersonTile(self._session, tiles))
        tiles.setFlow(QListView.Flow.LeftToRight)
        tiles.setWrapping(True)
        tiles.setResizeMode(QListView.ResizeMode.Adjust)
        tiles.setUniformItemSizes(True)
        tiles.setGridSize(TILE)
        tiles.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        tiles.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        tiles.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tiles.customContextMenuRequested.connect(self._offer_edits)
        tiles.doubleClicked.connect(self._rename)
        if selection := tiles.selectionModel():
            selection.selectionChanged.connect(self._enable_edits)
        return tiles

    def _refresh(self) -> None:
        directory = self._session.directory
        selected = next((self._listed_ids[index.row()] for index in self.tiles.selectedIndexes()), None)
        people = directory.search(self.search.text())
        names, self._listed_ids = [person.name for person in people], [person.id for person in people]
        bar = self.tiles.verticalScrollBar()
        assert bar is not None
        scrolled_px = bar.value()
        self.names.setStringList(names)
        if selected in self._listed_ids:
            self.tiles.setCurrentIndex(self.names.index(self._listed_ids.index(selected)))
        bar.setValue(scrolled_px)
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
        self._enable_edits()

    def _repaint_tiles(self) -> None:
        if viewport := self.tiles.viewport():
            viewport.update()

    def _enable_edits(self) -> None:
        for edit in self._edits:
            edit.setEnabled(self.selected_name is not None)

    def _offer_edits(self, point: QPoint) -> None:
        if self.tiles.indexAt(point).isValid():
            self._menu.popup(self.tiles.mapToGlobal(point))

    def _add_photo(self) -> None:
        self._session.draft.begin(Step.CHOOSE, self.selected_name)

    def _rename(self) -> None:
        if name := self.selected_name:
            rename = partial(self._session.directory.rename, name)
            Question(self, f"Rename {name}", "Their photos stay as they are.", "Rename", rename, entry=name)

    def _remove(self) -> None:
        if name := self.selected_name:
            text = "Their name, photos and sightings are erased. This cannot be undone."
            Question(self, f"Remove {name}?", text, "Remove", lambda _: self._session.directory.remove(name))
