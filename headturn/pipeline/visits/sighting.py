"""What one track has shown."""

import math
from collections import Counter

from headturn.core.decision import Reason
from headturn.gallery.history.records import View, Visit
from headturn.pipeline.enrolment.best_view import better_view
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.stillness import Stillness
from headturn.pipeline.visits.strangers import can_group


class Sighting:
    """stillness: for a face that has to move before it counts."""

    def __init__(self, time: float, stillness: Stillness | None) -> None:
        self.start = self.end = time
        self.stillness = stillness
        self.person_id: int | None = None  # a name on any frame holds for the whole track
        self.best: View | None = None
        self.solid = False  # at any time so far
        self.clear: FaceResult | None = None  # the last face that could be told from other strangers'
        self.clear_since = math.inf
        self.visit: Visit | None = None
        self.company: set[Sighting] = set()  # in the same frames, while it had no visit
        self._ties: Counter[tuple[int, int] | None] = Counter([None])

    @property
    def either(self) -> tuple[int, int] | None:
        """The two people who tied for it on most of its clear frames, if any did."""
        return self._ties.most_common(1)[0][0]

    def see(self, seen: FaceResult, result: FrameResult, time: float) -> None:
        face, decision = seen.face, seen.decision
        if self.stillness and self.best:
            self.stillness.see(result.frame.rgb, face, [each.face for each in result.faces])
        self.end, self.person_id = time, self.person_id or seen.person_id
        self.solid |= seen.flat is False
        if can_group(seen):
            self.clear, self.clear_since = seen, min(self.clear_since, time)
            tied = (decision.candidate, decision.rival) if decision.reason is Reason.RIVAL else ()
            ids = [each.person_id for each in tied if each]
            self._ties[(min(ids), max(ids)) if ids else None] += 1
        self.best = better_view(self.best, face, result)
