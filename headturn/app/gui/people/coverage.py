"""A map of the angles that someone's photos cover."""

from collections.abc import Sequence

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent
from PyQt6.QtWidgets import QWidget

from headturn.app.gui.state.album import AlbumPhoto
from headturn.app.gui.theme import AMBER, TEAL, colours, small_font

MOST_YAW_DEG, MOST_PITCH_DEG, GRID_DEG = 90, 45, 30
NEAR_DEG = 30  # a photo serves best within about this much of its own pose
HEIGHT_PX, CAPTION_PX = 150, 18
_Align = Qt.AlignmentFlag


class Coverage(QWidget):
    """Each photo is a dot where its face points."""

    def __init__(self) -> None:
        super().__init__()
        self._photos: Sequence[AlbumPhoto] = ()
        self._selected: AlbumPhoto | None = None
        self.setAccessibleName("The angles that their photos cover")
        self.setFixedHeight(HEIGHT_PX + CAPTION_PX)

    def display(self, photos: Sequence[AlbumPhoto], selected: AlbumPhoto | None) -> None:
        self._photos, self._selected = photos, selected
        self.setAccessibleDescription(", ".join(angle_in_words(photo) for photo in photos if photo.pose))
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        theme, area = colours(), QRectF(0, 0, self.width(), HEIGHT_PX)
        across, down = area.width() / 2 / MOST_YAW_DEG, area.height() / 2 / MOST_PITCH_DEG
        inner = area.adjusted(7, 7, -7, -7)

        def place(yaw: float, pitch: float) -> QPointF:
            x, y = area.center().x() - yaw * across, area.center().y() + pitch * down
            return QPointF(min(max(x, inner.left()), inner.right()), min(max(y, inner.top()), inner.bottom()))

        dots = [(photo, place(*photo.pose[:2])) for photo in self._photos if photo.pose]
        ground, covered = QPainterPath(), QPainterPath()
        ground.addRoundedRect(area, 8, 8)
        covered.setFillRule(Qt.FillRule.WindingFill)
        for dot in (dot for photo, dot in dots if not photo.problem):
            covered.addEllipse(dot, NEAR_DEG * across, NEAR_DEG * down)
        wash = QColor(TEAL)
        wash.setAlpha(60)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(ground, QColor(theme.raised))
            painter.setPen(QColor(theme.border))
            for yaw in range(GRID_DEG - MOST_YAW_DEG, MOST_YAW_DEG, GRID_DEG):
                painter.drawLine(QLineF(place(yaw, 0).x(), 0, place(yaw, 0).x(), HEIGHT_PX))
            painter.drawLine(QLineF(0, HEIGHT_PX / 2, area.width(), HEIGHT_PX / 2))
            painter.setClipPath(ground)
            painter.fillPath(covered, wash)
            painter.setClipping(False)
            painter.setFont(small_font())
            painter.setPen(QColor(theme.muted))
            below = QRectF(0, HEIGHT_PX, area.width(), CAPTION_PX)
            for box, alignment, text in (
                (below, _Align.AlignLeft | _Align.AlignBottom, "Left profile"),
                (below, _Align.AlignHCenter | _Align.AlignBottom, "Front"),
                (below, _Align.AlignRight | _Align.AlignBottom, "Right profile"),
                (inner, _Align.AlignLeft | _Align.AlignTop, "Up"),
                (inner, _Align.AlignLeft | _Align.AlignBottom, "Down"),
            ):
                painter.drawText(box, alignment, text)
            for photo, dot in dots:
                radius = 6 if photo is self._selected else 4
                painter.setPen(QColor(theme.text if photo is self._selected else theme.surface))
                painter.setBrush(QColor(AMBER if photo.problem else TEAL))
                painter.drawEllipse(dot, radius, radius)


def angle_in_words(photo: AlbumPhoto) -> str:
    """Left and right are the picture's."""
    if photo.pose is None:
        return ""
    yaw, pitch = photo.pose[:2]
    turns = (yaw, "left", "right"), (pitch, "down", "up")
    words = [
        f"{abs(a):.0f}° {plus if a > 0 else minus}" for a, plus, minus in turns if abs(a) >= GRID_DEG / 2
    ]
    return ", ".join(words) or "Front"
