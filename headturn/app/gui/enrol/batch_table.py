"""A folder's photos as a table, in which names are edited and photos left out."""

from typing import Any

from PyQt6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from PyQt6.QtGui import QColor
from PyQt6.QtWidgets import QHeaderView, QTableView

from headturn.app.gui.icons import icon
from headturn.app.gui.images import face_pixmap
from headturn.app.gui.state.batch import Batch, PhotoResult, Row
from headturn.app.gui.theme import AMBER, RED, TEAL, colours
from headturn.app.gui.widgets import plain_tooltip, quoted, redraw

PHOTO, NAME, RESULT = range(3)
HEADINGS = {"Photo": 230, "Name": 160, "Result": 100}
FACE_PX, ROW_PX = 48, 58
_NAMELESS = PhotoResult("doubtful", "Its file does not say who this is; type a name, or leave it out.")
_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag


class BatchTable(QTableView):
    def __init__(self, batch: Batch) -> None:
        super().__init__()
        self.rows = _Rows(batch, self)
        self.setModel(self.rows)
        self.setAccessibleName("Each photo's name and result")
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setEditTriggers(self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed)
        self.setIconSize(QSize(FACE_PX, FACE_PX))
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        top, side = self.horizontalHeader(), self.verticalHeader()
        assert top is not None
        assert side is not None
        top.setStretchLastSection(True)
        top.setHighlightSections(False)
        top.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        side.hide()
        side.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        side.setDefaultSectionSize(ROW_PX)
        for place, width in enumerate(HEADINGS.values()):
            self.setColumnWidth(place, width)
        self.clicked.connect(self._edit_name)
        batch.changed.connect(lambda: redraw(self))
        batch.glimpses.changed.connect(lambda: redraw(self))

    def _edit_name(self, index: QModelIndex) -> None:
        if _Flag.ItemIsEditable in index.flags() and len(self.selectedIndexes()) <= len(HEADINGS):
            self.edit(index)


class _Rows(QAbstractTableModel):
    def __init__(self, batch: Batch, view: QTableView) -> None:
        super().__init__(view)
        self._batch, self._view, self._rows = batch, view, batch.rows
        tints = {"good": ("done", TEAL), "doubtful": ("alert", AMBER), "bad": ("alert", RED)}
        self._icons = {verdict: icon(*look).pixmap(18) for verdict, look in tints.items()}
        batch.replaced.connect(self._reset)

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        is_heading = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return list(HEADINGS)[section] if is_heading else None

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        flags = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable
        if index.isValid() and self._batch.can_edit(self._rows[index.row()]):
            flags |= (_Flag.ItemIsUserCheckable, _Flag.ItemIsEditable, _Flag.NoItemFlags)[index.column()]
        return flags

    def data(self, index: QModelIndex, role: int = _Role.DisplayRole) -> Any:
        row, place = self._rows[index.row()], index.column()
        if role in (_Role.DisplayRole, _Role.EditRole):
            return self._text(row, place) or ("" if role == _Role.EditRole else "Type a name")
        if role == _Role.ToolTipRole:
            return plain_tooltip((str(row.path), "Click to change the name", self._text(row, RESULT))[place])
        if role == _Role.ForegroundRole and not (row.is_included and self._text(row, place)):
            return QColor(colours().faint)
        if role == _Role.CheckStateRole and place == PHOTO:
            return Qt.CheckState.Checked if row.is_included else Qt.CheckState.Unchecked
        if role == _Role.DecorationRole and place == PHOTO:
            seen = self._batch.glimpses.of(row.path)
            return face_pixmap(seen.thumbnail if seen else None, FACE_PX, 1 if row.is_included else 0.35)
        if role == _Role.DecorationRole and place == RESULT and (result := self._result(row)):
            return self._icons[result.verdict]
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = _Role.EditRole) -> bool:
        """A change to one of the selected rows goes for them all."""
        selected = {each.row() for each in self._view.selectedIndexes()}
        rows = [self._rows[number] for number in (selected if index.row() in selected else [index.row()])]
        if role == _Role.CheckStateRole:
            self._batch.include(rows, Qt.CheckState(value) == Qt.CheckState.Checked)
        else:
            self._batch.rename(rows, value or "")
        return True

    def _text(self, row: Row, place: int) -> str:
        if place != RESULT:
            return row.name if place == NAME else row.path.name
        result = self._result(row)
        return quoted(result.text) if result else row.state.capitalize()

    def _result(self, row: Row) -> PhotoResult | None:
        """What came of the photo, or else what stands in its way."""
        if row.result or not row.is_included:
            return row.result
        seen = self._batch.glimpses.of(row.path)
        return (seen.problem if seen else None) or (None if row.name else _NAMELESS)

    def _reset(self) -> None:
        self.beginResetModel()
        self._rows = self._batch.rows
        self.endResetModel()
