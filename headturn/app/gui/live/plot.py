"""A small plot over time."""

import math
from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QFont
from PyQt6.QtWidgets import QSizePolicy, QWidget

from headturn.app.gui.theme import NEUTRAL
from headturn.app.gui.widgets import column
from headturn.core.arrays import Floats

LEAST_SPAN_S = 5.0


class Plot(QWidget):
    """colours: by column of the traces. A column called true_... is the truth, drawn thin and pale.

    always: the least that the vertical axis covers.
    """

    def __init__(
        self, name: str, colours: Mapping[str, str], y_step: float, always: tuple[float, float]
    ) -> None:
        super().__init__()
        self._y_step, self._always = y_step, always
        self._scale: tuple[float, float, float] | None = None
        self._canvas = pg.PlotWidget(self, background=None, enableMenu=False)
        self._canvas.setAccessibleName(name)
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        plot = self._canvas.getPlotItem()
        plot.hideButtons()
        plot.disableAutoRange()
        plot.layout.setContentsMargins(0, 7, 6, 0)
        font = QFont()
        font.setPixelSize(10)
        self._left, self._bottom = plot.getAxis("left"), plot.getAxis("bottom")
        for axis in (self._left, self._bottom):
            axis.setPen(QColor(125, 136, 152, 90))
            axis.setTextPen(NEUTRAL)
            axis.setStyle(tickFont=font, tickLength=0, hideOverlappingLabels=False)
        self._left.setWidth(30)
        self._bottom.setHeight(18)
        self.curves = {key: pg.PlotCurveItem(connect="finite", antialias=True) for key in colours}
        for key, curve in self.curves.items():
            colour, is_truth = QColor(colours[key]), key.startswith("true_")
            # Drawn as separate segments, which is many times faster than one wide path.
            curve.setSegmentedLineMode("on")
            curve.setPen(pg.mkPen(colour, width=1 if is_truth else 2))
            curve.setOpacity(0.55 if is_truth else 1)
            plot.addItem(curve)
        self.setLayout(column(self._canvas))
        self._canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumHeight(76)

    def draw(self, columns: Mapping[str, Floats]) -> None:
        """Time runs up to now, and the scale moves in whole steps, so that the axes hold still."""
        ago_s = columns["time_s"] - columns["time_s"].max(initial=0)
        for key, curve in self.curves.items():
            curve.setData(ago_s, columns[key])
        values = np.concatenate([columns[key] for key in self.curves])
        steps = np.append(values[np.isfinite(values)], self._always) / self._y_step
        low, high = self._y_step * math.floor(steps.min()), self._y_step * math.ceil(steps.max())
        span_s = LEAST_SPAN_S * float(np.ceil(max(-ago_s.min(initial=0) / LEAST_SPAN_S - 0.1, 1)))
        if (scale := (span_s, low, high)) != self._scale:
            self._scale = scale
            self._canvas.setRange(xRange=(-span_s, 0), yRange=(low, high), padding=0.02)
            self._left.setTicks(
                [[(tick, f"{tick:g}") for tick in {low, 0 if low < 0 else (low + high) / 2, high}]]
            )
            self._bottom.setTicks([[(-span_s / 2, f"{span_s / 2:g} s ago"), (-0.03 * span_s, "now")]])
