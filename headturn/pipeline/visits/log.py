"""One run's visits at all its sources."""

import threading
import time
from collections.abc import Callable

from headturn.errors import HeadturnError
from headturn.gallery.history.ledger import Ledger
from headturn.gallery.history.records import Stranger, Visit
from headturn.gallery.records import Person, Roster
from headturn.gallery.store import Gallery
from headturn.pipeline.enrolment.best_view import CanEnrol, enrol_view
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.results import FrameResult
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.source_visits import BREAK_S, LIVE_ABSENCE_S, RECORDED_ABSENCE_S, SourceVisits
from headturn.pipeline.visits.strangers import Strangers
from headturn.sources.source import Source


class VisitLog:
    """Any thread may call it, and one must call `tick` a few times a second. keep: add to the history."""

    def __init__(self, gallery: Gallery, *, keep: bool = True) -> None:
        self.gallery = gallery
        self._strangers, self._ledger = Strangers(), Ledger(gallery.history, keep=keep)
        self._roster = Roster()
        self._sources: dict[Source, SourceVisits] = {}
        self._heard_s: dict[Source, float] = {}  # of each camera, by the steady clock
        self._zero = 0.0  # the Unix time at which the steady clock read 0
        self._lock, self._looking_up = threading.RLock(), threading.Lock()

    def begin(
        self,
        source: Source,
        absence_s: float | None = None,
        *,
        camera: str | None = None,
        announce: Callable[[Event], object],
    ) -> None:
        """Get ready for a run of frames. camera: its saved name. announce: must not wait."""
        if absence_s is None:
            absence_s = LIVE_ABSENCE_S if source.live else RECORDED_ABSENCE_S
        with self._lock:
            self.end(source)
            self._sources[source] = SourceVisits(
                source, camera, absence_s, self._strangers, self._ledger, announce, self._enrolled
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
                visits.add(result, at, ask_turn=ask_turn)

    def end(self, source: Source) -> None:
        with self._lock:
            self._heard_s.pop(source, None)
            if visits := self._sources.pop(source, None):
                visits.finish()

    def tick(self) -> None:
        """End the visits that no frame will, and save. It fails for as long as anything cannot be saved."""
        with self._lock:
            now = self._unix_time(now_s := time.perf_counter())
            for camera, heard_s in self._heard_s.items():
                if now_s - heard_s > BREAK_S:
                    self._sources[camera].pass_time(now)
        self._look_up_people()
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
            if (visits := self._sources.get(source)) is None:
                return set()
            return {track for track, each in visits.sightings.items() if visits.awaits_turn(each)}

    def strangers_in_view(self, source: Source) -> dict[int, Stranger]:
        """By track."""
        with self._lock:
            sightings = self._sources[source].sightings if source in self._sources else {}
            visitors = {track: each.visit.visitor for track, each in sightings.items() if each.visit}
        return {track: visitor for track, visitor in visitors.items() if isinstance(visitor, Stranger)}

    def unsaved(self) -> list[Visit]:
        """Copies of the visits at cameras that are only in memory."""
        pairs = ((visit, visit.named_by(self._roster)) for visit in self._ledger.unsaved())
        # A face that matched two names is in the history, which shows it once those are merged.
        return [named for visit, named in pairs if named and named.stranger == visit.stranger]

    def clear(self) -> None:
        """Erase every visit, and the faces of the strangers who have left."""
        with self._lock:
            self._ledger.forget_the_past()  # first, or else what has just ended would be saved afterwards
            self._strangers.keep_only({visit.visitor for visit in self.present()})
        self.gallery.history.clear()

    def name_stranger(
        self, recogniser: CanEnrol, visit: Visit, name: str, *, force: bool = False
    ) -> Enrolled:
        """This visit's face becomes a photo of `name`, and all the stranger's visits become theirs."""
        if not isinstance(stranger := visit.visitor, Stranger):
            raise HeadturnError(f"That visit is {visit.name}'s; choose a stranger's.")
        view = visit.best or self.gallery.history.crop_of(visit)
        enrolled = enrol_view(recogniser, visit.who, view, name, force=force)
        self._hand_over(lambda each: each.visitor == stranger, enrolled.person)
        with self._lock:
            self._strangers.forget(stranger)
        self.gallery.history.give_name(stranger, enrolled.person)
        return enrolled

    def correct(self, visit: Visit, name: str | None) -> None:
        """Give one visit, in memory or in the history, to someone who is enrolled. None deletes it."""
        history, person = self.gallery.history, None if name is None else self.gallery.enrolled(name)
        if not self._hand_over(lambda each: each.serial == visit.serial, person):
            history.reassign(visit, person.name) if person else history.delete(visit)

    def _hand_over(self, is_meant: Callable[[Visit], bool], person: Person | None) -> bool:
        """Give visits in memory to this person, or else drop them. Says whether there were any."""
        self._look_up_people()
        with self._lock:
            place_of = {visit: each for each in self._sources.values() for visit in each.open.values()}
            meant = list(filter(is_meant, dict.fromkeys([*place_of, *self._ledger.unsaved()])))
            for visit in meant:
                if visit in place_of and visit.stranger and person:
                    place_of[visit].give_name(visit, person, by_hand=True)
                    continue
                if visit in place_of:
                    place_of[visit].close(visit)
                self._ledger.withdraw(visit)
                if person:
                    self._ledger.enter(visit.given_to(person), is_over=True)
        self._ledger.save(at_once=True)
        return bool(meant)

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

    def _look_up_people(self) -> None:
        with self._looking_up:  # or a slower thread would put an older roster in place
            self._roster = self.gallery.roster()
