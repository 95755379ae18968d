"""Following faces from frame to frame by their landmarks. Who they are plays no part in it."""

import math
from dataclasses import dataclass, replace
from itertools import count

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.face import Face
from headturn.core.warp import Square, inverse, warp
from headturn.models.detectors import Detection
from headturn.pipeline.faces.finder import SMALLEST_FACE_PX, SURE_PRESENCE, FaceFinder, overlaps_any
from headturn.pipeline.tracks.scheduler import LONGEST_SEARCH_SIDE, Spotted

LOST_FOR_S = 2.0  # how long a track may go without landmarks, and still be the same track
PATCH_PX, PATCH_SLACK_PX = 24, 6
STEADY_CORRELATION = 0.9
REST_CORRELATION, LONGEST_REST_S = 0.95, 0.2
RECOGNISABLE_CORRELATION = 0.4
SETTLED_SHIFT = 0.06  # of the region's side; after a larger move, the landmarks get another pass


@dataclass(frozen=True, eq=False)
class Track:
    """One face in one frame."""

    id: int
    face: Face
    patch: Floats  # a small picture of the face, of mean 0 and length 1
    steady: bool  # it is nearly the picture that the previous frame had
    found_s: float  # when its landmarks were last found, rather than carried along
    found_patch: Floats


class Tracker:
    def __init__(self, finder: FaceFinder) -> None:
        self._finder = finder
        self._ids = count(1)
        self._tracks: list[Track] = []
        self._lost: list[Track] = []

    def alive(self) -> set[int]:
        """The tracks that are in view, or may yet come back."""
        return {track.id for track in self._tracks + self._lost}

    def step(self, rgb: Image, time_s: float, spotted: Spotted, *, may_rest: bool) -> list[Track]:
        """The faces in the next frame, oldest track first.

        With `may_rest`, a face whose picture has hardly changed keeps its landmarks.
        """
        followed: list[Track] = []
        needs_search = spotted.scene_changed
        for before in self._tracks:
            track = (may_rest and _at_rest(rgb, before, time_s)) or self._follow(rgb, before, time_s)
            if track and not overlaps_any(track.face.box, [other.face for other in followed], share=0.7):
                followed.append(track)
                needs_search |= not track.steady and track.face.presence < SURE_PRESENCE
            else:
                self._lost.append(before)
                needs_search = True
        self._tracks = followed
        self._lost = [track for track in self._lost if time_s - track.found_s < LOST_FOR_S]
        for face in self._new_faces(rgb, spotted.detections, needs_search):
            self._adopt(rgb, face, time_s)
        self._tracks.sort(key=lambda track: track.id)
        return list(self._tracks)

    def _follow(self, rgb: Image, track: Track, time_s: float) -> Track | None:
        region = track.face.region
        for _ in range(3):
            face = self._finder.settle(rgb, region, passes=1)
            shift, region = math.dist(region[:3], face.region[:3]) / region.side, face.region
            if shift < SETTLED_SHIFT or face.presence < -SURE_PRESENCE:
                break
        height, width = rgb.shape[:2]
        if (
            face.presence > 0
            and face.size_px >= SMALLEST_FACE_PX
            and 0 < region.x < width
            and 0 < region.y < height
        ):
            return _found(track.id, rgb, face, time_s, track)
        return _carried_along(rgb, track, face.presence) if time_s - track.found_s < LOST_FOR_S else None

    def _new_faces(self, rgb: Image, spotted: list[Detection], needs_search: bool) -> list[Face]:
        if needs_search or not self._tracks:
            searches = self._finder.searches(rgb, LONGEST_SEARCH_SIDE)
            spotted = spotted + [
                found for search in searches[: None if needs_search else 1] for found in search()
            ]
        sure = [track.face for track in self._tracks if track.face.presence >= SURE_PRESENCE]
        return self._finder.confirm(rgb, spotted, known=sure)

    def _adopt(self, rgb: Image, face: Face, time_s: float) -> None:
        """Give a detected face to the doubtful or lost track that was there, or else to a new one."""
        for tracks in (self._tracks, self._lost):
            for track in tracks:
                if track.face.box.overlap(face.box) > 0.3 and (
                    tracks is self._lost or track.face.presence < SURE_PRESENCE
                ):
                    if tracks is self._lost or face.presence > max(track.face.presence, 0) + 2:
                        tracks.remove(track)
                        self._tracks.append(_found(track.id, rgb, face, time_s, None))
                    return
        self._tracks.append(_found(next(self._ids), rgb, face, time_s, None))


def _found(track_id: int, rgb: Image, face: Face, time_s: float, before: Track | None) -> Track:
    patch = _as_patch(_grey_around(rgb, face.region, 0)[0])
    steady = before is not None and float(patch @ before.patch) > STEADY_CORRELATION
    return Track(track_id, face, patch, steady, time_s, patch)


def _at_rest(rgb: Image, track: Track, time_s: float) -> Track | None:
    if time_s - track.found_s > LONGEST_REST_S or track.face.presence <= 0:
        return None
    patch = _as_patch(_grey_around(rgb, track.face.region, 0)[0])
    return replace(track, patch=patch, steady=True) if patch @ track.found_patch > REST_CORRELATION else None


def _carried_along(rgb: Image, track: Track, presence: float) -> Track | None:
    """At extreme angles, or behind a hand, the landmarks fail. Move the last good ones with the picture."""
    grey, to_grey = _grey_around(rgb, track.face.region, PATCH_SLACK_PX)
    correlations = cv2.matchTemplate(grey, track.patch.reshape(PATCH_PX, PATCH_PX), cv2.TM_CCOEFF_NORMED)
    _, peak, _, (left, top) = cv2.minMaxLoc(correlations)
    patch = _as_patch(grey[top : top + PATCH_PX, left : left + PATCH_PX])
    if peak < STEADY_CORRELATION - 0.1 or patch @ track.found_patch < RECOGNISABLE_CORRELATION:
        return None
    shift_xy = inverse(to_grey)[:, :2] @ (left - PATCH_SLACK_PX, top - PATCH_SLACK_PX)
    face = Face(track.face.landmarks + np.append(shift_xy, 0), min(presence, 0))
    return replace(track, face=face, patch=patch, steady=True)


def _grey_around(rgb: Image, region: Square, slack_px: int) -> tuple[Floats, Floats]:
    size = PATCH_PX + 2 * slack_px
    to_grey = region._replace(side=0.65 * region.side * size / PATCH_PX).to_patch(size)
    return np.asarray(cv2.cvtColor(warp(rgb, to_grey, size), cv2.COLOR_RGB2GRAY), np.float32), to_grey


def _as_patch(grey: Floats) -> Floats:
    return unit(grey.ravel() - np.float32(grey.mean()))
