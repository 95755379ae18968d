"""Whether a match is good enough to be a name."""

from dataclasses import dataclass
from enum import Enum, auto

from headturn.core.dictionary import Candidate, Match
from headturn.core.evidence import fisher_z

# A photo of less quality is not enrolled and, if a gallery holds it already, gives no name. Nearly every
# clear profile and masked face has more.
LEAST_PHOTO_QUALITY = 0.15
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


def decide(match: Match, false_name_rate: float) -> Decision:
    """The best candidate is named if a stranger would rarely do as well and no look-alike is close."""
    if not match.candidates:
        return Decision(Reason.NOBODY_ENROLLED)
    best, *others = match.candidates
    odds = match.odds(best)
    # Each enrolled photo is one more chance for a stranger.
    threshold = odds.similarity_for(match.probe.evidence_for(false_name_rate / match.photo_count))
    rival = max(others, key=lambda other: other.similarity, default=None)
    if best.similarity < threshold:
        reason = Reason.NOT_ALIKE if match.probe.traits.quality >= LEAST_PHOTO_QUALITY else Reason.UNREADABLE
    elif rival and _lead(best, rival) / odds.deviation < (
        LOOKALIKE_MARGIN if rival.similarity >= threshold else MARGIN
    ):
        reason = Reason.RIVAL
    else:
        reason = Reason.DISPUTED if match.disputed else Reason.CLEAR
    return Decision(reason, best, threshold, rival)


def _lead(best: Candidate, rival: Candidate) -> float:
    return fisher_z(best.similarity) - fisher_z(rival.similarity)
