"""Charts as inline SVG. Their colours come from the page's style sheet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from headturn.evaluation.outcomes import BIN_DEG

WIDTH = 520
LEFT, RIGHT, TOP, BOTTOM = 54, 16, 12, 42
HEAT_ROW_HEIGHT = 26

Point = tuple[float, float]


class Axis(NamedTuple):
    label: str
    ticks: Sequence[float]  # rising; the first and the last are its ends

    def share(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return min(max((value - low) / (high - low), 0), 1)


@dataclass(frozen=True)
class Plot:
    across: Axis
    up: Axis
    height: int

    def line(self, points: Iterable[Point], style: str) -> str:
        pairs = " ".join("{:.1f},{:.1f}".format(*self._place(*point)) for point in points)
        return f'<polyline class="{style}" points="{pairs}"/>'

    def dots(self, points: Iterable[Point], style: str, radius: float) -> str:
        places = (self._place(*point) for point in points)
        return "".join(f'<circle class="{style}" cx="{x:.1f}" cy="{y:.1f}" r="{radius}"/>' for x, y in places)

    def svg(self, *marks: str) -> str:
        grid = []
        for tick in self.across.ticks:
            x, y = self._place(tick, self.up.ticks[0])
            grid.append(_text(x, y + 16, f"{tick:g}"))
        for tick in self.up.ticks:
            x, y = self._place(self.across.ticks[0], tick)
            grid.append(self.line([(self.across.ticks[0], tick), (self.across.ticks[-1], tick)], "rule"))
            grid.append(_text(x - 7, y + 4, f"{tick:g}", "end"))
        return _framed([*grid, *marks], self.across.label, self.up.label, self.height)

    def _place(self, across: float, up: float) -> Point:
        return (
            LEFT + self.across.share(across) * (WIDTH - LEFT - RIGHT),
            self.height - BOTTOM - self.up.share(up) * (self.height - TOP - BOTTOM),
        )


def heat_map(cells: Mapping[tuple[int, int], tuple[float, int]]) -> str:
    """cells: for each yaw and pitch, a share and how many probes it is of."""
    yaws, pitches = (range(min(angles), max(angles) + 1, BIN_DEG) for angles in zip(*cells, strict=True))
    width = (WIDTH - LEFT - RIGHT) / len(yaws)
    floor = TOP + HEAT_ROW_HEIGHT * len(pitches)
    marks = [_text(LEFT + (i + 0.5) * width, floor + 14, str(yaw)) for i, yaw in enumerate(yaws)]
    marks += [_text(LEFT - 7, TOP + j * HEAT_ROW_HEIGHT + 16, str(p), "end") for j, p in enumerate(pitches)]
    for (yaw, pitch), (share, probes) in cells.items():
        x, y = LEFT + yaws.index(yaw) * width, TOP + pitches.index(pitch) * HEAT_ROW_HEIGHT
        marks.append(
            f"<g><title>Yaw {yaw}, pitch {pitch}: {share:.0%} of {probes}</title>"
            f'<rect x="{x:.1f}" y="{y}" width="{width - 2:.1f}" height="{HEAT_ROW_HEIGHT - 2}" rx="3" '
            f'fill="{_heat(share)}"/>{_text(x + width / 2 - 1, y + 16, f"{100 * share:.0f}", "cell")}</g>'
        )
    return _framed(marks, "Yaw, degrees", "Pitch", floor + BOTTOM)


def _heat(share: float) -> str:
    """From orange to blue, which colour-blind eyes tell apart. The last few percent matter most."""
    badness = (1 - share) ** 0.6
    good, bad = (191, 222, 245), (244, 132, 66)
    return "#" + "".join(f"{round(g + (b - g) * badness):02x}" for g, b in zip(good, bad, strict=True))


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text class="{style}" x="{x:.1f}" y="{y:.1f}">{escape(words)}</text>'


def _framed(marks: Iterable[str], across: str, up: str, height: int) -> str:
    return (
        f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(f"{up} against {across}")}">'
        f"{''.join(marks)}{_text((WIDTH + LEFT - RIGHT) / 2, height - 6, across)}"
        f'<g transform="rotate(-90)">{_text((BOTTOM - TOP - height) / 2, 12, up)}</g></svg>'
    )
