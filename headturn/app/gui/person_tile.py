"""How one person looks in the list."""

from PyQt6.QtCore import QModelIndex, QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QHelpEvent, QPainter, QPen
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from headturn.app.gui.images import draw_rounded, to_qimage
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import colours
from headturn.app.gui.widgets import plain_tooltip
from headturn.plurals import count_of

TILE = QSize(144, 182)
GAP_PX, PADDING_PX, LINE_PX = 10, 8, 19


class PersonTile(QStyledItemDelegate):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex) -> QSize:
        return TILE

    def paint(self, painter: QPainter | None, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        person = self._session.directory.find(index.data())
        if painter is None or person is None:
            return
        theme, is_selected = colours(), QStyle.StateFlag.State_Selected in option.state
        card = QRectF(option.rect).adjusted(0.5, 0.5, -GAP_PX + 0.5, -GAP_PX + 0.5)
        side = card.width() - 2 * PADDING_PX
        picture = QRectF(card.x() + PADDING_PX, card.y() + PADDING_PX, side, side)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.highlight if is_selected else theme.border)))
        painter.setBrush(QColor(theme.tint if is_selected else theme.surface))
        painter.drawRoundedRect(card, 12, 12)
        if (thumbnail := self._session.thumbnails.of(person)) is not None:
            draw_rounded(painter, picture, to_qimage(thumbnail), 7)
        line, font = QRectF(picture.x(), picture.bottom() + 4, side, LINE_PX), QFont(option.font)
        painter.setPen(QColor(theme.text))
        name = QFontMetricsF(font).elidedText(person.name, Qt.TextElideMode.ElideRight, side)
        painter.drawText(line, Qt.AlignmentFlag.AlignCenter, name)
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(QColor(theme.muted))
        painter.drawText(
            line.translated(0, LINE_PX - 2), Qt.AlignmentFlag.AlignCenter, count_of(person.photos, "photo")
        )
        painter.restore()

    def helpEvent(
        self,
        event: QHelpEvent | None,
        view: QAbstractItemView | None,
        option: QStyleOptionViewItem,
        index: QModelIndex,
    ) -> bool:
        person = self._session.directory.find(index.data() or "")
        if event and person:
            text = f"{person.name}, enrolled on {person.added.astimezone():%Y-%m-%d}"
            QToolTip.showText(event.globalPos(), plain_tooltip(text), view, option.rect)
        return person is not None
