"""What became of each probe, and the rates that follow from it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.face import Box
from headturn.core.rotation import Pose
from headturn.pipeline.results import FaceResult

BIN_DEG = 15


class Shot(NamedTuple):
    """A photo or a frame of a data set."""

    person: str
    path: Path
    pose: Pose | None = None  # the set's own label


class Answer(NamedTuple):
    """A `FaceResult` without its arrays, so that a whole data set's fit in memory."""

    name: str | None
    best: str | None
    score: float
    pose: Pose | None = None
    box: Box | None = None
    representation_error: float | None = None

    @classmethod
    def of(cls, result: FaceResult) -> Answer:
        return cls(result.name, result.best, result.score, result.pose, result.box, result.match.error)


NO_FACE = Answer(None, None, -1.0)


@dataclass(frozen=True)
class Outcome:
    shot: Shot
    answer: Answer
    stranger: bool = False  # left out of the gallery on purpose; a failed enrolment is an error instead

    @property
    def ranked_first(self) -> bool:
        return self.answer.best == self.shot.person

    @property
    def named_rightly(self) -> bool:
        return self.answer.name == self.shot.person

    @property
    def named_wrongly(self) -> bool:
        return self.answer.name not in (None, self.shot.person)


class Rates(NamedTuple):
    """Fractions. Each is None if there was nothing to measure it on."""

    rank1: float | None
    named: float | None
    wrongly_named: float | None
    strangers_named: float | None
    faces_not_found: float | None

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Rates:
        known = [outcome for outcome in outcomes if not outcome.stranger]
        return cls(
            mean(outcome.ranked_first for outcome in known),
            mean(outcome.named_rightly for outcome in known),
            mean(outcome.named_wrongly for outcome in known),
            mean(outcome.named_wrongly for outcome in outcomes if outcome.stranger),
            mean(outcome.answer is NO_FACE for outcome in outcomes),
        )


def mean(values: Iterable[float | None]) -> float | None:
    """Of the values that are known."""
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def by_turn(outcomes: Iterable[Outcome]) -> dict[tuple[int, int], list[Outcome]]:
    """Grouped by yaw and pitch: the set's own if it has them, or else those that were estimated."""
    groups = defaultdict(list)
    for outcome in outcomes:
        if pose := outcome.shot.pose or outcome.answer.pose:
            yaw, pitch = (BIN_DEG * round(angle / BIN_DEG) for angle in pose[:2])
            groups[yaw, pitch].append(outcome)
    return dict(groups)


def by_angle(outcomes: Iterable[Outcome], axis: int) -> dict[int, list[Outcome]]:
    """Grouped by yaw (axis 0) or by pitch (axis 1), in rising order."""
    groups: dict[int, list[Outcome]] = defaultdict(list)
    for turn, group in by_turn(outcomes).items():
        groups[turn[axis]] += group
    return dict(sorted(groups.items()))


def pose_error_deg(recordings: Iterable[Sequence[Outcome]], *, offset_removed: bool) -> Pose | None:
    """Mean absolute errors, over the frames with both poses. Each recording has an offset of its own."""
    errors = [signed for signed in map(_signed_errors_deg, recordings) if len(signed)]
    if not errors:
        return None
    if offset_removed:
        errors = [signed - signed.mean(axis=0) for signed in errors]
    return Pose(*np.abs(np.concatenate(errors)).mean(axis=0).tolist())


def _signed_errors_deg(outcomes: Sequence[Outcome]) -> Floats:
    differences = [np.subtract(o.answer.pose, o.shot.pose) for o in outcomes if o.answer.pose and o.shot.pose]
    return np.asarray((np.array(differences, float) + 180) % 360 - 180)
