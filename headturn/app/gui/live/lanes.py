"""A recording's timeline: the seek bar, and under it a lane for each person, on the same scale."""

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QSlider, QWidget

from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import NEUTRAL, TEAL, colours
from headturn.app.gui.widgets import elided
from headturn.gallery.history.records import Visit

LANE_PX, BAR_PX, SHORTEST_BAR_PX = 18, 10, 4
HANDLE_PX = 14  # as in style.qss


class SeekBar(QSlider):
    def x_of(self, position: int) -> float:
        """Where the middle of the handle would be."""
        return HANDLE_PX / 2 + (self.width() - HANDLE_PX) * position / max(self.maximum(), 1)

    def position_at(self, x: float) -> int:
        return round((x - HANDLE_PX / 2) / (self.width() - HANDLE_PX) * self.maximum())

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        """A click goes to its place, as in any player, instead of a page toward it."""
        if event:
            self.setSliderPosition(self.position_at(event.position().x()))
        super().mousePressEvent(event)


class Lanes(QWidget):
    def __init__(self, session: Session, slider: SeekBar) -> None:
        super().__init__()
        self._viewer, self._slider = session.viewer, slider
        self.lanes: list[list[Visit]] = []
        self.setAccessibleName("Timeline")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        for event in (session.ticked, session.viewer.changed, session.directory.changed):
            event.connect(self._refresh)

    def x_of(self, position: int) -> float:
        return self._names_px + self._slider.x_of(position)

    def bar_of(self, lane: int, visit: Visit) -> QRectF:
        source = self._viewer.source
        left, right = (
            self.x_of(source.position_at(at_s) if source else 0) for at_s in (visit.start, visit.end)
        )
        top = lane * LANE_PX + (LANE_PX - BAR_PX) / 2
        return QRectF(left, top, max(right - left, SHORTEST_BAR_PX), BAR_PX)

    def paintEvent(self, event: QPaintEvent | None) -> None:
        dirty = event.rect() if event else self.rect()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours().muted))
            if not self.lanes:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Each person gets a lane here.")
                return
            for index in range(dirty.top() // LANE_PX, min(dirty.bottom() // LANE_PX + 1, len(self.lanes))):
                self._paint_lane(painter, index)
            painter.setPen(QColor(colours().text))
            x = self.x_of(self._slider.value())
            painter.drawLine(QLineF(x, 0, x, len(self.lanes) * LANE_PX))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        """On a name, it goes to that person's next visit."""
        point = event.position() if event else QPointF()
        if point.x() >= self._names_px:
            self._viewer.seek(self._slider.position_at(point.x() - self._names_px))
        elif 0 <= (index := int(point.y()) // LANE_PX) < len(self.lanes):
            self._viewer.seek_next_visit(self.lanes[index])

    @property
    def _names_px(self) -> float:
        """They take the room to the left of the seek bar."""
        return self.mapFromGlobal(self._slider.mapToGlobal(QPointF())).x()

    def _paint_lane(self, painter: QPainter, index: int) -> None:
        lane, top = self.lanes[index], index * LANE_PX
        is_named = self._viewer.report is not None and self._viewer.report.is_named(lane[0])
        who = elided(self, lane[0].who, int(self._names_px) - 6)
        painter.setPen(QColor(colours().text if is_named else colours().muted))
        painter.drawText(QRectF(4, top, self._names_px, LANE_PX), Qt.AlignmentFlag.AlignVCenter, who)
        left, right = self.x_of(0), self.x_of(self._slider.maximum())
        painter.fillRect(QRectF(left, top + LANE_PX / 2 - 1, right - left, 2), QColor(colours().raised))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(TEAL if is_named else NEUTRAL))
        for visit in lane:
            painter.drawRoundedRect(self.bar_of(index, visit), 3, 3)

    def _refresh(self) -> None:
        self.lanes = self._viewer.lanes()
        self.setAccessibleDescription(", ".join(lane[0].who for lane in self.lanes))
        self.setMinimumHeight(max(len(self.lanes), 1) * LANE_PX)
        self.update()
