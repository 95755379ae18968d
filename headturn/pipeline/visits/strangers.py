"""Grouping unknown faces through a run, in memory only."""

import secrets
from collections.abc import Collection

from headturn.core.evidence import Pool, Probe
from headturn.gallery.history.records import Stranger
from headturn.pipeline.results import FaceResult

MOST_GROUPS = 1000  # then whoever was seen longest ago is forgotten
GROUPABLE_QUALITY = 0.7  # of a track's pool; a poorer one would get a new number each time
MIXED_RATE = 0.002  # of newcomers who join another's group; that is worse than one person in two groups


def can_group(seen: FaceResult) -> bool:
    """Whether the track has shown enough of a face to tell it from other strangers'."""
    return seen.probe.traits.quality >= GROUPABLE_QUALITY


class Strangers:
    def __init__(self) -> None:
        self._run, self._count = secrets.token_hex(8), 0
        self._groups: dict[Stranger, tuple[Pool, Probe]] = {}  # with their means; the last seen comes last

    def recognise(self, seen: FaceResult, elsewhere: Collection[object]) -> Stranger:
        """elsewhere: visitors who were in the same picture as this face, and so are not it."""
        evidence = {
            who: seen.probe.evidence(mean) for who, (_, mean) in self._groups.items() if who not in elsewhere
        }
        stranger = max(evidence, key=evidence.__getitem__, default=None)
        if stranger is None or evidence[stranger] < seen.probe.evidence_for(MIXED_RATE / len(evidence)):
            self._count += 1
            stranger = Stranger(self._run, self._count)
            self._groups[stranger] = Pool(), seen.probe
            if len(self._groups) > MOST_GROUPS:
                del self._groups[next(iter(self._groups))]
        self.learn(stranger, seen)
        return stranger

    def learn(self, stranger: Stranger, seen: FaceResult) -> None:
        """Take in another track of theirs."""
        if group := self._groups.pop(stranger, None):
            self._groups[stranger] = group[0], group[0].add(seen.probe)

    def forget(self, stranger: Stranger) -> None:
        """Their number is not used again."""
        self._groups.pop(stranger, None)

    def keep_only(self, visitors: Collection[object]) -> None:
        """Forget all the others."""
        self._groups = {stranger: group for stranger, group in self._groups.items() if stranger in visitors}
