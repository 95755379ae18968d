"""The tracks of one source, joined into visits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from headturn.gallery.history.ledger import Ledger
from headturn.gallery.history.records import Stranger, Visit
from headturn.gallery.records import Person
from headturn.pipeline.results import FrameResult
from headturn.pipeline.stillness import Stillness
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.sighting import Sighting
from headturn.pipeline.visits.strangers import Strangers
from headturn.sources.source import Source

LIVE_ABSENCE_S, RECORDED_ABSENCE_S = 30.0, 3.0
FLASH_S = 0.2  # a shorter track makes no visit; a frame lasts until the next, so a slow camera's one will do
# How long a name may take to come, and how much of that a clear face at a camera waits before it arrives.
NAMING_S, LIVE_PATIENCE_S = 5.0, 0.5
BREAK_S = 2.0  # a longer silence of a camera, or a longer step of the wall clock, is a break in its time


@dataclass(eq=False)
class SourceVisits:
    source: Source
    camera: str | None
    absence_s: float
    strangers: Strangers
    ledger: Ledger
    announce: Callable[[Event], object]
    enrolled: Callable[[int], Person | None]
    open: dict[int | Stranger, Visit] = field(default_factory=dict)
    sightings: dict[int, Sighting] = field(default_factory=dict)  # by track
    _time: float = 0.0  # of the last frame
    _last: FrameResult | None = None
    _frame_s: float = 0.0
    _ask_turn: bool = False
    _pictures: set[int] = field(default_factory=set)  # tracks that have been flat, and not solid since

    def add(self, result: FrameResult, time: float, *, ask_turn: bool) -> None:
        """ask_turn: only a head that has been seen to be solid starts a visit."""
        self._frame_s = time - self._time if self._last else 0.0
        self._time, self._last, self._ask_turn = time, result, ask_turn
        if self.source.live and self._frame_s > BREAK_S:
            self.pass_time(time)
        if self.source.live or ask_turn:
            self._take_back_pictures(result)
        in_view = []
        for seen in result.faces:
            if seen.track is not None and seen.track not in self._pictures:
                if seen.track not in self.sightings:
                    stillness = Stillness(result.frame.rgb, seen.face) if self.source.live else None
                    self.sightings[seen.track] = Sighting(time, stillness)
                in_view.append(self.sightings[seen.track])
                in_view[-1].see(seen, result, time)
        for track in self.sightings.keys() - result.live_tracks - {seen.track for seen in result.faces}:
            self._end(track)
        for sighting in sorted(in_view, key=lambda each: not each.visit):  # visits are stretched first
            if not sighting.visit and sighting.clear and self._counts(sighting):
                sighting.company.update(in_view)
            self._place(sighting)
        self.pass_time(time)

    def pass_time(self, time: float) -> None:
        """Let go of those who have been away for long enough, or are no longer enrolled."""
        for track, sighting in list(self.sightings.items()):
            is_away = time - sighting.end > self.absence_s
            needs_a_frame = not sighting.visit and sighting.end == self._time  # to tell it from a poster
            if (is_away and not needs_a_frame) or self._is_gone(sighting.person_id):
                self._end(track)
        for visit in list(self.open.values()):
            due = visit.end + self.absence_s
            undecided = (each for each in self.sightings.values() if not each.visit and each.end == time)
            may_be_back = time < due + NAMING_S and any(visit.end <= each.start <= due for each in undecided)
            if (time > due and not may_be_back) or self._is_gone(visit.visitor):
                self.close(visit)

    def finish(self) -> None:
        """End every visit. Faces that still wait for a name are strangers."""
        for track in list(self.sightings):
            self._end(track)
        for visit in list(self.open.values()):
            self.close(visit)
        self._last = None

    def close(self, visit: Visit, *, became: str | None = None, flat: bool = False) -> None:
        """If the person is still in view, their track starts afresh."""
        for track in self._sightings_in(visit):
            self._end(track)
        del self.open[visit.visitor]
        self.announce(Event("left", self.copy_of(visit), became, flat))
        self.ledger.withdraw(visit) if became or flat else self.ledger.enter(visit, is_over=True)

    def give_name(self, visit: Visit, person: Person, *, by_hand: bool) -> None:
        """A stranger's open visit becomes this person's, or a part of the one that they have."""
        theirs = self._sightings_in(visit)
        self.close(visit, became=person.name)
        own = self._visit_of(person.id, visit, by_hand=by_hand)
        for track, sighting in theirs.items():
            self.sightings[track], sighting.visit = sighting, own

    def copy_of(self, visit: Visit) -> Visit:
        """Under their name of this moment, or else the last that they were told by."""
        if isinstance(visit.visitor, int) and (person := self.enrolled(visit.visitor)):
            visit.name = person.name
        return replace(visit)

    def awaits_turn(self, sighting: Sighting) -> bool:
        """Someone who has turned once need not do so again each time that their track breaks."""
        return self._ask_turn and not (sighting.solid or sighting.visit or sighting.person_id in self.open)

    def _take_back_pictures(self, result: FrameResult) -> None:
        self._pictures &= result.live_tracks - {seen.track for seen in result.faces if seen.flat is False}
        for track in [seen.track for seen in result.faces if seen.flat and seen.track is not None]:
            self._pictures.add(track)
            sighting = self.sightings.pop(track, None)
            if sighting is None or (visit := sighting.visit) is None:
                continue
            if visit.start == sighting.start and not (visit.solid or self._sightings_in(visit)):
                self.close(visit, flat=True)

    def _sightings_in(self, visit: Visit) -> dict[int, Sighting]:
        return {track: each for track, each in self.sightings.items() if each.visit is visit}

    def _is_gone(self, visitor: int | Stranger | None) -> bool:
        return isinstance(visitor, int) and not self.enrolled(visitor)

    def _counts(self, sighting: Sighting, *, is_over: bool = False) -> bool:
        """Neither a flash nor a poster."""
        if sighting.end - sighting.start + self._frame_s < FLASH_S:
            return False
        if (still := sighting.stillness) is None or still.has_moved or sighting.solid:
            return True
        return is_over and self._last is not None and still.has_passed_by(self._last.frame.rgb)

    def _end(self, track: int) -> None:
        if sighting := self.sightings.pop(track, None):
            if not sighting.visit:
                self._place(sighting, is_over=True)
            if sighting.visit and isinstance(sighting.visit.visitor, Stranger) and sighting.clear:
                self.strangers.learn(sighting.visit.visitor, sighting.clear)
            sighting.company, sighting.stillness = set(), None  # others' company may hold on to it

    def _place(self, sighting: Sighting, *, is_over: bool = False) -> None:
        person = self.enrolled(sighting.person_id) if sighting.person_id else None
        if visit := sighting.visit:
            _stretch(visit, sighting)
            if person and visit.stranger:
                self.give_name(visit, person, by_hand=False)
        elif self._counts(sighting, is_over=is_over) and not self.awaits_turn(sighting):
            patience_s = LIVE_PATIENCE_S if self.source.live else NAMING_S
            has_waited = sighting.end - sighting.clear_since >= patience_s
            if person:
                sighting.visit = self._visit_of(person.id, sighting)
            elif sighting.clear and not sighting.person_id and (has_waited or is_over):
                beside = {other.visit.visitor for other in sighting.company if other.visit}
                sighting.visit = self._visit_of(self.strangers.recognise(sighting.clear, beside), sighting)

    def _visit_of(self, visitor: int | Stranger, span: Sighting | Visit, *, by_hand: bool = False) -> Visit:
        """Their open visit, stretched over this span, or else a new one."""
        if visitor in self.open and span.start - self.open[visitor].end > self.absence_s:
            self.close(self.open[visitor])
        new = Visit(self.source.label, self.source.live, span.start, span.end, visitor, camera=self.camera)
        visit = self.open.setdefault(visitor, new)
        _stretch(visit, span)
        visit.by_hand |= by_hand
        if visit is new:
            self.announce(Event("arrived", self.copy_of(visit)))
            self.ledger.enter(visit, is_over=False)
        return visit


def _stretch(visit: Visit, span: Sighting | Visit) -> None:
    visit.start, visit.end = min(visit.start, span.start), max(visit.end, span.end)
    visit.solid, visit.either = visit.solid or span.solid, visit.either or span.either
    if span.best and (visit.best is None or span.best.merit > visit.best.merit):
        visit.best = span.best
