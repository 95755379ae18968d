"""Arrays as Qt's images, and drawing them."""

import numpy as np
from PyQt6.QtCore import QRect, QRectF, QSizeF, Qt
from PyQt6.QtGui import QBrush, QColor, QImage, QPainter, QPixmap, QTransform

from headturn.app.gui.theme import colours
from headturn.core.arrays import Image

_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


def to_qimage(pixels: Image) -> QImage:
    """A copy of a grey, RGB or RGBA array, in a format that Qt scales quickly."""
    pixels = np.ascontiguousarray(np.atleast_3d(pixels))
    height, width, channels = pixels.shape
    view = QImage(pixels.data, width, height, width * channels, _FORMATS[channels])  # type: ignore[call-overload]
    quick = QImage.Format.Format_ARGB32_Premultiplied if channels == 4 else QImage.Format.Format_RGB32
    image: QImage = view.convertToFormat(quick)
    return image


def to_rgb(image: QImage) -> Image:
    image = image.convertToFormat(QImage.Format.Format_RGB888)
    bits = image.constBits()
    assert bits is not None
    rows = np.frombuffer(bits.asstring(image.sizeInBytes()), np.uint8).reshape(image.height(), -1)
    return rows[:, : 3 * image.width()].reshape(image.height(), -1, 3).copy()  # rows are padded


def fitted_into(area: QRectF, size: QSizeF) -> QRectF:
    """The largest rectangle of this shape, in the middle of the area."""
    fitted = QRectF(area.topLeft(), size.scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
    fitted.moveCenter(area.center())
    return fitted


def middle_square(area: QRect, largest_px: int) -> QRectF:
    side_px = min(area.width(), area.height(), largest_px)
    square = QRectF(0, 0, side_px, side_px)
    square.moveCenter(QRectF(area).center())
    return square


def face_pixmap(rgb: Image | None, side_px: int, opacity: float = 1) -> QPixmap:
    """For a table's cell. It has twice the pixels, to be sharp on dense screens too."""
    pixmap = QPixmap(2 * side_px, 2 * side_px)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setOpacity(opacity)
        draw_picture(painter, QRectF(pixmap.rect()), rgb, side_px / 3)
    pixmap.setDevicePixelRatio(2)
    return pixmap


def draw_picture(painter: QPainter, area: QRectF, rgb: Image | None, radius: float) -> None:
    """A blank stands in for a picture that is not there."""
    image = QImage(1, 1, QImage.Format.Format_RGB32) if rgb is None else to_qimage(rgb)
    if rgb is None:
        image.fill(QColor(colours().raised))
    brush = QBrush(image)  # a clip's corners would not be smoothed
    brush.setTransform(
        QTransform(area.width() / image.width(), 0, 0, area.height() / image.height(), area.x(), area.y())
    )
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawRoundedRect(area, radius, radius)
    painter.restore()
