"""A table of people with their faces, in which a stranger can be named."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from PyQt6.QtGui import QColor, QPixmap
from PyQt6.QtWidgets import QTreeView

from headturn.app.gui.dialogs import Question
from headturn.app.gui.icons import icon_pixmap
from headturn.app.gui.images import face_pixmap
from headturn.app.gui.name_field import suggest_names
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.thumbnails import thumbnail_in
from headturn.app.gui.theme import NEUTRAL, colours
from headturn.app.gui.widgets import button, redraw
from headturn.gallery.history.records import Stranger

FACE_PX = 40
MOST_FACES_KEPT = 64  # a screenful
_ROOT = QModelIndex()


class Line(NamedTuple):
    visitor: int | Stranger
    cells: Sequence[str]
    crop: bytes | None = None  # a stranger's; the enrolled are shown by their photo
    is_faint: bool = False
    start: float | None = None  # tells one visitor's lines apart


class VisitorTable(QTreeView):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self._model = _Model(session, self)
        self.name_button = button("Name this stranger", self._ask_for_name, "enrol")
        self.name_button.setEnabled(False)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setIconSize(QSize(FACE_PX, FACE_PX))
        if selection := self.selectionModel():
            selection.selectionChanged.connect(self._enable_naming)
        session.thumbnails.changed.connect(lambda: redraw(self))

    @property
    def lines(self) -> Sequence[Line]:
        return self._model.lines

    @property
    def chosen(self) -> Line | None:
        return next((self.lines[index.row()] for index in self.selectedIndexes()), None)

    def set_columns(self, widths_by_heading: Mapping[str, int]) -> None:
        self._model.beginResetModel()
        self._model.headings, self._model.lines = list(widths_by_heading), []
        self._model.endResetModel()
        for index, width in enumerate(widths_by_heading.values()):
            self.setColumnWidth(index, width)

    def show_lines(self, lines: Sequence[Line]) -> None:
        """The scrolling is left alone, and the selection stays with its line."""
        if lines == self.lines:
            return
        chosen = self.chosen
        self.clearSelection()
        self._model.replace(lines)
        for row, line in enumerate(lines):
            if chosen and (line.visitor, line.start) == (chosen.visitor, chosen.start):
                self.setAutoScroll(False)
                self.setCurrentIndex(self._model.index(row, 0))
                self.setAutoScroll(True)
        self._enable_naming()

    def _enable_naming(self) -> None:
        self.name_button.setEnabled(self.chosen is not None and isinstance(self.chosen.visitor, Stranger))

    def _ask_for_name(self) -> None:
        if self.chosen and isinstance(stranger := self.chosen.visitor, Stranger):
            text = (
                "With their consent: they are enrolled from their best view, and their visits take the name."
            )
            name = partial(self._session.visits.name, stranger)
            question = Question(self, f"Name Stranger {stranger.number}", text, "Enrol", name, entry="")
            suggest_names(question.entry, self._session.directory)


class _Model(QAbstractTableModel):
    """Faces are read and drawn only for the lines that are on screen."""

    def __init__(self, session: Session, parent: QTreeView) -> None:
        super().__init__(parent)
        self.headings: Sequence[str] = ()
        self.lines: Sequence[Line] = ()
        self._session, self._header = session, parent.header()
        self._face_in = lru_cache(MOST_FACES_KEPT)(lambda crop: face_pixmap(thumbnail_in(crop), FACE_PX))

    def replace(self, lines: Sequence[Line]) -> None:
        before, after = len(self.lines), len(lines)
        if after > before:
            self.beginInsertRows(_ROOT, before, after - 1)
            self.lines = lines
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(_ROOT, after, before - 1)
            self.lines = lines
            self.endRemoveRows()
        self.lines = lines
        if lines:
            self.dataChanged.emit(self.index(0, 0), self.index(after - 1, len(self.headings) - 1))

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if self._header is None or section != self._header.sortIndicatorSection():
            return self.headings[section]
        is_descending = self._header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        return f"{self.headings[section]} {'↓' if is_descending else '↑'}"  # the style sheet hides Qt's own

    def data(self, index: QModelIndex, role: int = 0) -> object:
        line = self.lines[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return line.cells[index.column()]
        if role == Qt.ItemDataRole.ForegroundRole and line.is_faint:
            return QColor(colours().muted)
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0:
            return self._face(line)
        return None

    def _face(self, line: Line) -> QPixmap:
        if line.crop:
            return self._face_in(line.crop)
        person = self._session.directory.by_id(line.visitor) if isinstance(line.visitor, int) else None
        rgb = self._session.thumbnails.of(person) if person else None
        return icon_pixmap("face", NEUTRAL, FACE_PX) if rgb is None else face_pixmap(rgb, FACE_PX)
