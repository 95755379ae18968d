"""A face on its own, in a rounded square."""

from PyQt6.QtCore import QSize
from PyQt6.QtGui import QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from headturn.app.gui.images import draw_picture, middle_square
from headturn.core.arrays import Image


class Picture(QWidget):
    def __init__(self, name: str, largest_px: int) -> None:
        super().__init__()
        self.rgb: Image | None = None
        self._largest_px = largest_px
        self.setAccessibleName(name)

    def display(self, rgb: Image | None) -> None:
        self.rgb = rgb
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._largest_px, self._largest_px)

    def paintEvent(self, _: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            draw_picture(painter, middle_square(self.rect(), self._largest_px), self.rgb, 12)
