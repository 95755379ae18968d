"""Drawing frames and names round faces, for the window and for annotated videos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import NamedTuple

import numpy as np
from PyQt6 import sip
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QTransform

from headturn.app.gui.images import to_qimage, to_rgb
from headturn.app.gui.label_layout import place_labels
from headturn.app.gui.state.report import NEAREST, Label
from headturn.core.arrays import Image, Indices
from headturn.core.face import LANDMARK_COUNT, NOSE_TIP, Box, Face
from headturn.core.fitted import fitted
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.tracks.solidity import is_large_enough

NAMED_COLOUR, UNKNOWN_COLOUR, FLAT_COLOUR = "#3ee0bf", "#e9edf2", "#ffb84d"
NEAREST_COLOUR = "#c3b8ff"
AXIS_COLOURS = ("#ff6b6b", "#7be06b", "#5aa9ff")
_INK = "#0c1512"
_MARGIN = 0.09  # of the face's size, between the landmarks and the frame
_TEXT_PER_FACE, _SMALLEST_TEXT, _LEGIBLE_PX = 0.2, 0.65, 11  # small faces get smaller labels, within reason
_MOST_LABELS = 40  # more would hide the picture; the other faces keep their frames


class Mark(NamedTuple):
    face: Face
    text: str
    colour: str = UNKNOWN_COLOUR
    selected: bool = False


@dataclass(frozen=True)
class OverlayStyle:
    mesh: bool = False
    axes: bool = False
    text_px: int = 15


def mark_of(result: FaceResult, label: Label, *, selected: bool = False, awaits_turn: bool = False) -> Mark:
    text = label.text
    colour = {"named": NAMED_COLOUR, "unknown": UNKNOWN_COLOUR, "nearest": NEAREST_COLOUR}[label.kind]
    if result.depth:
        text += f" · {result.depth.distance_mm / 1000:.1f} m"
    if result.flat:
        text, colour = f"{text} · flat picture", FLAT_COLOUR
    elif awaits_turn:
        text += " · please turn your head" if is_large_enough(result.face) else " · please come closer"
    return Mark(result.face, text, colour, selected)


def frame_of(face: Face) -> QRectF:
    """The rectangle that is drawn round a face, in the image's pixels."""
    margin = _MARGIN * face.size_px
    return QRectF(*face.box).adjusted(-margin, -margin, margin, margin)


def annotated(result: FrameResult, labels: Sequence[Label] = (), *, nearest: bool = False) -> Image:
    """A copy of the frame with these labels drawn in; by default, with the names that it gives itself."""
    labels = labels or [_label_of(face, nearest) for face in result.faces]
    image = to_qimage(result.frame.rgb)
    look = OverlayStyle(text_px=max(12, min(image.width(), image.height()) // 30))
    marks = list(map(mark_of, result.faces, labels, strict=True))
    with QPainter(image) as painter:
        paint_marks(painter, marks, QTransform(), QRectF(image.rect()), look)
    return to_rgb(image)


def _label_of(face: FaceResult, nearest: bool) -> Label:
    if face.name:
        return Label(face.name, "named")
    return Label(NEAREST.format(face.best), "nearest") if nearest and face.best else Label()


def paint_marks(
    painter: QPainter, marks: Sequence[Mark], placing: QTransform, area: QRectF, look: OverlayStyle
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
    if marks:  # last, so that no neighbour's frame crosses a name
        _paint_labels(painter, marks, frames, area, look.text_px)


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


def _paint_labels(
    painter: QPainter, marks: Sequence[Mark], frames: Sequence[QRectF], area: QRectF, largest_px: int
) -> None:
    usual_px = median(frame.height() for frame in frames) * _TEXT_PER_FACE
    text_px = round(min(max(usual_px, _SMALLEST_TEXT * largest_px, _LEGIBLE_PX), largest_px))
    font = QFont()
    font.setPixelSize(text_px)
    font.setWeight(QFont.Weight.DemiBold)
    metrics = QFontMetricsF(font)
    padding, height, gap = 0.7 * text_px, 1.7 * text_px, 0.35 * text_px
    longest = min(24 * text_px, area.width() - 2 * padding)
    # Names choose their places first, and then the larger faces.
    order = sorted(range(len(marks)), key=lambda i: (marks[i].colour != NAMED_COLOUR, -frames[i].height()))
    texts = {
        index: metrics.elidedText(marks[index].text, Qt.TextElideMode.ElideMiddle, longest)
        for index in order[:_MOST_LABELS]
        if marks[index].text
    }
    sizes_wh = {i: (metrics.horizontalAdvance(text) + 2 * padding, height) for i, text in texts.items()}
    boxes = place_labels([_box(frame) for frame in frames], sizes_wh, _box(area), gap)
    labels = {index: QRectF(*box) for index, box in boxes.items()}
    for index, label in labels.items():
        on_label = _nearest_point(label.adjusted(height / 2, 0, -height / 2, 0), frames[index].center())
        if len(marks) > 1:  # says whose it is, where it sits between two faces or away from its own
            painter.setPen(_pen(QColor(marks[index].colour), text_px / 8))
            painter.drawLine(on_label, _nearest_point(frames[index], on_label))
    painter.setFont(font)
    for index, label in labels.items():
        colour = QColor(marks[index].colour)
        is_hollow = marks[index].colour == NEAREST_COLOUR  # so that it never passes for a name
        painter.setPen(colour if is_hollow else QColor(0, 0, 0, 50))
        painter.setBrush(QColor(_INK) if is_hollow else colour)
        painter.drawRoundedRect(label, height / 2, height / 2)
        painter.setPen(colour if is_hollow else QColor(_INK))
        painter.drawText(label, Qt.AlignmentFlag.AlignCenter, texts[index])


def _box(rectangle: QRectF) -> Box:
    return Box(rectangle.x(), rectangle.y(), rectangle.width(), rectangle.height())


def _nearest_point(within: QRectF, to: QPointF) -> QPointF:
    return QPointF(
        min(max(to.x(), within.left()), within.right()), min(max(to.y(), within.top()), within.bottom())
    )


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
