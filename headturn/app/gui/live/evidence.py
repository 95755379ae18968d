"""The drawn parts of "Why this name": the pictures that were compared, and the nearest people."""

import math
from collections.abc import Sequence

from PyQt6.QtCore import QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent
from PyQt6.QtWidgets import QWidget

from headturn.app.gui.images import draw_picture
from headturn.app.gui.state.thumbnails import close_up
from headturn.app.gui.theme import TEAL, colours, small_font
from headturn.app.gui.widgets import elided
from headturn.core.arrays import Image
from headturn.core.dictionary import SHORTLIST, Candidate
from headturn.core.lattice import Turn
from headturn.pipeline.explanation import Explanation

GAP_PX, CAPTION_PX, ROW_PX = 8, 20, 19
LARGEST_RESIDUAL = 999
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Comparison(QWidget):
    """The probe, and beside it whom it was taken for: their synthesised views, and their photo."""

    def __init__(self, width_px: int) -> None:
        super().__init__()
        self.explanation: Explanation | None = None
        self.pictures: list[tuple[str, Image | dict[Turn, Image] | None]] = []  # with their captions
        self.setAccessibleName("The face beside what it was compared with")
        self.setFixedHeight((width_px - 2 * GAP_PX) // 3 + CAPTION_PX)

    def display(
        self,
        shown: Explanation | None,
        rivals: Sequence[tuple[str, Image | None]] = (),
        *,
        is_named: bool = False,
        is_advanced: bool = False,
    ) -> None:
        """Beside an unknown face, only a researcher is shown the nearest person."""
        self.explanation = shown
        self.pictures = [("This face", shown.probe_rgb if shown else None), *rivals]
        if shown and shown.photo_rgb is not None and not rivals and (is_named or is_advanced):
            whose = "Their" if is_named else "Nearest's"
            self.pictures += [(f"{whose} views", shown.views), (f"{whose} photo", close_up(shown.photo_rgb))]
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        side = min((self.width() - 2 * GAP_PX) / 3, self.height() - CAPTION_PX)
        with QPainter(self) as painter:
            painter.setFont(small_font())
            painter.setPen(QColor(colours().muted))
            for place, (caption, picture) in enumerate(self.pictures):
                square = QRectF(place * (side + GAP_PX), 0, side, side)
                caption = painter.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideRight, int(side))
                painter.drawText(
                    QRectF(square.x(), side, side, CAPTION_PX), Qt.AlignmentFlag.AlignCenter, caption
                )
                draw_picture(painter, square, None if isinstance(picture, dict) else picture, 8)
                if isinstance(picture, dict):
                    _paint_views(painter, square, picture)


def _paint_views(painter: QPainter, square: QRectF, views: dict[Turn, Image]) -> None:
    yaws = sorted({yaw for yaw, _ in views}, reverse=True)  # positive yaw faces the left
    pitches = sorted({pitch for _, pitch in views})
    step = square.width() / max(len(yaws), len(pitches))
    left, top = square.center().x() - step * len(yaws) / 2, square.center().y() - step * len(pitches) / 2
    for (yaw, pitch), view in views.items():
        cell = QRectF(left + step * yaws.index(yaw), top + step * pitches.index(pitch), step, step)
        draw_picture(painter, cell.adjusted(0.5, 0.5, -0.5, -0.5), view, 4)


class Ranking(QWidget):
    """A bar for each of the nearest people: their similarity, or the classifier's residual."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[tuple[str, str, float, bool]] = []  # name, figure, share of the width, is named
        self.setAccessibleName("The nearest people")

    def display(
        self, candidates: Sequence[Candidate], named_id: int | None, *, by_residual: bool = False
    ) -> None:
        candidates = candidates[:SHORTLIST]
        if by_residual:
            longest = max((c.residual for c in candidates if math.isfinite(c.residual)), default=0) or 1
            figures = [(c, residual_as_text(c.residual), c.residual / longest) for c in candidates]
        else:
            by_similarity = sorted(candidates, key=lambda c: -c.similarity)
            figures = [(c, f"{c.similarity:z.2f}", c.similarity) for c in by_similarity]
        self.bars = [(c.name, text, min(share, 1), c.person_id == named_id) for c, text, share in figures]
        self.setFixedHeight(len(self.bars) * ROW_PX)
        self.setAccessibleDescription(", ".join(f"{name} {text}" for name, text, _, _ in self.bars))
        self.update()

    def paintEvent(self, _: QPaintEvent | None) -> None:
        theme, names_px, numbers_px = colours(), 0.36 * self.width(), 46
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, (name, figure, share, is_named) in enumerate(self.bars):
                line = QRectF(0, place * ROW_PX, self.width(), ROW_PX)
                painter.setPen(QColor(theme.text if is_named else theme.muted))
                painter.setFont(self.font())
                painter.drawText(line, _LEFT, elided(self, name, int(names_px) - GAP_PX))
                painter.setFont(small_font())
                painter.drawText(line, _RIGHT, figure)
                length = (self.width() - names_px - numbers_px) * share
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(TEAL if is_named else theme.border))
                painter.drawRoundedRect(QRectF(names_px, line.center().y() - 3, max(length, 6), 6), 3, 3)


def residual_as_text(residual: float) -> str:
    if not math.isfinite(residual):
        return "no fit"
    if residual > LARGEST_RESIDUAL:
        return f"> {LARGEST_RESIDUAL}"
    return f"{residual:.{3 - len(str(int(residual)))}f}"
