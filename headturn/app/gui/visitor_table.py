"""A table of people with their faces, in which a stranger can be named."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QFont, QIcon, QPixmap
from PyQt6.QtWidgets import QTreeView

from headturn.app.gui.icons import icon_pixmap
from headturn.app.gui.images import face_pixmap
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.thumbnails import thumbnail_in
from headturn.app.gui.theme import NEUTRAL, colours
from headturn.app.gui.visit_questions import ask_for_name
from headturn.app.gui.widgets import button, plain_tooltip, redraw
from headturn.gallery.history.records import Stranger, Visit
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.recogniser import Recogniser

FACE_PX, ROW_PX = 40, 55
MOST_FACES_KEPT = 64  # a screenful
HEADING = 0  # nobody's id: such a line has one cell, which spans the table
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Line:
    visitor: int | Stranger  # or HEADING
    cells: Sequence[str]
    crop: bytes | None = None  # a stranger's; the enrolled are shown by their photo
    is_faint: bool = False
    start: float | None = None  # tells one visitor's lines apart
    visit: Visit | None = field(default=None, compare=False)  # whose face a stranger is enrolled from


class VisitorTable(QTreeView):
    """enrol: names the stranger of a line that has no visit, given the name and whether to force it."""

    chosen_changed = pyqtSignal()

    def __init__(
        self,
        session: Session,
        name: str,
        enrol: Callable[[Line, Recogniser, str, bool], Enrolled] | None = None,
    ) -> None:
        super().__init__()
        self._session, self._enrol = session, enrol
        self._model = _Model(session, self)
        self.name_button = button("Name this stranger", self._ask_for_name, "enrol")
        self.name_button.setEnabled(False)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setIconSize(QSize(FACE_PX, FACE_PX))
        if selection := self.selectionModel():
            selection.selectionChanged.connect(self._note_chosen)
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
            self._model.lines = lines
            return
        chosen = self.chosen
        self.clearSelection()
        self._model.replace(lines)
        for row, line in enumerate(lines):
            self.setFirstColumnSpanned(row, _ROOT, line.visitor == HEADING)
            if chosen and (line.visitor, line.start) == (chosen.visitor, chosen.start):
                self.setAutoScroll(False)
                self.setCurrentIndex(self._model.index(row, 0))
                self.setAutoScroll(True)
        self._note_chosen()

    def _note_chosen(self) -> None:
        self.name_button.setEnabled(self.chosen is not None and isinstance(self.chosen.visitor, Stranger))
        self.chosen_changed.emit()

    def _ask_for_name(self) -> None:
        if (line := self.chosen) and isinstance(stranger := line.visitor, Stranger):
            log = self._session.visits.log

            def enrol(recogniser: Recogniser, name: str, force: bool) -> Enrolled:
                if line.visit:
                    return log.name_stranger(recogniser, line.visit, name, force=force)
                assert self._enrol
                return self._enrol(line, recogniser, name, force)

            ask_for_name(self, self._session, str(stranger), line.crop, enrol)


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

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        is_heading = index.isValid() and self.lines[index.row()].visitor == HEADING
        return Qt.ItemFlag.ItemIsEnabled if is_heading else super().flags(index)

    def data(self, index: QModelIndex, role: int = 0) -> object:
        line = self.lines[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return line.cells[index.column()] if index.column() < len(line.cells) else ""
        if role == Qt.ItemDataRole.ToolTipRole and (text := index.data()):  # a small window cuts it short
            return plain_tooltip(text)
        if role == Qt.ItemDataRole.FontRole and line.visitor == HEADING:
            font = QFont()
            font.setBold(True)
            return font
        if role == Qt.ItemDataRole.SizeHintRole and line.visitor == HEADING:
            return QSize(0, ROW_PX)  # the first line's height is every line's
        if role == Qt.ItemDataRole.ForegroundRole and line.is_faint:
            return QColor(colours().muted)
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0 and line.visitor != HEADING:
            icon = QIcon(face := self._face(line))
            icon.addPixmap(face, QIcon.Mode.Selected)  # or else Qt tints it
            return icon
        return None

    def _face(self, line: Line) -> QPixmap:
        if line.crop:
            return self._face_in(line.crop)
        person = self._session.directory.by_id(line.visitor) if isinstance(line.visitor, int) else None
        rgb = self._session.thumbnails.of(person) if person else None
        return icon_pixmap("face", NEUTRAL, FACE_PX) if rgb is None else face_pixmap(rgb, FACE_PX)
