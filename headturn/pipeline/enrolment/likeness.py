"""Whether photos that are said to show one person do."""

from collections.abc import Sequence
from dataclasses import replace

from headturn.core.dictionary import Match
from headturn.core.evidence import ASSUMED_COHORT_SIZE, Cohort, Probe

# The share of strangers, among photos from all over, whom the user's word passes off as a given person.
DOUBTED_RATE = 0.003
# The share of strangers who pass with only a numbered file name to go by, even among photos from one camera.
AGREED_RATE = 0.005
_FROM_ALL_OVER = Cohort(0, 10**6)  # so many that no shared room is assumed


def may_agree(probe: Probe, others: Sequence[Probe]) -> bool:
    """Whether the face could be the person whom the others show."""
    return any(probe.evidence(other, cohort=_FROM_ALL_OVER) > _least(probe, len(others)) for other in others)


def agrees(probe: Probe, others: Sequence[Probe]) -> bool:
    """Whether the face is surely the person whom the others show."""
    return any(probe.evidence(other) >= probe.evidence_for(AGREED_RATE / len(others)) for other in others)


def may_be(with_their_photos: Match, everyone: Cohort) -> bool:
    """`may_agree` for an enrolled person. A shared camera counts only as far as `everyone` shows it."""
    shown = everyone.similarity * everyone.size / (everyone.size + ASSUMED_COHORT_SIZE)
    match = replace(with_their_photos, cohort=_FROM_ALL_OVER._replace(similarity=shown))
    return match.evidence(match.candidates[0]) > _least(match.probe, match.photo_count)


def _least(probe: Probe, photos: int) -> float:
    """A weak descriptor cannot confirm anyone, so it has to speak against them."""
    return probe.evidence_for(DOUBTED_RATE / photos) if probe.measure.is_keen else -1
