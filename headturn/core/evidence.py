"""Whether two faces are one person, as a log-likelihood ratio that scripts/calibrate.py fits.

On the scale of `fisher_z`, the upper tail of strangers' similarity is normal, and one person's is logistic.
Where each lies depends on the traits of the two faces. Evidence is in nats, and 0 says nothing either way.
"""

import json
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats, unit
from headturn.core.fitted import FOLDER

CALIBRATED_TURNS_DEG = (12, 34, 60)
USUAL_UNREADABILITY = 0.1  # nine in ten of the good photos that the tail is fitted on have less
USUAL_TURN_DEG, TURNED_DEG = 25, 40  # likewise; and about where the photos of the turned lift's fit begin
# A small gallery says little about its cohort, so this many more people are assumed, in the same room.
ASSUMED_COHORT_SIZE = 6
KEEN_DEVIATIONS = 2.5  # the networks have over 4, and the other descriptors under 1
CLEAREST = 6.0  # in the log-odds of quality; hardly any photo has more


class Traits(NamedTuple):
    """What makes a face resemble strangers' faces more, or its owner's other faces less."""

    quality: float = 1.0
    turn_deg: float = 0.0
    youth: float = 0.0  # 0 for an adult, and 1 for a baby

    @property
    def clarity(self) -> float:
        """Quality on a scale from 0 to 1 that still tells good faces from very good ones."""
        log_odds = math.log((self.quality + 1e-9) / (1 - self.quality + 1e-9))
        return min(max(log_odds / CLEAREST + 1, 0), 2) / 2


class Cohort(NamedTuple):
    """The enrolled people, but for the best match. They resemble a face more if all share a camera."""

    similarity: float = 0.0
    size: int = 0


class Odds(NamedTuple):
    """Where the similarity of one pair of faces would lie if they were strangers, and if they were not."""

    strangers: float
    deviation: float
    same: float
    scale: float

    def evidence(self, similarity: float) -> float:
        """It never falls as the similarity rises."""
        z = fisher_z(similarity)
        return self._log_same(z) + max((z - self.strangers) / self.deviation, 0) ** 2 / 2

    def similarity_for(self, evidence: float) -> float:
        """The least that gives this much evidence."""
        low, high = -1.0, 3.0
        for _ in range(14):
            middle = (low + high) / 2
            low, high = (middle, high) if self.evidence(math.tanh(middle)) < evidence else (low, middle)
        return math.tanh(high)

    def _log_same(self, z: float) -> float:
        """The logistic's log-density, less the normal's constant."""
        below = max(self.same - z, 0) / self.scale
        return (
            math.log(self.deviation * math.sqrt(math.tau) / self.scale)
            - below
            - 2 * math.log1p(math.exp(-below))
        )


@dataclass(frozen=True)
class Calibration:
    """For one network, or for a fusion. The first four hold a value for each calibrated turn."""

    centres: list[float]  # of the strangers' tail
    cohort_gains: list[float]  # how fast it rises once the cohort is more alike than usual
    usual_cohorts: list[float]  # the cohort's similarity among photos from all over
    room_cohorts: list[float]  # and when everyone shares a camera and a light
    deviation: float
    unreadable_gain: float  # how fast it rises when both faces are hard to read
    turned_lift: float  # how far it rises when both are turned
    young_lift: float  # and when both are babies
    other_day: list[float]  # one person's similarity: weights for `likeness_terms`, and then its scale
    same_visit: list[float]  # likewise, within one visit to one camera
    slack: float  # strangers reach evidence e at a rate of at most exp(-e - slack)

    def odds(self, face: Traits, other: Traits, cohort: Cohort, *, same_visit: bool = False) -> Odds:
        turn_deg = max(face.turn_deg, other.turn_deg) if same_visit else face.turn_deg
        centre, gain, usual, room = _at_turn(
            turn_deg, self.centres, self.cohort_gains, self.usual_cohorts, self.room_cohorts
        )
        trust = cohort.size / (cohort.size + ASSUMED_COHORT_SIZE)
        room *= min(face.quality, other.quality)  # a poor face has lost what the room's good photos share
        lift = gain * max(trust * fisher_z(cohort.similarity) + (1 - trust) * room - usual, 0)
        lift += self.turned_lift * shared_turn(face, other)
        lift = max(
            lift,
            self.unreadable_gain * shared_unreadability(face, other),
            self.young_lift * shared_youth(face, other),
        )
        *weights, scale = self.same_visit if same_visit else self.other_day
        same = math.sumprod(weights, likeness_terms(face, other))
        return Odds(centre + lift, self.deviation, same, scale)


@cache
def fitted_calibrations() -> dict[str, Calibration]:
    fitted = json.loads((FOLDER / "thresholds.json").read_bytes())
    return {networks: Calibration(**values) for networks, values in fitted.items()}


@dataclass(frozen=True)
class Measure:
    """How one descriptor's probes are compared. weights: each network's in a fusion; 0 only follows faces."""

    weights: Mapping[str, float]
    calibrations: Mapping[str, Calibration] = field(default_factory=fitted_calibrations)

    def shares(self, networks: Collection[str]) -> dict[str, float]:
        """Which of these networks count, and for how much of a similarity."""
        present = {name: weight for name, weight in self.weights.items() if name in networks}
        if total := sum(present.values()):
            return {name: weight / total for name, weight in present.items() if weight}
        return dict.fromkeys(present, 1.0)

    def calibration(self, networks: Collection[str]) -> Calibration:
        return self.calibrations["+".join(self.shares(networks))]

    @property
    def is_keen(self) -> bool:
        """Whether clear photos from another day tell nearly everyone from strangers."""
        odds = self.calibration(self.weights).odds(Traits(), Traits(), Cohort())
        return odds.same - odds.strangers > KEEN_DEVIATIONS * odds.deviation


@dataclass(frozen=True, eq=False)
class Probe:
    """A face, or the mean of several, as each network that has looked at it describes it."""

    vectors: Mapping[str, Floats] = field(repr=False)  # by network; each has length 1
    traits: Traits
    measure: Measure = field(repr=False)

    @cached_property
    def shares(self) -> dict[str, float]:
        return self.measure.shares(self.vectors)

    @cached_property
    def gives_names(self) -> bool:
        """False if only a network that follows faces has looked."""
        return self.shares.keys() <= self.measure.shares(self.measure.weights).keys()

    @cached_property
    def calibration(self) -> Calibration:
        return self.measure.calibration(self.vectors)

    def evidence_for(self, false_accept_rate: float) -> float:
        """What only this share of strangers reach."""
        return -math.log(false_accept_rate) - self.calibration.slack

    def fused(self) -> Floats:
        """One unit vector, whose cosines are the networks' own, weighted."""
        parts = [self.vectors[name] * np.float32(share**0.5) for name, share in self.shares.items()]
        return np.concatenate(parts)

    def evidence(self, other: Probe, *, same_visit: bool = False, cohort: Cohort = Cohort()) -> float:  # noqa: B008
        """That both show one person. Without a cohort, they are taken to share a camera."""
        if not (shares := self.measure.shares(self.vectors.keys() & other.vectors.keys())):
            return 0.0
        similarity = sum(
            share * float(self.vectors[name] @ other.vectors[name]) for name, share in shares.items()
        )
        odds = self.measure.calibration(shares).odds(self.traits, other.traits, cohort, same_visit=same_visit)
        return odds.evidence(similarity)


class Pool:
    """The mean of one person's probes, in which the noise of small and dark faces cancels."""

    LEAST_WEIGHT = 0.02  # so that poor views alone still have a mean

    def __init__(self) -> None:
        self._sums: dict[str, Floats] = {}
        self._traits = np.zeros(len(Traits._fields) + 1)  # their weighted sums, and the sum of the weights

    def add(self, probe: Probe, kept: float = 1.0) -> Probe:
        """Gives the new mean. kept: how much the earlier probes still count."""
        weight = probe.traits.quality + self.LEAST_WEIGHT
        self._sums = {name: kept * total for name, total in self._sums.items()}
        for name, vector in probe.vectors.items():
            self._sums[name] = self._sums.get(name, 0) + weight * vector
        self._traits = kept * self._traits + weight * np.array([*probe.traits, 1])
        traits = Traits(*(self._traits[:-1] / self._traits[-1]).tolist())
        return Probe({name: unit(total) for name, total in self._sums.items()}, traits, probe.measure)


def likeness_terms(face: Traits, other: Traits) -> list[float]:
    """What one person's similarity is regressed on."""
    poorer, clearer = sorted((face.clarity, other.clarity))
    turn = abs(face.turn_deg - other.turn_deg) / 90
    return [1, poorer, poorer**2, clearer, poorer * turn]


def shared_unreadability(face: Traits, other: Traits) -> float:
    """Poor faces resemble one another, but a poor face is no more like a good one than any stranger is."""
    return max(math.sqrt(max(1 - max(face.quality, other.quality), 0)) - USUAL_UNREADABILITY, 0)


def shared_turn(face: Traits, other: Traits) -> float:
    """From 0 to 1. Turned faces resemble one another too, since both hide much of what tells people apart."""
    return min(
        max((min(face.turn_deg, other.turn_deg) - USUAL_TURN_DEG) / (TURNED_DEG - USUAL_TURN_DEG), 0), 1
    )


def shared_youth(face: Traits, other: Traits) -> float:
    """From 0 to 1. The networks have seen few children, and tell them apart less well."""
    return math.sqrt(face.youth * other.youth)


def fisher_z(similarity: float) -> float:
    """Fisher's transform, which keeps cosines from crowding together below 1."""
    return math.atanh(min(max(similarity, -0.999), 0.999))


def _at_turn(turn_deg: float, *tables: list[float]) -> list[float]:
    """numpy's interp takes ten times as long, and this runs several times for each face."""
    low = int(turn_deg > CALIBRATED_TURNS_DEG[1])
    start, end = CALIBRATED_TURNS_DEG[low : low + 2]
    share = min(max((turn_deg - start) / (end - start), 0), 1)
    return [table[low] + share * (table[low + 1] - table[low]) for table in tables]
