"""What each frame is worth: where to search, whose landmarks to find, and which networks describe whom.

It goes by the frames and their times alone, so every run makes the same choices.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

import cv2
import numpy as np

from headturn.core.arrays import Image
from headturn.core.warp import Square
from headturn.pipeline.faces.tiles import Tile


class Effort(NamedTuple):
    """The rates were chosen while watching the footage in docs/accuracy.md."""

    tiles_a_second: float = 10  # a tile takes about two milliseconds
    search_shrink: float = 1.5  # of the picture; a face gets many tries, unlike one in a photo
    rest_correlation: float = 0.95  # a face whose picture stays this alike keeps its landmarks...
    rest_s: float = 0.07  # ...for this long
    probe_period_s: float = 0  # between two probes of a face that can be read and has hardly changed
    naming_period_s: float = 1.5  # between two looks by the strong networks, at a face that is not in doubt
    parallax_period_s: float = 0.2  # on average, between two checks for a picture in place of a head
    most_tiles: int | None = None  # in one frame


USUAL = Effort()
FAST = Effort(
    tiles_a_second=6,
    search_shrink=2,
    rest_correlation=0.85,
    rest_s=0.35,
    probe_period_s=0.5,
    parallax_period_s=0.4,
)
# A late frame would earn more tiles, and make the next one later still. 1080p has 28 upright ones.
PRESSED = FAST._replace(most_tiles=32)
FOLLOWING = Effort(rest_correlation=0.8, rest_s=0.5, probe_period_s=1)  # a face that is too small to name

SAMPLE_STEP_PX = 8  # a face of 20 pixels covers six samples
CHANGED_LEVELS, CHANGED_SHARE = 16, 0.003  # above a webcam's noise
# Between two frames, television's cuts correlate below 0.4, and a handheld camera's jolts above 0.55.
CUT_CORRELATION = 0.5
SEARCH_PERIODS_S = 0.16, 1.0, 10.0  # of a tile: the least; the most once it has changed; the most anyway
BUSY_GAIN, BUSY_FOR_S = 4, 2.0  # people come in groups
SIDEWAYS_SHARE = 1 / 3  # of an upright tile's searches; few heads lie down, and those stay for a while


@dataclass(eq=False)
class _Watched:
    tile: Tile
    seen: Image | None = None  # the samples when it was last searched
    searched_s: float = -math.inf
    checked_s: float = -math.inf

    @property
    def share(self) -> float:
        return SIDEWAYS_SHARE if self.tile.region.angle else 1

    def waited_s(self, now_s: float) -> float:
        return self.share * (now_s - self.checked_s)


class Scheduler:
    """For frames of one size."""

    def __init__(self, tiles: Sequence[Tile], effort: Effort) -> None:
        self.effort = effort
        self._watched = [_Watched(tile) for tile in tiles]
        self._least_rate = sum(watched.share for watched in self._watched) / SEARCH_PERIODS_S[1]
        self._samples = np.zeros((0, 0), np.uint8)
        self._time_s = self._credit = 0.0
        self._busy_until_s = self._hurried_s = -math.inf

    def advance(self, rgb: Image, time_s: float) -> bool:
        """Take in the next frame. True if it begins another shot."""
        before, self._samples = (
            self._samples,
            np.ascontiguousarray(rgb[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX, 1]),
        )
        is_cut = not before.size or time_s < self._time_s or _is_another_shot(before, self._samples)
        gap_s, self._time_s = time_s - self._time_s, time_s
        if is_cut:
            self.search_again()
        else:
            rate = self.effort.tiles_a_second * (BUSY_GAIN if time_s < self._busy_until_s else 1)
            self._credit = min(self._credit, 1) + max(rate, self._least_rate) * gap_s
        return is_cut

    def expect_more(self) -> None:
        """A search has just found someone new. After a cut or a loss, that says nothing of more to come."""
        if self._time_s > self._hurried_s:
            self._busy_until_s = self._time_s + BUSY_FOR_S

    def search_again(self, near: Square | None = None) -> None:
        """At once: where a face was lost, or else for upright faces everywhere."""
        self._hurried_s = self._time_s
        for watched in self._watched:
            if watched.tile.suits(near) if near else watched.share == 1 or watched.seen is None:
                watched.searched_s = watched.checked_s = -math.inf
                self._credit += 1

    def due(self, followed: Sequence[Square]) -> list[Tile]:
        """The tiles that have waited longest, of those that have changed outside the `followed` faces."""
        tiles, now_s = [], self._time_s
        for watched in sorted(self._affordable(), key=lambda watched: -watched.waited_s(now_s)):
            if self._credit < 1 or watched.waited_s(now_s) < SEARCH_PERIODS_S[0]:
                break
            watched.checked_s = now_s
            if now_s - watched.searched_s > SEARCH_PERIODS_S[2] or self._has_changed(watched, followed):
                watched.seen, watched.searched_s = self._samples, now_s
                self._credit -= 1
                tiles.append(watched.tile)
        return tiles

    def _affordable(self) -> list[_Watched]:
        """Wide tiles come round more often, since they find the faces that are large enough to name."""
        if self.effort.most_tiles is None:
            return self._watched
        return nlargest(
            self.effort.most_tiles,
            self._watched,
            key=lambda watched: watched.waited_s(self._time_s) * watched.tile.region.side,
        )

    def _has_changed(self, watched: _Watched, followed: Sequence[Square]) -> bool:
        assert watched.seen is not None
        changed = cv2.absdiff(watched.seen, self._samples) > CHANGED_LEVELS
        for region in followed:
            changed[_samples_in(region)] = False
        own = changed[_samples_in(watched.tile.region)]
        return bool(np.count_nonzero(own) > CHANGED_SHARE * own.size)


def _is_another_shot(before: Image, now: Image) -> bool:
    has_changed = cv2.norm(before, now, cv2.NORM_L1) > 0.75 * CHANGED_LEVELS * before.size
    return has_changed and cv2.matchTemplate(before, now, cv2.TM_CCOEFF_NORMED).item() < CUT_CORRELATION


def _samples_in(region: Square) -> tuple[slice, ...]:
    return tuple(
        slice(*(max(round((centre + way * region.side / 2) / SAMPLE_STEP_PX), 0) for way in (-1, 1)))
        for centre in (region.y, region.x)
    )
