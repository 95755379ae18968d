"""The faces in each frame of a video: those of the last frame, followed, and those that a search adds."""

import math
from collections.abc import Iterable, Iterator
from functools import partial

from headturn.core.arrays import Image
from headturn.core.face import Face
from headturn.parallel import ordered_map
from headturn.pipeline.faces.finder import RETRIED_FROM_PX, FaceFinder, overlaps_any
from headturn.pipeline.faces.quality import LIKELY_FACE, POSSIBLE_FACE, in_company, is_plain
from headturn.pipeline.faces.tiles import Tile, sideways_tiles
from headturn.pipeline.tracks.scheduler import BUSY_FOR_S, SEARCH_PERIODS_S, Effort, Scheduler
from headturn.pipeline.tracks.tracklets import SIMILAR_CORRELATION, SMALLEST_NAMED_PX, Tracklet, patch_at

MERGED_OVERLAP = 0.7  # faces that pass one another share less; more is two tracklets on one face


class Follower:
    """For frames of one size."""

    def __init__(self, finder: FaceFinder, rgb: Image, ids: Iterator[int], effort: Effort) -> None:
        self.shape, self._finder, self._ids = rgb.shape, finder, ids
        tiles = finder.tiles(rgb, max(rgb.shape) / effort.search_shrink)
        self.scheduler = Scheduler(tiles + sideways_tiles(finder.detector, *rgb.shape[:2]), effort)
        self.tracklets: list[Tracklet] = []
        self.refused: list[Tracklet] = []  # what was no face, and has not changed since
        self._quarter_turns, self._upright_until_s = 0, -math.inf
        self._untried: list[int] = []  # the other ways up, since the picture last changed

    def follow(self, rgb: Image, time_s: float) -> bool:
        """Move the last frame's faces into this one. True if it begins another shot."""
        is_cut, before = self.scheduler.advance(rgb, time_s), self.tracklets
        step = partial(
            Tracklet.followed, finder=self._finder, rgb=rgb, time_s=time_s, effort=self.scheduler.effort
        )
        moved = filter(None, ordered_map(step, before))
        self.tracklets = _unmerged(t for t in moved if not is_cut or (t.steady and not t.is_carried))
        for lost in before:
            if lost.face.size_px >= RETRIED_FROM_PX and all(t.id != lost.id for t in self.tracklets):
                self.scheduler.search_again(lost.face.region)
        return is_cut

    def search(self, rgb: Image, time_s: float) -> None:
        """Add newcomers, and mark those that are due for a probe."""
        known = [face.region for face in self._known()]
        if tiles := self.scheduler.due(known):
            self._search(rgb, time_s, tiles)
            self._untried = self._untried or [2, 3, 1]
        if self._untried and self._turn_over(rgb, time_s):
            self.tracklets = []
            self.scheduler.search_again()
            self._search(rgb, time_s, self.scheduler.due([]))
        self.tracklets = [tracklet.scheduled(self.scheduler.effort) for tracklet in self.tracklets]

    def _search(self, rgb: Image, time_s: float, tiles: list[Tile]) -> None:
        self.refused = [
            each
            for each in self.refused
            if time_s - each.time_s < SEARCH_PERIODS_S[1]
            and each.face.confidence < POSSIBLE_FACE
            and (
                each.face.size_px < SMALLEST_NAMED_PX
                or patch_at(rgb, each.face.region) @ each.patch > SIMILAR_CORRELATION
            )
        ]
        known = self._known()
        tiles += [tile.turned(self._quarter_turns) for tile in tiles if self._quarter_turns]
        detections = self._finder.detect(rgb, tiles)
        found = self._finder.confirm(rgb, detections, known, [each.face for each in self.refused])
        for face in ordered_map(partial(self._finder.settle, rgb), found):
            self._take(rgb, time_s, face, in_company(face.confidence, len(known)))

    def _known(self) -> list[Face]:
        """The faces that a search could not place better."""
        faces = (tracklet.face for tracklet in self.tracklets)
        return [face for face in faces if face.confidence >= LIKELY_FACE or face.size_px < RETRIED_FROM_PX]

    def _take(self, rgb: Image, time_s: float, face: Face, confidence: float) -> None:
        """A likely face takes the place of a doubtful tracklet, under the same id."""
        there = next((t for t in self.tracklets if overlaps_any(face.box, [t.face])), None)
        found = Tracklet.found(there.id if there else next(self._ids), rgb, face, time_s, confidence)
        if confidence < LIKELY_FACE:
            self.refused.append(found)
        elif there is None:
            self.tracklets = [*self.tracklets, found]
            self.scheduler.expect_more()
        else:
            self.tracklets = [there.found_again(found) if t is there else t for t in self.tracklets]

    def _turn_over(self, rgb: Image, time_s: float) -> bool:
        """While no plain face has been seen for a while, the camera may be on its side or upside down."""
        faces = [tracklet.face for tracklet in self.tracklets if not tracklet.is_carried]
        if any(map(is_plain, faces)):
            self._upright_until_s = time_s + 2 * BUSY_FOR_S
        if time_s < self._upright_until_s:
            return False
        tried = self._untried if self._upright_until_s == -math.inf else [self._untried.pop()]
        self._upright_until_s = time_s + SEARCH_PERIODS_S[1] / 3
        other = self._finder.other_way_up(rgb, faces, set(tried) - {self._quarter_turns})
        self._quarter_turns = other or self._quarter_turns
        return other is not None


def _unmerged(tracklets: Iterable[Tracklet]) -> list[Tracklet]:
    """One for each face, oldest first. Only a confirmed one may oust one that is looking away."""
    kept: list[Tracklet] = []
    for each in sorted(tracklets, key=lambda t: (not t.is_confirmed, t.is_carried, not t.steady, -t.belief)):
        if not overlaps_any(each.face.box, [other.face for other in kept], MERGED_OVERLAP):
            kept.append(each)
    return sorted(kept, key=lambda tracklet: tracklet.id)
