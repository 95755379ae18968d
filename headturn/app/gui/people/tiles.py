"""A wrapping list of faces, each with two lines of text."""

from collections.abc import Callable
from typing import NamedTuple

from PyQt6.QtCore import QModelIndex, QRectF, QSize, QStringListModel, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QHelpEvent, QPainter, QPen
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from headturn.app.gui.icons import icon_pixmap
from headturn.app.gui.images import draw_picture
from headturn.app.gui.theme import AMBER, colours, small_font
from headturn.app.gui.widgets import plain_tooltip, redraw, with_role
from headturn.core.arrays import Image

TILE = QSize(144, 182)
GAP_PX, PADDING_PX, LINE_PX, BADGE_PX = 10, 8, 19, 26


class TileContent(NamedTuple):
    picture: Image | None
    title: str
    caption: str
    tip: str
    is_flagged: bool = False


class Tiles(QListView):
    """Lists `keys`, and asks `tile_of` only about those on screen."""

    typed = pyqtSignal(str)

    def __init__(self, name: str, tile_of: Callable[[str], TileContent | None]) -> None:
        super().__init__()
        # Qt's own model: laying out thousands of rows of a Python one would call Python for each.
        self.keys = QStringListModel(self)
        with_role(self, "tiles").setAccessibleName(name)
        self.setModel(self.keys)
        self.setItemDelegate(_TilePainter(self, tile_of))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setGridSize(TILE)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)

    @property
    def selected_key(self) -> str | None:
        return next((str(index.data()) for index in self.selectedIndexes()), None)

    def keyboardSearch(self, search: str | None) -> None:
        self.typed.emit(search)

    def on_selection(self, follow: Callable[[], object]) -> None:
        if selection := self.selectionModel():
            selection.selectionChanged.connect(lambda: follow())

    def display(self, keys: list[str], selected: str | None) -> None:
        bar = self.verticalScrollBar()
        assert bar is not None
        scrolled_px = bar.value()
        if keys != self.keys.stringList():
            self.keys.setStringList(keys)
        if selected in keys and selected != self.selected_key:
            self.setCurrentIndex(self.keys.index(keys.index(selected)))
            bar.setValue(scrolled_px)
        redraw(self)


class _TilePainter(QStyledItemDelegate):
    def __init__(self, parent: Tiles, tile_of: Callable[[str], TileContent | None]) -> None:
        super().__init__(parent)
        self._tile_of, self._badge = tile_of, icon_pixmap("alert", "white", 3 * BADGE_PX)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        return TILE

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        tile = self._tile_of(index.data())
        if painter is None or tile is None:
            return
        theme, is_selected = colours(), QStyle.StateFlag.State_Selected in option.state
        card = QRectF(option.rect).adjusted(0.5, 0.5, -GAP_PX + 0.5, -GAP_PX + 0.5)
        side = card.width() - 2 * PADDING_PX
        picture = QRectF(card.x() + PADDING_PX, card.y() + PADDING_PX, side, side)
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(QColor(theme.highlight if is_selected else theme.border)))
        painter.setBrush(QColor(theme.tint if is_selected else theme.surface))
        painter.drawRoundedRect(card, 12, 12)
        draw_picture(painter, picture, tile.picture, 7)
        if tile.is_flagged:
            badge = QRectF(picture.right() - BADGE_PX - 4, picture.top() + 4, BADGE_PX, BADGE_PX)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(AMBER))
            painter.drawEllipse(badge)
            painter.drawPixmap(badge, self._badge, QRectF(self._badge.rect()))
        line = QRectF(picture.x(), picture.bottom() + 4, side, LINE_PX)
        painter.setPen(QColor(theme.text))
        title = option.fontMetrics.elidedText(tile.title, Qt.TextElideMode.ElideRight, int(side))
        painter.drawText(line, Qt.AlignmentFlag.AlignCenter, title)
        painter.setFont(small_font())
        painter.setPen(QColor(theme.muted))
        painter.drawText(line.translated(0, LINE_PX - 2), Qt.AlignmentFlag.AlignCenter, tile.caption)
        painter.restore()

    def helpEvent(
        self,
        event: QHelpEvent | None,
        view: QAbstractItemView | None,
        option: QStyleOptionViewItem,
        index: QModelIndex,
    ) -> bool:
        tile = self._tile_of(index.data()) if index.isValid() else None
        if event and tile:
            QToolTip.showText(event.globalPos(), plain_tooltip(tile.tip), view, option.rect)
        return tile is not None
