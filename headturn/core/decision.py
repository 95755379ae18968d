"""Whether a match is good enough to be a name."""

import json
import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from headturn.core.dictionary import Candidate, Match
from headturn.core.face import Face
from headturn.core.fitted import FOLDER

CALIBRATED_TURNS_DEG = (12, 34, 60)
# A photo of less quality is not enrolled and, if a gallery holds it already, gives no name. Nearly every
# clear profile and masked face has more.
LEAST_PHOTO_QUALITY = 0.15
USUAL_UNREADABILITY = 0.1  # nine in ten of the good photos that the tail is fitted on have less
USUAL_TURN_DEG, TURNED_DEG = 25, 40  # likewise; and about where the photos of the turned lift's fit begin
# A small gallery says little about its cohort, so this many more people are assumed, in the same room.
ASSUMED_COHORT_SIZE = 6
# The best must lead by this many deviations, and by more if the runner-up alone would have been named.
MARGIN, LOOKALIKE_MARGIN = 0.5, 2.0


class Reason(Enum):
    CLEAR = auto()  # named: alike enough, and nobody else is near
    KEPT = auto()  # named by the track's earlier frames, though this view alone would not do
    NOBODY_ENROLLED = auto()
    NOT_ALIKE = auto()  # under the threshold
    RIVAL = auto()  # alike enough, but so, nearly, is someone else
    DISPUTED = auto()  # the chosen classifier and RLS_CR prefer different people
    UNREADABLE = auto()  # too blurred, dark or hidden to compare
    PENDING = auto()  # alike enough for a photo, but a track has to show it for a few frames
    TAKEN = auto()  # another face in the picture is more like this person


@dataclass(frozen=True)
class Decision:
    """A name or none, with what it rests on."""

    reason: Reason
    candidate: Candidate | None = None  # whom the face was weighed against
    threshold: float = 1.0  # the similarity that was needed
    rival: Candidate | None = None  # the next most alike

    @property
    def named(self) -> Candidate | None:
        return self.candidate if self.reason in (Reason.CLEAR, Reason.KEPT) else None


@dataclass(frozen=True)
class Calibration:
    """How alike strangers get under one descriptor, from scripts/calibrate.py.

    On the scale of `fisher_z`, the upper tail of their similarity is normal, and it rises once the
    cohort is more alike than usual. The lists hold a value for each of CALIBRATED_TURNS_DEG.
    """

    centres: list[float]
    deviation: float
    cohort_gains: list[float]
    usual_cohorts: list[float]  # the cohort's similarity among photos from all over
    room_cohorts: list[float]  # and when everyone shares a camera and a light
    unreadable_gain: float  # how fast it rises when both faces are hard to read
    turned_lift: float  # how far it rises when both are turned
    same_look: float  # two frames this alike show one person, even in the same light and pose

    @classmethod
    def of(cls, descriptor: str) -> Calibration:
        return cls(**json.loads((FOLDER / "thresholds.json").read_bytes())[descriptor])

    def threshold(self, match: Match, face: Face, rate: float) -> float:
        """What this share of strangers, seen like this face, reach against anyone in the gallery."""
        turn_deg = face.pose.turn_deg
        centre, gain, usual, room = (
            float(np.interp(turn_deg, CALIBRATED_TURNS_DEG, values))
            for values in (self.centres, self.cohort_gains, self.usual_cohorts, self.room_cohorts)
        )
        trust = match.cohort_size / (match.cohort_size + ASSUMED_COHORT_SIZE)
        room *= face.quality  # a poor face has lost what it shared with the room's good photos
        lift = gain * max(trust * fisher_z(match.cohort) + (1 - trust) * room - usual, 0)
        if match.candidates:
            photo = match.candidates[0]
            lift += self.turned_lift * shared_turn(turn_deg, photo.turn_deg)
            lift = max(lift, self.unreadable_gain * shared_unreadability(face.quality, photo.quality))
        tail = centre + self.deviation * normal_quantile(rate / max(match.photo_count, 1))
        return math.tanh(lift + tail)

    def decide(self, match: Match, face: Face, false_name_rate: float) -> Decision:
        """The best candidate is named if a stranger would rarely do as well and no look-alike is close."""
        if not match.candidates:
            return Decision(Reason.NOBODY_ENROLLED)
        best, *others = match.candidates
        threshold = self.threshold(match, face, false_name_rate)
        rival = max(others, key=lambda other: other.similarity, default=None)
        if best.quality < LEAST_PHOTO_QUALITY:
            reason, threshold = Reason.NOT_ALIKE, 1
        elif best.similarity < threshold:
            reason = Reason.NOT_ALIKE if face.quality >= LEAST_PHOTO_QUALITY else Reason.UNREADABLE
        elif rival and self._is_close(best, rival, threshold):
            reason = Reason.RIVAL
        else:
            reason = Reason.DISPUTED if match.disputed else Reason.CLEAR
        return Decision(reason, best, threshold, rival)

    def _is_close(self, best: Candidate, rival: Candidate, threshold: float) -> bool:
        margin = self.deviation * (LOOKALIKE_MARGIN if rival.similarity >= threshold else MARGIN)
        return fisher_z(best.similarity) - fisher_z(rival.similarity) < margin


def shared_unreadability(quality: float, other_quality: float) -> float:
    """Poor faces resemble one another, but a poor face is no more like a good one than any stranger is."""
    return max(math.sqrt(max(1 - max(quality, other_quality), 0)) - USUAL_UNREADABILITY, 0)


def shared_turn(turn_deg: float, other_turn_deg: float) -> float:
    """From 0 to 1. Turned faces resemble one another too, since both hide much of what tells people apart."""
    return float(np.interp(min(turn_deg, other_turn_deg), (USUAL_TURN_DEG, TURNED_DEG), (0, 1)))


def fisher_z(similarity: float) -> float:
    """Fisher's transform, which keeps cosines from crowding together below 1."""
    return math.atanh(min(max(similarity, -0.999), 0.999))


@lru_cache(maxsize=256)
def normal_quantile(upper_tail: float) -> float:
    return -NormalDist().inv_cdf(upper_tail)
