"""Grouping unknown faces through a run, in memory only."""

import math
import secrets
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from headturn.core.arrays import Floats, unit
from headturn.core.decision import Calibration
from headturn.gallery.history.records import Stranger, View
from headturn.pipeline.results import FaceResult

MOST_GROUPS = 1000  # then whoever was seen longest ago is forgotten: about 25 MB, most of it pictures
# Among few groups, less than `same_look` will do. This is the most that two people reached in photos of
# Georgia Tech (50 people), Pointing'04 and LFW. The other descriptors follow pose and light too closely.
FEW_GROUPS, ALIKE_AMONG_FEW = 50, {"learned": 0.45}


@dataclass
class _Group:
    best: View | None = None
    total: Floats | None = None  # of its tracks' probes: their mean is nearer to the person than any one is
    mean: Floats | None = None

    def likeness(self, probe: Floats) -> float:
        return -1.0 if self.mean is None else float(self.mean @ probe)


def _probe(seen: Floats | FaceResult) -> Floats:
    return seen.probe if isinstance(seen, FaceResult) else seen


def can_group(seen: FaceResult) -> bool:
    """Whether the track has shown enough of a face to tell it from other strangers'."""
    return seen.face.quality >= 0.8


class Strangers:
    """Two people in one group is worse than one person in two, so a face in doubt starts a group."""

    def __init__(self) -> None:
        self.descriptor, self._thresholds = "", (1.0, 1.0)  # among few groups, and among the most
        self._run = secrets.token_hex(8)
        self._groups: dict[Stranger, _Group] = {}  # the last seen comes last
        self._count = 0

    def compare_by(self, descriptor: str) -> None:
        """Say what the probes are from now on. Those of another descriptor are of no more use."""
        if descriptor != self.descriptor:
            same_look = Calibration.of(descriptor).same_look
            self.descriptor = descriptor
            self._thresholds = ALIKE_AMONG_FEW.get(descriptor, same_look), same_look
            self._groups = {stranger: _Group(group.best) for stranger, group in self._groups.items()}

    def recognise(self, probe: Floats | FaceResult, elsewhere: Collection[object]) -> Stranger:
        """elsewhere: visitors who were in the same picture as this face, and so are not it."""
        probe = _probe(probe)
        possible = (stranger for stranger in self._groups if stranger not in elsewhere)
        stranger = max(possible, key=lambda each: self._groups[each].likeness(probe), default=None)
        if stranger is None or not self.is_like(stranger, probe):
            self._count += 1
            stranger = Stranger(self._run, self._count)
            self._groups[stranger] = _Group()
            if len(self._groups) > MOST_GROUPS:
                del self._groups[next(iter(self._groups))]
        self.learn(stranger, probe)
        return stranger

    def is_like(self, visitor: int | Stranger, probe: Floats | FaceResult) -> bool:
        """Whether they are a stranger for whom this probe would pass. Each group is a chance to err."""
        probe = _probe(probe)
        if not isinstance(visitor, Stranger) or visitor not in self._groups:
            return False
        needed = np.interp(math.log(len(self._groups)), np.log([FEW_GROUPS, MOST_GROUPS]), self._thresholds)
        return bool(self._groups[visitor].likeness(probe) >= needed)

    def learn(self, stranger: Stranger, probe: Floats | FaceResult) -> None:
        """Take in another look of theirs."""
        probe = _probe(probe)
        if group := self._groups.pop(stranger, None):
            self._groups[stranger] = group
            group.total = probe if group.total is None else group.total + probe
            group.mean = unit(group.total)

    def offer(self, stranger: Stranger, view: View) -> None:
        """Keep this view if it is their best."""
        if (group := self._groups.get(stranger)) and (group.best is None or view.merit > group.best.merit):
            group.best = view

    def best_view(self, stranger: Stranger) -> View | None:
        """None once they have been forgotten."""
        group = self._groups.get(stranger)
        return group.best if group else None

    def forget(self, stranger: Stranger) -> None:
        """Their number is not used again."""
        self._groups.pop(stranger, None)

    def keep_only(self, visitors: Collection[object]) -> None:
        """Forget all the others."""
        self._groups = {stranger: group for stranger, group in self._groups.items() if stranger in visitors}
