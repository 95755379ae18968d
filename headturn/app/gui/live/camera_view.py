"""A source's picture as Live shows it, large or small: its names, its state and its ignored areas."""

from collections.abc import Sequence

from PyQt6.QtCore import QPoint, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QBrush, QColor, QMouseEvent, QPainter, QPen, QTransform

from headturn.app.gui.face_view import FaceView
from headturn.app.gui.overlay import UNKNOWN_COLOUR, Mark, mark_of
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import AMBER, NEUTRAL, RED, TEAL, small_font
from headturn.pipeline.cameras.areas import Area
from headturn.pipeline.cameras.feed import Feed
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.sources.source import Source, State

SMALLEST_AREA = 0.02  # of the picture's side; less is a slip of the hand
_STATES = {
    State.CONNECTING: ("Connecting", NEUTRAL),
    State.RUNNING: ("Online", TEAL),
    State.BUSY: ("Busy", AMBER),
    State.DENIED: ("Refused", AMBER),
    State.UNPLUGGED: ("Unplugged", AMBER),
    State.RECONNECTING: ("Reconnecting", AMBER),
    State.FROZEN: ("Frozen", AMBER),
    State.CLOSED: ("Stopped", NEUTRAL),
}


def state_of(feed: Feed) -> tuple[str, str]:
    """A word for it, and its colour."""
    return ("Offline", RED) if feed.is_online is False else _STATES[feed.status.state]


def marks_of(
    session: Session, result: FrameResult, source: Source, selected: FaceResult | None = None
) -> list[Mark]:
    waiting = session.visits.log.awaiting_turn(source)
    label_of = session.viewer.label_of
    return [
        mark_of(face, label_of(face, source), selected=face is selected, awaits_turn=face.track in waiting)
        for face in result.faces
    ]


class CameraView(FaceView):
    area_drawn = pyqtSignal(Area)
    area_clicked = pyqtSignal(Area, QPoint)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.areas: Sequence[Area] = ()
        self.is_drawing = False  # a drag makes an area
        self._drag: list[QPointF] = []  # from and to, in fractions of the picture

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event and self.is_drawing:
            self._drag = [self._fraction_at(event)] * 2

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if not self.is_drawing:
            super().mouseMoveEvent(event)
            return
        self.setCursor(Qt.CursorShape.CrossCursor)
        if event and self._drag:
            self._drag[1] = self._fraction_at(event)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if event is None:
            return
        point, drag, self._drag = self._fraction_at(event), self._drag, []
        if drag:
            drawn = _spanned(drag[0], point)
            if min(drawn.width(), drawn.height()) >= SMALLEST_AREA:
                sides = drawn.x(), drawn.y(), drawn.width(), drawn.height()
                self.area_drawn.emit(Area(*(round(side, 4) for side in sides)))
            self.update()
        elif self.face_at(event.position()) is not None:
            super().mouseReleaseEvent(event)
        elif area := next((area for area in self.areas if _rectangle(area).contains(point)), None):
            self.area_clicked.emit(area, event.globalPosition().toPoint())

    def paint_under_marks(self, painter: QPainter) -> None:
        painter.setFont(small_font())
        for fractions in [*map(_rectangle, self.areas), *([_spanned(*self._drag)] if self._drag else [])]:
            rectangle = self._from_fractions().mapRect(fractions)
            painter.fillRect(rectangle, QColor(0, 0, 0, 130))
            painter.fillRect(rectangle, QBrush(QColor(255, 255, 255, 70), Qt.BrushStyle.BDiagPattern))
            painter.setPen(QPen(QColor(UNKNOWN_COLOUR), 1, Qt.PenStyle.DashLine))
            painter.drawRect(rectangle)
            painter.drawText(rectangle, Qt.AlignmentFlag.AlignCenter, "Ignored")

    def _from_fractions(self) -> QTransform:
        return QTransform.fromScale(self.picture_size.width(), self.picture_size.height()) * self.placing()

    def _fraction_at(self, event: QMouseEvent) -> QPointF:
        """Beside the picture, it is the nearest point of its edge."""
        point = self._from_fractions().inverted()[0].map(event.position())
        return QPointF(min(max(point.x(), 0), 1), min(max(point.y(), 0), 1))


def _rectangle(area: Area) -> QRectF:
    return QRectF(area.x, area.y, area.width, area.height)


def _spanned(one: QPointF, other: QPointF) -> QRectF:
    return QRectF(one, other).normalized()
