"""A frame or a photo, with its faces marked and clickable."""

from collections.abc import Sequence

from PyQt6.QtCore import QPoint, QPointF, QRectF, QSizeF, Qt, pyqtSignal
from PyQt6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QTransform,
)
from PyQt6.QtWidgets import QSizePolicy, QWidget

from headturn.app.gui.images import fitted_into, to_qimage
from headturn.app.gui.overlay import Mark, OverlayStyle, frame_of, paint_marks
from headturn.app.gui.theme import STAGE, colours
from headturn.core.arrays import Image

RADIUS_PX = 12


class FaceView(QWidget):
    face_clicked = pyqtSignal(int, QPoint)  # which mark, and where on the screen
    double_clicked = pyqtSignal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()
        self.look, self.mirrored = OverlayStyle(), False
        self._rgb: Image | None = None
        self._image: QImage | None = None
        self.picture_size = QSizeF(1, 1)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(240, 180)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def display(self, rgb: Image | None, marks: Sequence[Mark] = (), original: Image | None = None) -> None:
        """original: the image that the marks were found in, if `rgb` is a smaller copy."""
        if rgb is not self._rgb:
            self._rgb, self._image = rgb, None  # converted when it is painted, which a hidden view never is
        if rgb is not None:
            height, width = (rgb if original is None else original).shape[:2]
            self.picture_size = QSizeF(width, height)
        self.marks = marks
        self.setAccessibleDescription(", ".join(mark.text for mark in marks))
        self.update()

    def centre_of(self, index: int) -> QPoint:
        return self.placing().mapRect(frame_of(self.marks[index].face)).center().toPoint()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        area = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(STAGE))
            if self._rgb is not None:
                self._image = self._image or to_qimage(self._rgb)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.setTransform(self.placing())
                painter.drawImage(QRectF(QPointF(), self.picture_size), self._image)
                painter.resetTransform()
                self.paint_under_marks(painter)
                paint_marks(painter, self.marks, self.placing(), area, self.look)
            if not self._is_full_screen():
                corners = QPainterPath()
                corners.addRect(area)
                corners.addRoundedRect(area, RADIUS_PX, RADIUS_PX)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.fillPath(corners, QColor(colours().window))

    def paint_under_marks(self, painter: QPainter) -> None:
        """For a view that shows more than faces."""

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        over_face = event is not None and self.face_at(event.position()) is not None
        self.setCursor(Qt.CursorShape.PointingHandCursor if over_face else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        if event and (index := self.face_at(event.position())) is not None:
            self.face_clicked.emit(index, event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        if event and self.face_at(event.position()) is None:
            self.double_clicked.emit()

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        """The keys 1 to 9 click a face, counting from the left."""
        number = event.key() - Qt.Key.Key_0 if event else 0
        if 1 <= number <= min(len(self.marks), 9):
            index = sorted(range(len(self.marks)), key=lambda each: self.centre_of(each).x())[number - 1]
            self.face_clicked.emit(index, self.mapToGlobal(self.centre_of(index)))
        else:
            super().keyPressEvent(event)

    def _is_full_screen(self) -> bool:
        window = self.window()
        return window is not None and window.size() == self.size()

    def placing(self) -> QTransform:
        area = fitted_into(QRectF(self.rect()), self.picture_size)
        scale = area.width() / self.picture_size.width()
        if self.mirrored:
            return QTransform(-scale, 0, 0, scale, area.right(), area.top())
        return QTransform(scale, 0, 0, scale, area.left(), area.top())

    def face_at(self, point: QPointF) -> int | None:
        frames = (self.placing().mapRect(frame_of(mark.face)) for mark in self.marks)
        return next((index for index, frame in enumerate(frames) if frame.contains(point)), None)
