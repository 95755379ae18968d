"""Finding faces: a detector proposes regions, and each is measured and rated."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import cv2
import numpy as np

from headturn.core.arrays import Image
from headturn.core.face import SAME_FACE_OVERLAP, Box, Face
from headturn.core.face_network import FaceNetwork
from headturn.core.warp import Square
from headturn.models.detectors import Detection, Detector
from headturn.models.landmarks import Landmarker
from headturn.parallel import ordered_map
from headturn.pipeline.faces.measuring import FaceMeasurer
from headturn.pipeline.faces.quality import (
    CERTAIN_FACE,
    FAINT_FACE,
    LIKELY_FACE,
    SURE_FACE,
    in_company,
    is_plain,
    rated,
    uprightness,
)
from headturn.pipeline.faces.tiles import (
    QUARTER_TURN,
    Tile,
    portrait_tiles,
    sideways_tiles,
    tiles_of,
)

SMALLEST_FACE_PX = 14
MOST_FACES = 1000
SURE_DETECTION = 0.7  # a weaker one gets the detector's cheap second look before the landmarks
LEAST_DETECTION = 0.4
RETRIED_FROM_PX = 40  # another start seldom helps a smaller face, and a crowd has hundreds
OTHER_WAYS_LONGEST_PX = 480  # enough to tell which way up a picture is, at a few tiles a try
OTHER_WAY_LEAD = 5.0  # in `uprightness`: profiles and blurred faces look much the same any way up
RIVAL_SHARE = 0.85  # of the surest detection's confidence, for one that lies another way to be tried
SAME_WAY = 0.7  # the cosine of 45 degrees
TWO_LOOKS_FROM_DEG = 25  # the landmarks of a turned face are less sure
_BRIGHTER = (255 * np.linspace(0, 1, 256) ** 0.55).astype(np.uint8)


class FaceFinder:
    """examiners: SFace, if it is there. Without it, faces are rated by the other two networks alone."""

    def __init__(
        self, landmarker: Landmarker, detector: Detector, examiners: Sequence[FaceNetwork] = ()
    ) -> None:
        self.measurer = FaceMeasurer(landmarker, detector)
        self.detector, self.examiners = detector, examiners

    def find(self, rgb: Image, longest_px: float = math.inf) -> list[Face]:
        """Every face in a photo, from left to right, whichever way up it is.

        longest_px: search it as if it were no larger, which is quicker and misses the smallest faces.
        """
        tiles, closer = self.tiles(rgb, longest_px), portrait_tiles(self.detector, *rgb.shape[:2])
        faces = self.search(rgb, tiles + sideways_tiles(self.detector, len(rgb), rgb.shape[1], longest_px))
        if not any(map(is_plain, faces)):
            if quarter_turns := self.other_way_up(rgb, faces):
                faces = self.search(rgb, [tile.turned(quarter_turns) for tile in tiles])
            elif len(faces) < 2:  # most likely a portrait of a difficult face
                faces += self.search(rgb, closer)
        likely = self._likely(rgb, faces) or self._last_chance(rgb, [*tiles[:2], *closer])
        return sorted(likely, key=lambda face: face.box.centre)

    def at(self, rgb: Image, region: Square) -> Face:
        """Whatever is in a known region, with every step that improves its landmarks and its rating."""
        return self.assess(rgb, self.measurer.look_twice(rgb, self.measurer.measure(rgb, region)))

    def assess(self, rgb: Image, face: Face) -> Face:
        """Rated again in the light of SFace's embedding."""
        return rated(face.embedded(rgb, self.examiners))

    def settle(self, rgb: Image, face: Face) -> Face:
        """`assess`, unless there is no doubt that it is a face."""
        return face if face.confidence >= CERTAIN_FACE else self.assess(rgb, face)

    def tiles(self, rgb: Image, longest_px: float = math.inf) -> list[Tile]:
        return tiles_of(self.detector, rgb.shape[0], rgb.shape[1], longest_px)

    def search(self, rgb: Image, tiles: Sequence[Tile]) -> list[Face]:
        """What may be faces in these tiles."""
        return self.confirm(rgb, self.detect(rgb, tiles))

    def detect(self, rgb: Image, tiles: Sequence[Tile]) -> list[Detection]:
        return [*found for found in ordered_map(lambda tile: tile.detect(self.detector, rgb), tiles)]

    def confirm(
        self,
        rgb: Image,
        detections: Iterable[Detection],
        known: Sequence[Face] = (),
        refused: Sequence[Face] = (),
    ) -> list[Face]:
        """Those that may be faces, and are not `known` already.

        refused: what was no face. It may yet be one that lies another way up.
        """
        groups: list[list[Detection]] = []  # the detections of each face, surest first
        for found in sorted(detections, key=lambda found: -found.confidence):
            same_way = [face for face in refused if math.cos(face.region.angle - found.angle) > SAME_WAY]
            if found.confidence < LEAST_DETECTION or overlaps_any(found.box, [*known, *same_way]):
                continue
            if group := next((group for group in groups if overlaps_any(found.box, group[:1])), None):
                group.append(found)
            elif len(groups) < MOST_FACES:
                groups.append([found])
        measured = filter(None, ordered_map(lambda group: self._best_of(rgb, group), groups))
        return _distinct((face for face in measured if not overlaps_any(face.box, known)), uprightness)

    def other_way_up(self, rgb: Image, faces: Sequence[Face], tried: Iterable[int] = (1, 3, 2)) -> int | None:
        """The quarter turns at which the picture shows a much better face than `faces`, if any."""
        tiles = self.tiles(rgb, OTHER_WAYS_LONGEST_PX)
        best, least = None, max(map(uprightness, faces), default=0) + OTHER_WAY_LEAD
        for quarter_turns in tried:
            for face in self.search(rgb, [tile.turned(quarter_turns) for tile in tiles]):
                if uprightness(face) > least:
                    best, least = quarter_turns, uprightness(face)
        return best

    def _likely(self, rgb: Image, faces: list[Face]) -> list[Face]:
        finished = list(ordered_map(partial(self._finish, rgb), faces))
        company = len(_distinct((face for face in finished if face.confidence >= SURE_FACE), uprightness))
        likely = (face for face in finished if in_company(face.confidence, company) >= LIKELY_FACE)
        return _distinct(likely, lambda face: face.confidence * face.quality)

    def _last_chance(self, rgb: Image, tiles: list[Tile]) -> list[Face]:
        """The networks miss other faces in the mirror image, and in a brighter one."""
        mirrored = np.asarray(cv2.flip(rgb, 1), np.uint8)
        if faces := self._likely(mirrored, self.search(mirrored, tiles)):
            return [face.mirrored(rgb.shape[1]) for face in faces]
        brighter = np.asarray(cv2.LUT(rgb, _BRIGHTER), np.uint8)
        return self._likely(brighter, self.search(brighter, tiles))

    def _finish(self, rgb: Image, face: Face) -> Face:
        if face.size_px < RETRIED_FROM_PX or (is_plain(face) and face.pose.turn_deg < TWO_LOOKS_FROM_DEG):
            return self.settle(rgb, face)
        both = self.settle(rgb, self.measurer.look_twice(rgb, face))
        if both.quality > LIKELY_FACE:
            return both
        return max(self.assess(rgb, both), self.assess(rgb, face), key=lambda each: each.quality)

    def _best_of(self, rgb: Image, group: list[Detection]) -> Face | None:
        first, best = group[0], None
        if first.confidence < SURE_DETECTION and not self.measurer.inspect(rgb, first.region):
            return None
        # A profile's roll is hard to tell from five points, so a level start is tried too.
        level = first._replace(angle=round(first.angle / QUARTER_TURN) * QUARTER_TURN)
        rivals = (found for found in group if found.confidence > RIVAL_SHARE * first.confidence)
        other_way = [found for found in rivals if math.cos(found.angle - first.angle) < SAME_WAY][:1]
        for proposal in [first, *(other_way or group[1:2]), level]:
            face = self.measurer.measure(rgb, proposal.region, proposal)
            if may_be_face(face, rgb) and (best is None or uprightness(face) > uprightness(best)):
                best = face
            is_sure = best and (is_plain(best) if other_way else best.confidence > SURE_FACE)
            if is_sure or first.box.height < RETRIED_FROM_PX:
                break
        return best


def _distinct(faces: Iterable[Face], merit: Callable[[Face], float]) -> list[Face]:
    """The best of those that are on one face."""
    kept: list[Face] = []
    for face in sorted(faces, key=merit, reverse=True):
        if not overlaps_any(face.box, kept):
            kept.append(face)
    return kept


def may_be_face(face: Face, rgb: Image, least_confidence: float = FAINT_FACE) -> bool:
    height, width = rgb.shape[:2]
    in_view = Box(0, 0, width, height).contains(*face.box.centre)
    return in_view and face.confidence >= least_confidence and face.size_px >= SMALLEST_FACE_PX


def overlaps_any(box: Box, others: Iterable[Face | Detection], share: float = SAME_FACE_OVERLAP) -> bool:
    return any(box.overlap(other.box) > share for other in others)
