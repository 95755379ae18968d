"""A recording's timeline: a lane for each person, in which a click jumps to that moment."""

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import NEUTRAL, TEAL, colours
from headturn.app.gui.widgets import elided
from headturn.gallery.history.records import Visit

LANE_PX, BAR_PX, NAME_PX, SHORTEST_BAR_PX = 20, 10, 130, 4
LANES_IN_SIGHT = 4


class Lanes(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._viewer = session.viewer
        self.lanes: list[list[Visit]] = []
        self.setAccessibleName("Timeline")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        for event in (session.ticked, session.viewer.changed, session.directory.changed):
            event.connect(self._refresh)

    def bar_of(self, lane: int, visit: Visit) -> QRectF:
        positions = self._viewer.timeline.positions if self._viewer.timeline else {}
        left, right = (self._x_of(positions.get(time, 0)) for time in (visit.start, visit.end))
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
            x = self._x_of(self._viewer.position)
            painter.drawLine(QLineF(x, 0, x, len(self.lanes) * LANE_PX))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        """On a name, it goes to that person's next visit."""
        point = event.position() if event else QPointF()
        if point.x() >= NAME_PX:
            self._viewer.seek(round((point.x() - NAME_PX) / self._length_px * self._last_position))
        elif 0 <= (index := int(point.y()) // LANE_PX) < len(self.lanes):
            self._viewer.seek_next_visit(self.lanes[index][0].visitor)

    @property
    def _length_px(self) -> int:
        return max(self.width() - NAME_PX - SHORTEST_BAR_PX, 1)

    @property
    def _last_position(self) -> int:
        return max(((self._viewer.source and self._viewer.source.frame_count) or 1) - 1, 1)

    def _x_of(self, position: int) -> float:
        return NAME_PX + self._length_px * position / self._last_position

    def _paint_lane(self, painter: QPainter, index: int) -> None:
        lane, top = self.lanes[index], index * LANE_PX
        who = elided(self, lane[0].who, NAME_PX - 12)
        painter.setPen(QColor(colours().text if lane[0].name else colours().muted))
        painter.drawText(QRectF(4, top, NAME_PX, LANE_PX), Qt.AlignmentFlag.AlignVCenter, who)
        painter.fillRect(QRectF(NAME_PX, top + LANE_PX / 2 - 1, self._length_px, 2), QColor(colours().raised))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(TEAL if lane[0].name else NEUTRAL))
        for visit in lane:
            painter.drawRoundedRect(self.bar_of(index, visit), 3, 3)

    def _refresh(self) -> None:
        lanes = self._viewer.timeline.lanes() if self._viewer.timeline else []
        self.lanes = sorted(lanes, key=lambda lane: lane[0].name is None)
        self.setAccessibleDescription(", ".join(lane[0].who for lane in self.lanes))
        self.setMinimumHeight(max(len(lanes), 1) * LANE_PX)
        self.update()
