"""Whether a match is good enough to be a name."""

import json
import math
from dataclasses import dataclass
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from headturn.core.dictionary import Match
from headturn.core.face import Face
from headturn.core.fitted import FOLDER

CALIBRATED_TURNS_DEG = (12, 32, 52)
# Faces smaller than the first size lose detail, and those of the second get the whole surcharge.
SHARP_SIZE_PX, TINY_SIZE_PX = 48, 24
# A small gallery says little about its cohort, so this many more people are assumed, in the same room.
ASSUMED_COHORT_SIZE = 6
# The best must lead by this many deviations, and by more if the runner-up alone would have been named.
MARGIN, LOOKALIKE_MARGIN = 0.5, 2.0


@dataclass(frozen=True)
class Calibration:
    """How alike strangers get under one descriptor, from scripts/calibrate.py.

    On the scale of `spread_out`, the upper tail of their similarity is normal, and it rises once the
    cohort is more alike than usual. The lists hold a value for each of CALIBRATED_TURNS_DEG.
    """

    centres: list[float]
    deviation: float
    cohort_gain: float
    usual_cohorts: list[float]  # the cohort's similarity among photos from all over
    room_cohorts: list[float]  # and when everyone shares a camera and a light
    tiny_surcharge: float
    video_surcharge: float
    same_look: float  # two frames this alike show one person, even in the same light and pose

    @classmethod
    def of(cls, descriptor: str) -> "Calibration":
        return cls(**json.loads((FOLDER / "thresholds.json").read_bytes())[descriptor])

    def threshold(self, match: Match, face: Face, rate: float, *, video: bool) -> float:
        """What this share of strangers, seen like this face, reach against anyone in the gallery."""
        centre, usual, room = (
            float(np.interp(face.pose.turn_deg, CALIBRATED_TURNS_DEG, values))
            for values in (self.centres, self.usual_cohorts, self.room_cohorts)
        )
        trust = match.cohort_size / (match.cohort_size + ASSUMED_COHORT_SIZE)
        lift = self.cohort_gain * max(trust * spread_out(match.cohort) + (1 - trust) * room - usual, 0)
        tininess = max((SHARP_SIZE_PX - face.size_px) / (SHARP_SIZE_PX - TINY_SIZE_PX), 0)
        tail = centre + self.deviation * normal_quantile(rate / max(match.photo_count, 1))
        return math.tanh(lift + tail + tininess * self.tiny_surcharge + video * self.video_surcharge)

    def decide(self, match: Match, face: Face, false_name_rate: float, *, video: bool) -> str | None:
        """The best candidate's name, if a stranger would rarely do as well and no look-alike is close."""
        if not match.candidates or match.disputed:
            return None
        best, *others = match.candidates
        threshold = self.threshold(match, face, false_name_rate, video=video)
        rival = max((other.similarity for other in others), default=-1.0)
        margin = self.deviation * (LOOKALIKE_MARGIN if rival >= threshold else MARGIN)
        is_clear = spread_out(best.similarity) - spread_out(rival) >= margin
        return best.name if best.similarity >= threshold and is_clear else None


def spread_out(similarity: float) -> float:
    """Fisher's transform, which keeps cosines from crowding together below 1."""
    return math.atanh(min(max(similarity, -0.999), 0.999))


@lru_cache(maxsize=256)
def normal_quantile(upper_tail: float) -> float:
    return -NormalDist().inv_cdf(upper_tail)
