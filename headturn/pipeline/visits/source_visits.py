"""The tracks of one source, joined into visits."""

from collections.abc import Callable
from dataclasses import replace

from headturn.gallery.history.records import Stranger, Visit
from headturn.gallery.records import Person
from headturn.pipeline.results import FrameResult
from headturn.pipeline.visits.appearance import Appearance
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.strangers import Strangers

LIVE_ABSENCE_S, RECORDED_ABSENCE_S = 30.0, 3.0
# How long a readable face may wait for a name before it is a stranger. Nobody waits at a recording.
LIVE_PATIENCE_S, RECORDED_PATIENCE_S = 0.5, 5.0
LONGEST_HOLD_S = 5.0  # a departure waits so long for a face that may turn out to be the same person


class SourceVisits:
    """announce: gets each event, with the visit itself, which goes on changing until it has left."""

    def __init__(
        self,
        label: str,
        strangers: Strangers,
        announce: Callable[[Event, Visit], object],
        *,
        live: bool,
        absence_s: float | None = None,
        camera: str | None = None,
    ) -> None:
        self._camera = camera
        self._absence_s = (LIVE_ABSENCE_S if live else RECORDED_ABSENCE_S) if absence_s is None else absence_s
        self.open: dict[int | Stranger, Visit] = {}
        self._live = live
        self._label, self._strangers, self._announce = label, strangers, announce
        self._patience_s = LIVE_PATIENCE_S if live else RECORDED_PATIENCE_S
        self._ask_turn = False
        self._pictures: set[int] = set()  # tracks that have been flat, and not solid since
        self._appearances: dict[int, Appearance] = {}  # by track
        self._company: dict[Appearance, set[Appearance]] = {}  # who shared a frame with each undecided one

    @property
    def undecided_since(self) -> float | None:
        """When the first face that may yet make a visit appeared."""
        return min((appearance.start for appearance in self._company), default=None)

    @property
    def awaiting_turn(self) -> set[int]:
        """The tracks that need a head turn to make a visit."""
        return {track for track, each in self._appearances.items() if self._awaits_turn(each)}

    def add(self, result: FrameResult, time: float, *, ask_turn: bool = False) -> None:
        """ask_turn: only a head that has been seen to be solid starts a visit."""
        self._ask_turn = ask_turn
        if self._live or ask_turn:
            self._note_pictures(result)
        in_view = []
        for seen in result.faces:
            if seen.track is None or seen.track in self._pictures:
                continue
            appearance = self._appearances.get(seen.track)
            if appearance and seen.person_id and appearance.person_id not in (None, seen.person_id):
                self._end(seen.track)  # the track has passed to someone else
            if seen.track not in self._appearances:
                self._appearances[seen.track] = Appearance(time, must_move=self._live)
                self._company[self._appearances[seen.track]] = set()
            in_view.append(self._appearances[seen.track])
            in_view[-1].see(seen, result, time)
        for appearance in in_view:
            if appearance in self._company and appearance.counts and appearance.probe is not None:
                self._company[appearance].update(other for other in in_view if other.counts)
            self._place(appearance)
        for track, appearance in list(self._appearances.items()):
            is_over = track not in result.live_tracks or abs(time - appearance.end) > self._absence_s
            if is_over and appearance not in in_view:
                self._end(track)
        self.pass_time(time)

    def pass_time(self, time: float) -> None:
        """Let go of those who have been away for long enough, or whose clock has been set back."""
        for visit in list(self.open.values()):
            due = visit.end + self._absence_s
            is_held = time < due + LONGEST_HOLD_S and any(
                visit.end <= each.start <= due and each.end == time for each in self._company
            )
            if (time > due and not is_held) or time < visit.end - self._absence_s:
                self.close(visit)

    def finish(self, *, decide: bool = True) -> None:
        """End every visit. decide: faces that still wait for a name are strangers, or else nobody."""
        for track in list(self._appearances):
            self._end(track, decide=decide)
        for visit in list(self.open.values()):
            self.close(visit)

    def close(self, visit: Visit) -> None:
        """If the person is still in view, their track starts afresh."""
        for track in [track for track, each in self._appearances.items() if each.visit is visit]:
            self._end(track)
        del self.open[visit.visitor]
        self._announce(Event("left", replace(visit)), visit)

    def follow(self, now: Callable[[int], Person | None]) -> None:
        """now: who an id of the gallery is now; None if it is gone, or is someone else's."""
        for track, appearance in list(self._appearances.items()):
            if appearance.person_id and not now(appearance.person_id):
                self._end(track, decide=False)
            elif appearance.person and (person := now(appearance.person.person_id)):
                appearance.person = appearance.person._replace(name=person.name)
        for visit in list(self.open.values()):
            if isinstance(visit.visitor, int):
                if person := now(visit.visitor):
                    visit.name = person.name
                else:
                    self.close(visit)

    def give_name(self, visit: Visit, person_id: int, name: str) -> None:
        """A stranger's open visit becomes this person's, or a part of the one that they have."""
        del self.open[visit.visitor]
        self._announce(Event("left", replace(visit), became=name), visit)
        own = self._visit_of(person_id, name, visit)
        for appearance in self._appearances.values():
            if appearance.visit is visit:
                appearance.visit = own

    def _note_pictures(self, result: FrameResult) -> None:
        self._pictures &= result.live_tracks - {seen.track for seen in result.faces if seen.flat is False}
        for track in [seen.track for seen in result.faces if seen.flat and seen.track is not None]:
            self._pictures.add(track)
            appearance = self._appearances.get(track)
            self._end(track, decide=False)
            if appearance and (visit := appearance.visit) and not visit.solid:
                is_shared = any(other.visit is visit for other in self._appearances.values())
                if visit.start == appearance.start and not is_shared:
                    del self.open[visit.visitor]
                    self._announce(Event("left", replace(visit), flat=True), visit)

    def _awaits_turn(self, appearance: Appearance) -> bool:
        """Someone who has turned once need not do so again each time that their track breaks."""
        is_here = appearance.visit is not None or appearance.person_id in self.open
        return self._ask_turn and not (appearance.solid or is_here)

    def _end(self, track: int, *, decide: bool = True) -> None:
        if (appearance := self._appearances.pop(track, None)) is None:
            return
        if decide and appearance.visit is None:
            self._place(appearance, at_once=True)
        if (
            appearance.visit
            and isinstance(appearance.visit.visitor, Stranger)
            and appearance.probe is not None
        ):
            self._strangers.learn(appearance.visit.visitor, appearance.probe)
        self._company.pop(appearance, None)

    def _place(self, appearance: Appearance, *, at_once: bool = False) -> None:
        person = appearance.person
        if appearance.visit is None and appearance.counts and not self._awaits_turn(appearance):
            if person:
                self._join(appearance, person.person_id, person.name)
            elif stranger := self._stranger_in(appearance, at_once):
                self._join(appearance, stranger, None)
        elif appearance.visit and person and isinstance(appearance.visit.visitor, Stranger):
            self.give_name(appearance.visit, person.person_id, person.name)
        if (visit := appearance.visit) and (view := appearance.best):
            _stretch(visit, appearance)
            if isinstance(visit.visitor, Stranger):
                self._strangers.offer(visit.visitor, view)

    def _stranger_in(self, appearance: Appearance, at_once: bool) -> Stranger | None:
        if appearance.probe is None or appearance.readable_since is None:
            return None
        if not at_once and appearance.end - appearance.readable_since < self._patience_s:
            return None
        elsewhere = {other.visit.visitor for other in self._company[appearance] if other.visit}
        return self._strangers.recognise(appearance.probe, elsewhere)

    def _join(self, appearance: Appearance, visitor: int | Stranger, name: str | None) -> None:
        appearance.visit = self._visit_of(visitor, name, appearance)
        self._company.pop(appearance, None)

    def _visit_of(self, visitor: int | Stranger, name: str | None, span: Appearance | Visit) -> Visit:
        """Their open visit, stretched over this span, or else a new one."""
        if visitor in self.open and span.start - self.open[visitor].end > self._absence_s:
            self.close(self.open[visitor])
        if visit := self.open.get(visitor):
            _stretch(visit, span)
        else:
            visit = self.open[visitor] = Visit(self._label, self._live, span.start, span.end, visitor, name)
            visit.camera = self._camera
            _stretch(visit, span)
            self._announce(Event("arrived", replace(visit)), visit)
        return visit


def _stretch(visit: Visit, span: Appearance | Visit) -> None:
    visit.start, visit.end = min(visit.start, span.start), max(visit.end, span.end)
    visit.solid |= span.solid
    if span.best and (visit.best is None or span.best.merit > visit.best.merit):
        visit.best = span.best
