"""Whether photos that are said to show one person do."""

from collections.abc import Sequence
from typing import NamedTuple

from headturn.core.arrays import Floats
from headturn.core.decision import ASSUMED_COHORT_SIZE
from headturn.core.dictionary import Candidate, Match
from headturn.core.face import Face
from headturn.pipeline.matching import Matcher

# The share of strangers, among photos from all over, whom the user's word passes off as a given person.
# Each lets in 98% of the second photos of scripts/tuning_set.py's people, so a weak descriptor doubts little.
DOUBTED_RATES = {"learned": 0.003, "texture": 0.15, "pixels": 0.7}
# The share who pass with only a numbered file name to go by, even among photos from one camera.
AGREED_RATE = 0.005
_CERTAIN = 10**6  # a cohort's size that leaves nothing to be assumed


class Look(NamedTuple):
    probe: Floats
    face: Face


class Likeness:
    def __init__(self, matcher: Matcher) -> None:
        self._calibration = matcher.calibration
        self._doubted_rate = DOUBTED_RATES[matcher.descriptor.name]
        self.is_keen = self._doubted_rate < AGREED_RATE  # it tells nearly all strangers apart

    def least(self, face: Face, photos: int, in_gallery: Match | None = None) -> float:
        """Below this similarity, a face is plainly not the person who has this many photos.

        in_gallery: its match with everyone, which tells whether they share a camera.
        """
        cohort = 0.0
        if in_gallery and self.is_keen:
            cohort = (
                in_gallery.cohort * in_gallery.cohort_size / (in_gallery.cohort_size + ASSUMED_COHORT_SIZE)
            )
        return self._calibration.threshold(Match([], 1, photos, cohort, _CERTAIN), face, self._doubted_rate)

    def may_agree(self, look: Look, others: Sequence[Look]) -> bool:
        """Whether the face could be the person whom the others show."""
        return _nearest(look, others) >= self.least(look.face, len(others))

    def agrees(self, look: Look, others: Sequence[Look]) -> bool:
        """Whether the face is surely the person whom the others show."""
        clearest = Candidate(0, "", 0, 0, 0, max(other.face.quality for other in others))
        alone = Match([clearest], 1, len(others))
        return _nearest(look, others) >= self._calibration.threshold(alone, look.face, AGREED_RATE)


def _nearest(look: Look, others: Sequence[Look]) -> float:
    return max((float(look.probe @ other.probe) for other in others), default=-1)
