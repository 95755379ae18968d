"""A 3D head, to be turned with the mouse or the arrow keys."""

import math

from PyQt6.QtCore import QPointF, Qt, QVariantAnimation
from PyQt6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

from headturn.app.gui.images import middle_square, to_qimage
from headturn.app.gui.state.turntable import Turntable
from headturn.core.rotation import Pose

LARGEST_PX, LARGEST_RENDER_PX = 520, 640
DEG_PER_PX, DEG_PER_KEY = 0.35, 5
MOST_YAW_DEG, MOST_PITCH_DEG = 70, 40
SWAY_DEG, SWAY_MS = 30, 2600
_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class HeadView(QWidget):
    def __init__(self, turntable: Turntable) -> None:
        super().__init__()
        self.pose = Pose(0, 0)
        self._turntable, self._grabbed = turntable, QPointF()
        self._sway = QVariantAnimation(self)
        self._sway.setStartValue(0.0)
        self._sway.setEndValue(2 * math.pi)
        self._sway.setDuration(SWAY_MS)
        self._sway.valueChanged.connect(lambda phase: self._turn_to(SWAY_DEG * math.sin(phase), 0))
        self.setAccessibleName("The 3D head. Drag it, or use the arrow keys, to turn it.")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(200, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        turntable.mounted.connect(self._introduce)
        turntable.turned.connect(self.update, check_nargs=False)

    def _introduce(self) -> None:
        """One look to each side, which shows that it can be turned."""
        self._sway.stop()
        self._turn_to(0, 0)
        self.update()
        if self._turntable.head:
            self._sway.start()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        if self._turntable.view_rgba is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(
                    middle_square(self.rect(), LARGEST_PX), to_qimage(self._turntable.view_rgba)
                )

    def resizeEvent(self, _: QResizeEvent | None) -> None:
        self._turn_to(self.pose.yaw, self.pose.pitch)

    def hideEvent(self, _: QHideEvent | None) -> None:
        self._sway.stop()

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event:
            self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event:
            moved, self._grabbed = event.position() - self._grabbed, event.position()
            self._turn_by(-DEG_PER_PX * moved.x(), DEG_PER_PX * moved.y())

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in _KEYS:
            self._turn_by(*(DEG_PER_KEY * sign for sign in _KEYS[event.key()]))
        else:
            super().keyPressEvent(event)

    def _turn_by(self, yaw_deg: float, pitch_deg: float) -> None:
        self._sway.stop()
        self._turn_to(self.pose.yaw + yaw_deg, self.pose.pitch + pitch_deg)

    def _turn_to(self, yaw_deg: float, pitch_deg: float) -> None:
        self.pose = Pose(
            max(-MOST_YAW_DEG, min(yaw_deg, MOST_YAW_DEG)),
            max(-MOST_PITCH_DEG, min(pitch_deg, MOST_PITCH_DEG)),
        )
        side_px = middle_square(self.rect(), LARGEST_PX).width() * self.devicePixelRatioF()
        self._turntable.turn(self.pose, min(round(side_px), LARGEST_RENDER_PX))
