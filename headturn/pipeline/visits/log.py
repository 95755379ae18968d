"""One run's visits at all its sources."""

import threading
import time
from collections.abc import Callable

from headturn.gallery.history.ledger import Ledger
from headturn.gallery.history.records import Stranger, View, Visit
from headturn.gallery.records import Person, Roster
from headturn.gallery.store import Gallery
from headturn.pipeline.results import FrameResult
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.source_visits import LIVE_ABSENCE_S, RECORDED_ABSENCE_S, SourceVisits
from headturn.pipeline.visits.strangers import Strangers
from headturn.sources.source import Source

BREAK_S = 2.0  # a longer silence of a camera, or a longer step of the wall clock, is a break in its time


class VisitLog:
    """Any thread may call it, and one must call `tick` a few times a second.

    announce: gets each event, in order, and must not wait. keep: whether to add to the history.
    """

    def __init__(
        self, gallery: Gallery, announce: Callable[[Event], object] = lambda _: None, *, keep: bool = True
    ) -> None:
        self.gallery, self._announce = gallery, announce
        self._strangers, self._ledger = Strangers(), Ledger(gallery.history, keep=keep)
        self._roster = Roster()
        self._sources: dict[Source, SourceVisits] = {}
        self._heard_s: dict[Source, float] = {}  # of each camera, by the steady clock
        self._zero = 0.0  # the Unix time at which the steady clock read 0
        self._lock, self._looking_up = threading.RLock(), threading.Lock()

    def begin(
        self,
        source: Source,
        descriptor: str,
        absence_s: float | None = None,
        *,
        camera: str | None = None,
        announce: Callable[[Event], object] | None = None,
    ) -> None:
        """Get ready for a run of frames. camera: its saved name. announce: gets its events instead."""
        if absence_s is None:
            absence_s = LIVE_ABSENCE_S if source.live else RECORDED_ABSENCE_S
        with self._lock:
            # A run with another descriptor may be slow to stop, and its probes must not be mixed in.
            for other in list(self._sources) if descriptor != self._strangers.descriptor else [source]:
                self.end(other)
            self._strangers.compare_by(descriptor)
            self._sources[source] = SourceVisits(
                source,
                camera,
                absence_s,
                self._strangers,
                self._ledger,
                announce or self._announce,
                self._enrolled,
            )

    def add(self, result: FrameResult, source: Source, *, ask_turn: bool = False) -> None:
        """Take the next frame of a run that has begun. ask_turn: only a solid head starts a visit."""
        if any(face.person_id and not self._enrolled(face.person_id) for face in result.faces):
            self._look_up_people()  # the recogniser has heard of someone first
        with self._lock:
            if visits := self._sources.get(source):
                at = result.frame.time_s
                if source.live:
                    at, self._heard_s[source] = self._unix_time(result.frame.arrived_s), time.perf_counter()
                    self._ledger.note_watching(at)
                    if at - visits.time > BREAK_S:
                        visits.pass_time(at)
                visits.add(result, at, ask_turn=ask_turn)

    def review(self, result: FrameResult) -> None:
        """Take a recording's frame that was added before: a stranger in it may have been enrolled since."""
        for visit in self._ledger.unsaved(live=False):
            if visit.stranger and (best := visit.best) and best.frame == result.frame.number:
                face = max(
                    result.faces, key=lambda face: face.box.overlap(type(face.box)(*best.box)), default=None
                )
                if face and face.person_id and (person := self._look_up_people().find(face.person_id)):
                    self._hand_over(visit, person, by_hand=False)

    def end(self, source: Source, *, decide: bool = True) -> float | None:
        """Close its visits. Without `decide`, says when the first face that is left undecided appeared."""
        with self._lock:
            self._heard_s.pop(source, None)
            if (visits := self._sources.pop(source, None)) is None:
                return None
            undecided = [each.start for each in visits.sightings.values() if not (each.visit or decide)]
            visits.finish(decide=decide)
            return min(undecided, default=None)

    def tick(self) -> None:
        """End the visits that no frame will, and save. It fails for as long as anything cannot be saved."""
        try:
            self._look_up_people()
        finally:
            with self._lock:
                now = self._unix_time(now_s := time.perf_counter())
                for source, visits in self._sources.items():
                    visits.pass_time(
                        now if now_s - self._heard_s.get(source, now_s) > BREAK_S else visits.time
                    )
        self._ledger.save()

    def close(self) -> None:
        """End every visit, and save. It fails if any visit is lost."""
        with self._lock:
            for source in list(self._sources):
                self.end(source)
        self._ledger.close()

    def present(self) -> list[Visit]:
        """Copies of the visits that go on."""
        with self._lock:
            return [each.copy_of(visit) for each in self._sources.values() for visit in each.open.values()]

    def awaiting_turn(self, source: Source) -> set[int]:
        """The tracks there that need a head turn to make a visit."""
        with self._lock:
            visits = self._sources.get(source)
            return (
                {track for track, each in visits.sightings.items() if visits.awaits_turn(each)}
                if visits
                else set()
            )

    def strangers_in_view(self, source: Source) -> dict[int, Stranger]:
        """By track."""
        with self._lock:
            sightings = self._sources[source].sightings if source in self._sources else {}
            visitors = {track: each.visit.visitor for track, each in sightings.items() if each.visit}
        return {track: visitor for track, visitor in visitors.items() if isinstance(visitor, Stranger)}

    def unsaved(self, *, live: bool) -> list[Visit]:
        """Copies of the visits that are only in memory: at cameras, or else in recordings."""
        pairs = ((visit, visit.named_by(self._roster)) for visit in self._ledger.unsaved(live=live))
        # At a camera, the history shows a face that matched two names once those are merged.
        return [named for visit, named in pairs if named and not (live and visit.stranger and named.name)]

    def forget(self, *, live: bool) -> None:
        """Drop the visits that are over and only in memory, and with those at cameras, strangers' faces."""
        with self._lock:
            going_on = {visit.serial: visit.visitor for visit in self.present()}
            for visit in self._ledger.unsaved(live=live):
                if visit.serial not in going_on:
                    self._ledger.withdraw(visit)
            if live:
                self._strangers.keep_only(
                    {*going_on.values(), *(v.visitor for v in self.unsaved(live=False))}
                )

    def clear(self) -> None:
        """Erase every visit at a camera."""
        self.forget(live=True)  # first, or else what has just ended would be saved afterwards
        self.gallery.history.clear()

    def give_name(self, stranger: Stranger, person: Person) -> None:
        """Make all of a stranger's visits, in memory and in the history, this person's."""
        self._look_up_people()
        with self._lock:
            for visit in self._in_memory():
                if visit.visitor == stranger:
                    self._hand_over(visit, person)
            self._strangers.forget(stranger)
        self._ledger.save(at_once=True)
        self.gallery.history.give_name(stranger, person)

    def correct(self, visit: Visit, name: str | None) -> None:
        """Give one visit, in memory or in the history, to someone who is enrolled. None deletes it."""
        history, person = self.gallery.history, None if name is None else self.gallery.enrolled(name)
        self._look_up_people()
        with self._lock:
            if own := next((each for each in self._in_memory() if each.serial == visit.serial), None):
                self._hand_over(own, person)
        self._ledger.save(at_once=True)
        if not own:
            history.reassign(visit, person.name) if person else history.delete(visit)

    def best_view(self, stranger: Stranger) -> View | None:
        with self._lock:
            return next((v.best for v in self._in_memory() if v.visitor == stranger and v.best), None)

    def _in_memory(self) -> set[Visit]:
        going_on = (visit for each in self._sources.values() for visit in each.open.values())
        return {*going_on, *self._ledger.unsaved(live=True), *self._ledger.unsaved(live=False)}

    def _hand_over(self, visit: Visit, person: Person | None, *, by_hand: bool = True) -> None:
        with self._lock:
            for visits in self._sources.values():
                if visits.open.get(visit.visitor) is visit:
                    if person and visit.stranger:
                        return visits.give_name(visit, person, by_hand=by_hand)
                    visits.close(visit)
            self._ledger.withdraw(visit)
            return (
                self._ledger.enter(visit.given_to(person, by_hand=by_hand), is_over=True) if person else None
            )

    def _unix_time(self, steady_s: float) -> float:
        """Lengths come from the steady clock, which a suspend or a setting parts from the wall clock."""
        zero = time.time() - time.perf_counter()
        if abs(zero - self._zero) > BREAK_S:
            self._zero = zero
            for camera in self._heard_s:
                self._sources[camera].finish()
        return self._zero + steady_s

    def _enrolled(self, person_id: int) -> Person | None:
        return self._roster.people.get(person_id)

    def _look_up_people(self) -> Roster:
        with self._looking_up:  # or a slower thread would put an older roster in place
            self._roster = self.gallery.roster()
            return self._roster
