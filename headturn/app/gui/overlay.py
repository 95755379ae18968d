"""Drawing frames and names round faces, for the window and for annotated videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from PyQt6 import sip
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QTransform

from headturn.app.gui.images import to_qimage, to_rgb
from headturn.core.arrays import Image, Indices
from headturn.core.face import LANDMARK_COUNT, NOSE_TIP, Face
from headturn.core.fitted import fitted
from headturn.pipeline.results import FaceResult, FrameResult

UNKNOWN = "Unknown"
NAMED_COLOUR, UNKNOWN_COLOUR, FLAT_COLOUR = "#3ee0bf", "#e9edf2", "#ffb84d"
AXIS_COLOURS = ("#ff6b6b", "#7be06b", "#5aa9ff")
_INK = "#0c1512"
_MARGIN = 0.09  # of the face's size, between the landmarks and the frame


class Mark(NamedTuple):
    face: Face
    text: str
    colour: str = UNKNOWN_COLOUR
    selected: bool = False


@dataclass(frozen=True)
class Look:
    mesh: bool = False
    axes: bool = False
    text_px: int = 15


def mark_of(result: FaceResult, *, selected: bool = False) -> Mark:
    text, colour = (result.name, NAMED_COLOUR) if result.name else (UNKNOWN, UNKNOWN_COLOUR)
    if result.depth:
        text += f" · {result.depth.distance_mm / 1000:.1f} m"
        if result.depth.flat:
            text, colour = f"{text} · flat picture", FLAT_COLOUR
    return Mark(result.face, text, colour, selected)


def frame_of(face: Face) -> QRectF:
    """The rectangle that is drawn round a face, in the image's pixels."""
    margin = _MARGIN * face.size_px
    return QRectF(*face.box).adjusted(-margin, -margin, margin, margin)


def annotated(result: FrameResult) -> Image:
    """A copy of the frame with its names drawn in."""
    image = to_qimage(result.frame.rgb)
    look = Look(text_px=max(12, min(image.width(), image.height()) // 30))
    with QPainter(image) as painter:
        paint_marks(
            painter, [mark_of(face) for face in result.faces], QTransform(), QRectF(image.rect()), look
        )
    return to_rgb(image)


def paint_marks(
    painter: QPainter, marks: Sequence[Mark], placing: QTransform, area: QRectF, look: Look
) -> None:
    """`placing` takes the image's pixels to the painter's. It may mirror them: text stays readable."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    frames = [placing.mapRect(frame_of(mark.face)) for mark in marks]
    for mark, frame in zip(marks, frames, strict=True):
        if look.mesh:
            _paint_mesh(painter, mark, placing)
        if look.axes:
            _paint_axes(painter, mark.face, placing)
        _paint_frame(painter, mark, frame, look.text_px / 6)
    for mark, frame in zip(marks, frames, strict=True):  # last, so that no neighbour's frame crosses a name
        _paint_label(painter, mark, frame, area, look.text_px)


def _paint_frame(painter: QPainter, mark: Mark, frame: QRectF, width: float) -> None:
    arm = 0.2 * min(frame.width(), frame.height())
    radius = arm / 2
    path = QPainterPath()
    if mark.selected:
        path.addRoundedRect(frame, radius, radius)
    else:
        for x, across in ((frame.left(), 1), (frame.right(), -1)):
            for y, down in ((frame.top(), 1), (frame.bottom(), -1)):
                path.moveTo(x + across * arm, y)
                path.lineTo(x + across * radius, y)
                path.quadTo(x, y, x, y + down * radius)
                path.lineTo(x, y + down * arm)
    painter.strokePath(path, _pen(QColor(0, 0, 0, 70), width + 2))  # shows on a white wall
    painter.strokePath(path, _pen(QColor(mark.colour), width))


def _paint_label(painter: QPainter, mark: Mark, frame: QRectF, area: QRectF, text_px: int) -> None:
    if not mark.text:
        return
    font = QFont()
    font.setPixelSize(text_px)
    font.setWeight(QFont.Weight.DemiBold)
    metrics = QFontMetricsF(font)
    padding, height, gap = 0.8 * text_px, 1.9 * text_px, 0.5 * text_px
    longest = min(24 * text_px, area.width() - 2 * padding)
    text = metrics.elidedText(mark.text, Qt.TextElideMode.ElideMiddle, longest)
    width = metrics.horizontalAdvance(text) + 2 * padding
    x = max(min(frame.center().x() - width / 2, area.right() - width), area.left())
    y = frame.top() - gap - height
    if y < area.top():
        y = min(frame.bottom() + gap, area.bottom() - height)
    label = QRectF(x, y, width, height)
    painter.setPen(QColor(0, 0, 0, 50))
    painter.setBrush(QColor(mark.colour))
    painter.drawRoundedRect(label, height / 2, height / 2)
    painter.setFont(font)
    painter.setPen(QColor(_INK))
    painter.drawText(label, Qt.AlignmentFlag.AlignCenter, text)


def _paint_mesh(painter: QPainter, mark: Mark, placing: QTransform) -> None:
    xy = mark.face.landmarks[:, :2] * (placing.m11(), placing.m22()) + (placing.dx(), placing.dy())
    # Filled in place, since making a Python object for each line would take longer than drawing it.
    lines = sip.array(QLineF, len(_mesh_edges()))  # type: ignore[call-arg, var-annotated]
    np.frombuffer(lines, np.float64)[:] = xy[_mesh_edges()].ravel()  # type: ignore[call-overload]
    colour = QColor(mark.colour)
    colour.setAlpha(110)
    painter.setPen(QPen(colour, 0))
    painter.drawLines(lines)


def _paint_axes(painter: QPainter, face: Face, placing: QTransform) -> None:
    nose = face.landmarks[NOSE_TIP, :2]
    right_up_forward = face.pose.matrix().T[:, :2] * [[1], [-1], [-1]]
    for direction, colour in zip(right_up_forward, AXIS_COLOURS, strict=True):
        tip = nose + 0.45 * face.size_px * direction
        painter.setPen(_pen(QColor(colour), 2.5))
        painter.drawLine(placing.map(QLineF(QPointF(*map(float, nose)), QPointF(*map(float, tip)))))


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)


@cache
def _mesh_edges() -> Indices:
    triangles = fitted("head")["triangles"]
    edges = triangles[(triangles < LANDMARK_COUNT).all(axis=1)][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    return np.asarray(np.unique(np.sort(edges), axis=0))
