"""The faces in each frame of a video: those of the last frame, followed, and those that a search adds."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from itertools import count, cycle

from headturn.core.arrays import Image
from headturn.parallel import ordered_map
from headturn.pipeline.faces.finder import RETRIED_FROM_PX, FaceFinder, overlaps_any
from headturn.pipeline.faces.quality import LIKELY_FACE, is_plain
from headturn.pipeline.tracks.effort import FAST_EFFORT, VideoEffort
from headturn.pipeline.tracks.scheduler import DetectionScheduler
from headturn.pipeline.tracks.tracklets import LONGEST_CARRY_S, Tracklet

MERGED_OVERLAP = 0.7  # faces that pass one another share less; more is two tracklets on one face
REPLACING_LEAD = 0.1  # in confidence; less is noise, and not worth a break in the following
# While no plain face has been seen for a while, the camera may be on its side, and one other way is tried.
WAY_UP_DOUBT_S, WAY_UP_PERIOD_S = 5.0, 0.3


class Follower:
    """For frames of one size."""

    def __init__(self, finder: FaceFinder, rgb: Image, ids: count[int], effort: VideoEffort) -> None:
        self.shape = rgb.shape
        self._finder, self._ids, self._effort = finder, ids, effort
        self._scheduler = DetectionScheduler(finder.tiles(rgb, max(rgb.shape) / effort.shrink), effort)
        self._tracklets: list[Tracklet] = []
        self._quarter_turns, self._other_ways = 0, cycle((1, 3, 2))
        self._doubted_from_s = -math.inf

    def step(
        self, rgb: Image, time_s: float, *, is_pressed: bool
    ) -> tuple[list[Tracklet], bool, dict[str, float]]:
        """The next frame's faces, whether it begins another shot, and the seconds that each stage took.

        is_pressed: there are more faces than time, so they rest as they would with `--fast`.
        """
        started_s = time.perf_counter()
        is_cut = self._scheduler.advance(rgb, time_s)
        self._follow(rgb, time_s, effort=FAST_EFFORT if is_pressed else self._effort, is_cut=is_cut)
        followed_s = time.perf_counter()
        self._search(rgb, time_s)
        if self._turn_over(rgb, time_s):
            self._tracklets = []
            self._scheduler.search_everywhere()
            self._search(rgb, time_s)
        seconds = {"detect": time.perf_counter() - followed_s, "track": followed_s - started_s}
        return self._tracklets, is_cut, seconds

    def _follow(self, rgb: Image, time_s: float, *, effort: VideoEffort, is_cut: bool) -> None:
        def follow(before: Tracklet) -> Tracklet | None:
            after = before.at_rest(rgb, time_s, effort) or before.followed(self._finder.measurer, rgb, time_s)
            return None if is_cut and not (after and after.steady and not after.carried) else after

        proven = {tracklet.id for tracklet in self._tracklets if tracklet.measured_s > -math.inf}
        kept = _unmerged(filter(None, ordered_map(follow, self._tracklets)), proven)
        found_again = {tracklet.id for tracklet in kept if tracklet.steady or tracklet.measured_s == time_s}
        for before in self._tracklets:
            if (
                before.id not in found_again
                and time_s - before.measured_s < LONGEST_CARRY_S
                and before.face.size_px >= RETRIED_FROM_PX
            ):
                self._scheduler.search_near(before.face.region)
        self._tracklets = sorted(kept, key=lambda tracklet: tracklet.id)

    def _search(self, rgb: Image, time_s: float) -> None:
        """A face that is found takes the place of a doubtful tracklet, under the same id."""
        known = [tracklet.face for tracklet in self._tracklets if tracklet.face.confidence >= LIKELY_FACE]
        tiles = self._scheduler.due([face.region for face in known])
        tiles += [tile.turned(self._quarter_turns) for tile in tiles if self._quarter_turns]
        for face in self._finder.search(rgb, tiles, known) if tiles else ():
            there = next((t for t in self._tracklets if overlaps_any(face.box, [t.face])), None)
            if there is None or face.confidence > there.face.confidence + REPLACING_LEAD:
                found = Tracklet.found(there.id if there else next(self._ids), rgb, face, time_s)
                if there:
                    found = replace(found, measured_s=max(found.measured_s, there.measured_s))
                elif face.confidence >= LIKELY_FACE:
                    self._scheduler.expect_more()
                self._tracklets = [*(t for t in self._tracklets if t is not there), found]

    def _turn_over(self, rgb: Image, time_s: float) -> bool:
        faces = [tracklet.face for tracklet in self._tracklets if not tracklet.carried]
        if any(map(is_plain, faces)):
            self._doubted_from_s = time_s + WAY_UP_DOUBT_S
        if time_s < self._doubted_from_s:
            return False
        tried = (1, 3, 2) if self._doubted_from_s == -math.inf else (next(self._other_ways),)
        self._doubted_from_s = time_s + WAY_UP_PERIOD_S
        other = self._finder.other_way_up(rgb, faces, set(tried) - {self._quarter_turns})
        self._quarter_turns = other or self._quarter_turns
        return other is not None


def _unmerged(tracklets: Iterable[Tracklet], proven: set[int]) -> list[Tracklet]:
    """One for each face. Only what has been a likely face before may oust one that is looking away."""
    kept: list[Tracklet] = []
    for tracklet in sorted(
        tracklets, key=lambda t: (t.id not in proven, t.carried, not t.steady, -t.face.confidence)
    ):
        if not overlaps_any(tracklet.face.box, [other.face for other in kept], MERGED_OVERLAP):
            kept.append(tracklet)
    return kept
