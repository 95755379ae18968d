"""The drawn parts of "Why this name": the pictures that were compared, and the nearest people."""

import math
from collections.abc import Sequence

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from headturn.app.gui.images import draw_rounded, to_qimage
from headturn.app.gui.state.thumbnails import close_up
from headturn.app.gui.theme import TEAL, colours
from headturn.core.dictionary import SHORTLIST, Candidate
from headturn.pipeline.explanation import Explanation

GAP_PX, CAPTION_PX, ROW_PX = 8, 20, 19
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def _small_font() -> QFont:
    font = QFont()
    font.setPixelSize(11)
    return font


class Comparison(QWidget):
    """The probe, then the best match's synthesised views as they lie on the lattice, then their photo."""

    def __init__(self, width_px: int) -> None:
        super().__init__()
        self.explanation: Explanation | None = None
        self.setAccessibleName("The face beside the best match's synthesised views")
        self.setFixedHeight((width_px - 2 * GAP_PX) // 3 + CAPTION_PX)

    def display(self, explanation: Explanation | None) -> None:
        self.explanation = explanation
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        shown, theme = self.explanation, colours()
        if shown is None:
            return
        side = (self.width() - 2 * GAP_PX) / 3
        squares = [QRectF(place * (side + GAP_PX), 0, side, side) for place in range(3)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(_small_font())
            for square, caption in zip(squares, ("This face", "Their views", "Their photo"), strict=True):
                painter.setPen(QColor(theme.muted))
                below = QRectF(square.x(), square.bottom(), square.width(), CAPTION_PX)
                painter.drawText(below, Qt.AlignmentFlag.AlignCenter, caption)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.raised))
                painter.drawRoundedRect(square, 8, 8)
            draw_rounded(painter, squares[0], to_qimage(shown.probe_rgb), 8)
            if shown.photo_rgb is not None:
                _paint_views(painter, squares[1], shown)
                draw_rounded(painter, squares[2], to_qimage(close_up(shown.photo_rgb)), 8)


def _paint_views(painter: QPainter, square: QRectF, shown: Explanation) -> None:
    yaws = sorted({yaw for yaw, _ in shown.views}, reverse=True)  # positive yaw faces the left
    pitches = sorted({pitch for _, pitch in shown.views})
    step = square.width() / max(len(yaws), len(pitches))
    left, top = square.center().x() - step * len(yaws) / 2, square.center().y() - step * len(pitches) / 2
    for (yaw, pitch), view in shown.views.items():
        cell = QRectF(left + step * yaws.index(yaw), top + step * pitches.index(pitch), step, step)
        draw_rounded(painter, cell.adjusted(0.5, 0.5, -0.5, -0.5), to_qimage(view), 4)


class Residuals(QWidget):
    """A bar for each of the nearest people. The shortest wins."""

    def __init__(self) -> None:
        super().__init__()
        self.candidates: Sequence[Candidate] = ()
        self._is_named = False
        self.setAccessibleName("Residuals of the nearest people")

    def display(self, candidates: Sequence[Candidate], *, is_named: bool) -> None:
        self.candidates, self._is_named = candidates[:SHORTLIST], is_named
        self.setFixedHeight(len(self.candidates) * ROW_PX)
        self.setAccessibleDescription(", ".join(f"{c.name} {c.residual:.3g}" for c in self.candidates))
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        theme, names_px, numbers_px = colours(), 0.36 * self.width(), 46
        longest = max((c.residual for c in self.candidates if math.isfinite(c.residual)), default=0) or 1
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, (_person, name, _photo, residual, _similarity) in enumerate(self.candidates):
                line = QRectF(0, place * ROW_PX, self.width(), ROW_PX)
                painter.setPen(QColor(theme.muted if place else theme.text))
                painter.setFont(self.font())
                painter.drawText(
                    line,
                    _LEFT,
                    self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(names_px) - GAP_PX),
                )
                painter.setFont(_small_font())
                painter.drawText(line, _RIGHT, _as_text(residual))
                length = (self.width() - names_px - numbers_px) * min(residual / longest, 1)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(TEAL if self._is_named and not place else theme.border))
                painter.drawRoundedRect(QRectF(names_px, line.center().y() - 3, max(length, 6), 6), 3, 3)


def _as_text(residual: float) -> str:
    if not math.isfinite(residual):
        return "no fit"
    return f"{residual:.3g}" if residual < 1000 else "> 999"
