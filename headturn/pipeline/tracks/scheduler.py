"""When to search which part of the picture: only where something may have appeared, at a steady cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from headturn.core.arrays import Image
from headturn.core.warp import Square
from headturn.pipeline.faces.tiles import Tile
from headturn.pipeline.tracks.effort import VideoEffort

SAMPLE_STEP_PX = 8  # a face of 20 pixels covers six samples
CHANGED_LEVELS = 16  # above a webcam's noise
LEAST_CHANGED_SAMPLES, LEAST_CHANGED_SHARE = 3, 0.003
# From one frame to the next. Television's cuts correlate below 0.4, and a handheld camera's jolts above 0.55.
CUT_LEVELS, CUT_CORRELATION = 12, 0.5
STILL_PERIODS = 4  # a tile in which nothing changes waits this many of the longest periods
BUSY_FOR_S = 2.0  # people come in groups


@dataclass(eq=False)
class _Watched:
    tile: Tile
    samples: tuple[slice, slice]
    seen: Image | None = None  # the samples when it was last searched
    searched_s: float = -np.inf
    checked_s: float = -np.inf


class DetectionScheduler:
    """It goes by the frames and their times alone, so every run searches the same tiles."""

    def __init__(self, tiles: Sequence[Tile], effort: VideoEffort) -> None:
        self._watched = [_Watched(tile, _samples_in(tile.region)) for tile in tiles]
        self._effort = effort
        self._samples: Image | None = None
        self._time_s = self._credit = 0.0
        self._busy_until_s = -np.inf

    def advance(self, rgb: Image, time_s: float) -> bool:
        """Take in the next frame. True if it begins another shot."""
        size_wh = [-(-side // SAMPLE_STEP_PX) for side in rgb.shape[1::-1]]
        green = cv2.extractChannel(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_NEAREST), 1)
        before, self._samples = self._samples, np.asarray(green, np.uint8)
        is_cut = before is None or time_s < self._time_s or _is_another_shot(before, self._samples)
        self._credit = min(self._credit, 1) + self._tiles_a_second() * max(time_s - self._time_s, 0)
        self._time_s = time_s
        if is_cut or not self._effort.longest_period_s:
            self.search_everywhere()
        return is_cut

    def expect_more(self) -> None:
        """A search has just found someone new."""
        self._busy_until_s = self._time_s + BUSY_FOR_S

    def search_everywhere(self) -> None:
        self._credit = len(self._watched)
        for watched in self._watched:
            watched.searched_s = watched.checked_s = -np.inf

    def search_near(self, region: Square) -> None:
        """At once, since a face was lost there."""
        for watched in self._watched:
            x, y, side, _ = watched.tile.region
            if (
                region.side < 2 * side < 30 * region.side
                and max(abs(x - region.x), abs(y - region.y)) < side / 2
            ):
                watched.searched_s = watched.checked_s = -np.inf
                self._credit += 1

    def due(self, followed: Sequence[Square]) -> list[Tile]:
        """The tiles that have waited longest, of those that have changed outside the `followed` faces."""
        assert self._samples is not None
        tiles, now_s = [], self._time_s
        for watched in sorted(self._watched, key=lambda watched: watched.checked_s):
            if self._credit < 1 or now_s - watched.checked_s < self._effort.shortest_period_s:
                break
            watched.checked_s = now_s
            is_overdue = now_s - watched.searched_s > STILL_PERIODS * self._effort.longest_period_s
            if is_overdue or self._has_changed(watched, followed):
                watched.seen, watched.searched_s = self._samples, now_s
                self._credit -= 1
                tiles.append(watched.tile)
        return tiles

    def _tiles_a_second(self) -> float:
        effort, is_busy = self._effort, self._time_s < self._busy_until_s
        wanted = effort.busy_tiles_a_second if is_busy else effort.quiet_tiles_a_second
        return max(wanted, len(self._watched) / (effort.longest_period_s or 1))

    def _has_changed(self, watched: _Watched, followed: Sequence[Square]) -> bool:
        assert self._samples is not None
        assert watched.seen is not None
        changed = cv2.absdiff(watched.seen, self._samples) > CHANGED_LEVELS
        for region in followed:
            changed[_samples_in(region)] = False
        own = changed[watched.samples]
        return bool(np.count_nonzero(own) >= max(LEAST_CHANGED_SAMPLES, LEAST_CHANGED_SHARE * own.size))


def _is_another_shot(before: Image, now: Image) -> bool:
    has_changed = cv2.norm(before, now, cv2.NORM_L1) > CUT_LEVELS * before.size
    return has_changed and cv2.matchTemplate(before, now, cv2.TM_CCOEFF_NORMED).item() < CUT_CORRELATION


def _samples_in(region: Square) -> tuple[slice, slice]:
    rows, columns = (
        slice(*(max(round((centre + way * region.side / 2) / SAMPLE_STEP_PX), 0) for way in (-1, 1)))
        for centre in (region.y, region.x)
    )
    return rows, columns
