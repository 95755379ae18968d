"""Grouping unknown faces through a run, in memory only."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from headturn.core.arrays import Floats
from headturn.gallery.history.records import Stranger, View

MOST_GROUPS = 1000  # then whoever was seen longest ago is forgotten: about 25 MB, most of it pictures
MOST_LOOKS = 6


@dataclass
class _Group:
    best: View | None = None
    looks: list[Floats] = field(default_factory=list)  # pooled probes of its tracks


class Strangers:
    """Two people in one group is worse than one person in two, so a face in doubt starts a group."""

    def __init__(self) -> None:
        self._same_look = 1.0
        self._run = secrets.token_hex(8)
        self._groups: dict[Stranger, _Group] = {}  # the last seen comes last
        self._count = 0

    def compare_by(self, same_look: float) -> None:
        """Set how alike one person's probes are. Those of another descriptor are of no more use."""
        if same_look != self._same_look:
            self._same_look = same_look
            for group in self._groups.values():
                group.looks.clear()

    def recognise(self, probe: Floats, elsewhere: Collection[object]) -> Stranger:
        """elsewhere: visitors who were in the same picture as this face, and so are not it."""
        alike = {
            stranger: likeness
            for stranger, group in self._groups.items()
            if stranger not in elsewhere and (likeness := _likeness(group, probe)) >= self._same_look
        }
        if alike:
            stranger = max(alike, key=alike.__getitem__)
        else:
            self._count += 1
            stranger = Stranger(self._run, self._count)
            self._groups[stranger] = _Group()
            if len(self._groups) > MOST_GROUPS:
                del self._groups[next(iter(self._groups))]
        self.learn(stranger, probe)
        return stranger

    def is_like(self, visitor: int | Stranger, probe: Floats) -> bool:
        """Whether they are a stranger for whom this probe would pass."""
        group = self._groups.get(visitor) if isinstance(visitor, Stranger) else None
        return group is not None and _likeness(group, probe) >= self._same_look

    def learn(self, stranger: Stranger, probe: Floats) -> None:
        """Take in another look of theirs. With too many, the one most like another goes."""
        if group := self._groups.pop(stranger, None):
            self._groups[stranger] = group
            group.looks.append(probe)
            if len(group.looks) > MOST_LOOKS:
                looks = np.array(group.looks)
                del group.looks[int(np.tril(looks @ looks.T, -1).max(axis=1).argmax())]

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


def _likeness(group: _Group, probe: Floats) -> float:
    return max((float(look @ probe) for look in group.looks), default=-1.0)
