"""Following one face from a frame to the next, by its picture alone. Who it is plays no part."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.decision import LEAST_PHOTO_QUALITY
from headturn.core.dictionary import Match
from headturn.core.face import Face
from headturn.core.rotation import Pose, mean_pose
from headturn.core.warp import Square, inverse, warp
from headturn.pipeline.faces.finder import FaceFinder, may_be_face
from headturn.pipeline.faces.quality import LIKELY_FACE, POSSIBLE_FACE, SURE_FACE, Cues, log_odds
from headturn.pipeline.tracks.scheduler import FOLLOWING, Effort

PATCH_PX, PATCH_SHARE = 24, 0.65  # of the face's region: the face without its background
# Correlations between patches. One face in two frames on end nearly always reaches the first.
STEADY_CORRELATION, SIMILAR_CORRELATION, JITTER_CORRELATION = 0.9, 0.8, 0.7
CORRELATION_S = 0.2  # frames this far apart count as separate looks
GRACE_S = 1.5  # for a face that the networks no longer see; a hand or a glance upward seldom lasts longer
CARRIED_REACH = 0.2  # of the face's region
SMALLEST_NAMED_PX = 24
MOST_UNCHECKED = 5
POSE_JITTER_DEG = 6.0  # a smaller change is partly jitter, and is blended with the last reading
_SURE = log_odds(SURE_FACE)


@dataclass(frozen=True, eq=False)
class Tracklet:
    """One face in one frame. `id` lasts while it is followed, though it may slip to another face."""

    id: int
    face: Face
    time_s: float
    patch: Floats  # a small picture of the face, of mean 0 and length 1
    belief: float  # the log-odds that it is a face, added up over its frames
    is_confirmed: bool  # that belief has been sure
    measured: tuple[float, Floats, Square]  # the time, the patch and the region when the networks last saw it
    jumped_s: float  # when it was found, or last was not steady
    probed: tuple[float, Floats] | None = None  # likewise, when it was last due for a probe
    match: Match | None = None  # of this frame's probe, if it gets one
    steady: bool = False  # it is nearly the picture that the previous frame had
    step_xy: tuple[float, float] = (0, 0)  # since the previous frame
    unchecked: int = 0  # measurements since the detector last had to look

    @classmethod
    def found(cls, tracklet_id: int, rgb: Image, face: Face, time_s: float, confidence: float) -> Tracklet:
        patch, belief = patch_at(rgb, face.region), log_odds(confidence)
        return cls(
            tracklet_id,
            face,
            time_s,
            patch,
            min(belief, _SURE),
            belief >= _SURE,
            (time_s, patch, face.region),
            time_s,
        )

    @property
    def is_carried(self) -> bool:
        """Neither network sees it, and its last landmarks move with the picture."""
        return not self.face.cues

    @property
    def is_readable(self) -> bool:
        return self.face.size_px >= SMALLEST_NAMED_PX and self.face.quality >= LEAST_PHOTO_QUALITY

    @property
    def is_remote(self) -> bool:
        """It cannot be read, and is too small to become readable soon, so it is only followed."""
        return not self.is_readable and self.face.size_px < 2.5 * SMALLEST_NAMED_PX

    @property
    def is_due(self) -> bool:
        return self.probed is not None and self.probed[0] == self.time_s

    def followed(self, finder: FaceFinder, rgb: Image, time_s: float, effort: Effort) -> Tracklet | None:
        """Itself in the next frame, if it is still there."""
        (measured_s, measured_patch, _), effort = self.measured, FOLLOWING if self.is_remote else effort
        # A face that has just come out from behind something soon shows more.
        steady_s = measured_s - self.jumped_s if self.face.size_px >= SMALLEST_NAMED_PX else math.inf
        if (
            self.is_confirmed
            and not self.is_carried
            and time_s - measured_s <= min(effort.rest_s, 2 * steady_s)
        ):
            moved, correlation = self._shifted(rgb, measured_patch)
            if correlation > effort.rest_correlation:
                return moved._weighed(self.face.confidence, time_s)
        if self.is_carried and self.unchecked % 3 and (carried := self._carried_along(rgb)):
            return carried._weighed(0, time_s)
        face = self._measured(finder, rgb)
        confidence = face.confidence if face else 0
        # Doubtful landmarks wander off the face, so the last good ones are better while they still fit.
        if confidence < LIKELY_FACE and (carried := self._carried_along(rgb)):
            return carried._weighed(confidence, time_s)
        if face is None or not may_be_face(face, rgb, POSSIBLE_FACE):
            return None
        patch, (x, y, *_) = patch_at(rgb, face.region), self.face.region
        correlation = float(patch @ self.patch)
        if JITTER_CORRELATION < correlation <= STEADY_CORRELATION:  # the landmarks may have moved, and not it
            correlation = self._shifted(rgb, self.patch)[1]
        steady = correlation > STEADY_CORRELATION
        return replace(
            self,
            face=face.noting(pose=_smoothed(self.face.pose, face.pose)) if steady else face,
            patch=patch,
            measured=(time_s, patch, face.region),
            steady=steady,
            jumped_s=self.jumped_s if steady else time_s,
            step_xy=((face.region.x - x + self.step_xy[0]) / 2, (face.region.y - y + self.step_xy[1]) / 2),
            unchecked=(self.unchecked + 1) % (MOST_UNCHECKED + 1),
        )._weighed(confidence, time_s)

    def found_again(self, found: Tracklet) -> Tracklet:
        """Itself, where a search has seen it better."""
        belief, is_confirmed = max(self.belief, found.belief), self.is_confirmed or found.is_confirmed
        return replace(found, belief=belief, is_confirmed=is_confirmed)

    def scheduled(self, effort: Effort) -> Tracklet:
        """Itself, marked as due if it is new, looks different, or has waited for long enough."""
        if self.probed:
            probed_s, probed_patch = self.probed
            is_same = self.steady and float(self.patch @ probed_patch) > SIMILAR_CORRELATION
            is_recent = self.time_s - probed_s < (FOLLOWING if self.is_remote else effort).probe_period_s
            if self.is_carried or (is_recent and (is_same or self.is_remote)):
                return self
        return replace(self, probed=(self.time_s, self.patch)) if self.is_confirmed else self

    def _weighed(self, confidence: float, time_s: float) -> Tracklet | None:
        """Wald's sequential test. What has long been a face may go unseen for long, and a flicker not."""
        share = min((time_s - self.time_s) / CORRELATION_S, 1) if self.is_confirmed else 1
        belief = self.belief + share * min(max(log_odds(confidence), -_SURE), _SURE)
        belief = min(belief, _SURE * GRACE_S / CORRELATION_S)
        is_confirmed = self.is_confirmed or belief >= _SURE
        return replace(self, time_s=time_s, belief=belief, is_confirmed=is_confirmed) if belief > 0 else None

    def _measured(self, finder: FaceFinder, rgb: Image) -> Face | None:
        (x, y, side, angle), measurer = self.face.region, finder.measurer
        expected = Square(x + self.step_xy[0], y + self.step_xy[1], side, angle)
        if not self.is_confirmed:
            return finder.settle(rgb, measurer.measure(rgb, expected))
        if self.is_carried or Cues(*self.face.cues).presence < 0:
            return measurer.measure_faint(rgb, expected)
        if self.steady and self.unchecked < MOST_UNCHECKED:
            return measurer.measure_again(rgb, expected, self.face)
        return measurer.measure(rgb, expected)

    def _carried_along(self, rgb: Image) -> Tracklet | None:
        """The networks fail at extreme angles and behind a hand. At the edge, though, the face is leaving."""
        (x, y, side, _), (height, width) = self.face.region, rgb.shape[:2]
        if not self.is_confirmed or min(x, y, width - x, height - y) < PATCH_SHARE * side / 2:
            return None
        moved, correlation = self._shifted(rgb, self.patch)
        face = Face(moved.face.landmarks, 0, POSSIBLE_FACE, self.face.pose)
        # What passes in front of a face has edges too, and would carry it off.
        is_recognisable = moved.patch @ self.measured[1] > SIMILAR_CORRELATION / 2
        is_recognisable &= math.dist(moved.face.region[:2], self.measured[2][:2]) < CARRIED_REACH * side
        return (
            replace(moved, face=face, unchecked=self.unchecked + 1)
            if correlation > SIMILAR_CORRELATION and is_recognisable
            else None
        )

    def _shifted(self, rgb: Image, patch: Floats) -> tuple[Tracklet, float]:
        """Itself, moved to where the patch fits best, and how well it fits."""
        slack_px = PATCH_PX // 4
        grey, to_grey = _grey_around(rgb, self.face.region, slack_px)
        correlations = cv2.matchTemplate(grey, patch.reshape(PATCH_PX, PATCH_PX), cv2.TM_CCOEFF_NORMED)
        _, peak, _, (left, top) = cv2.minMaxLoc(correlations)
        x, y = (inverse(to_grey)[:, :2] @ (left - slack_px, top - slack_px)).tolist()
        found = _as_patch(grey[top : top + PATCH_PX, left : left + PATCH_PX])
        return replace(self, face=self.face.shifted(x, y), patch=found, steady=True, step_xy=(x, y)), peak


def patch_at(rgb: Image, region: Square) -> Floats:
    return _as_patch(_grey_around(rgb, region, 0)[0])


def _smoothed(before: Pose, now: Pose) -> Pose:
    share = (1 + 2 * math.dist(before, now) / POSE_JITTER_DEG) / 3
    return now if share >= 1 else mean_pose(before, now, share)


def _grey_around(rgb: Image, region: Square, slack_px: int) -> tuple[Floats, Floats]:
    size = PATCH_PX + 2 * slack_px
    to_grey = region._replace(side=PATCH_SHARE * region.side * size / PATCH_PX).to_patch(size)
    return np.asarray(cv2.cvtColor(warp(rgb, to_grey, size), cv2.COLOR_RGB2GRAY), np.float32), to_grey


def _as_patch(grey: Floats) -> Floats:
    levels = grey.ravel()
    return unit(levels - np.add.reduce(levels) / len(levels))
