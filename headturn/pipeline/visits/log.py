"""One run's visits at all its sources, kept in step with the gallery and saved to its history."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from headturn.gallery.history.records import Stranger, View, Visit
from headturn.gallery.identities import Identities
from headturn.gallery.records import Person
from headturn.gallery.store import Gallery
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.ledger import Ledger
from headturn.pipeline.visits.source_visits import SourceVisits
from headturn.pipeline.visits.strangers import Strangers
from headturn.sources.source import Source

SILENT_AFTER_S = 2.0  # then the clock ends a camera's visits, since no frame will
EXPIRY_PERIOD_S = 3600.0


class VisitLog:
    """Any thread may call it, and one must call `tick` a few times a second.

    announce: gets each event, in order, and must not wait. keep: whether to use the history at all.
    """

    def __init__(
        self, gallery: Gallery, announce: Callable[[Event], object] = lambda _: None, *, keep: bool = True
    ) -> None:
        self.gallery = gallery
        self._announce, self._keep = announce, keep
        self._strangers = Strangers()
        self._ledger = Ledger(self._strangers)
        self._identities = Identities([], [])
        self._sources: dict[Source, SourceVisits] = {}
        self._heard_at: dict[Source, float] = {}
        self._expired_at = 0.0
        self._lock, self._saving, self._following = threading.RLock(), threading.Lock(), threading.Lock()

    def begin(
        self,
        source: Source,
        descriptor: str,
        absence_s: float | None = None,
        *,
        camera: str | None = None,
        announce: Callable[[Event], object] | None = None,
    ) -> None:
        """Get ready for a run of frames. descriptor: the name of what made their probes."""

        def note(event: Event, visit: Visit) -> None:
            self._note(event, visit)
            (announce or self._announce)(event)

        with self._lock:
            # A run with another descriptor may be slow to stop, and its probes must not be mixed in.
            for other in list(self._sources) if descriptor != self._strangers.descriptor else [source]:
                self.end(other)
            self._strangers.compare_by(descriptor)
            self._sources[source] = SourceVisits(
                source.label, self._strangers, note, live=source.live, absence_s=absence_s, camera=camera
            )

    def add(self, result: FrameResult, source: Source, *, ask_turn: bool = False) -> None:
        """Take the next frame of a run that has begun. ask_turn: only a solid head starts a visit."""
        frame = result.frame
        at = time.time() - (time.perf_counter() - frame.arrived_s) if source.live else frame.time_s
        if not all(map(self._is_current, result.faces)):
            self._follow_gallery()
        with self._lock:
            if visits := self._sources.get(source):
                self._heard_at[source] = time.time()
                current = replace(result, faces=list(filter(self._is_current, result.faces)))
                visits.add(current, at, ask_turn=ask_turn)

    def review(self, result: FrameResult) -> None:
        """Take a recording's frame that was added before: a stranger in it may have been enrolled since."""
        if not all(map(self._is_current, result.faces)):
            self._follow_gallery()
        with self._lock:
            time_s = result.frame.time_s
            here = [v for v in self._ledger.unsaved() if not v.live and v.start <= time_s <= v.end]
            for face in filter(self._is_current, result.faces):
                person = self._identities.people.get(face.person_id or 0)
                # Someone who has a visit here already is beside the stranger, however alike they are.
                if person and all(visit.visitor != person.id for visit in here):
                    alike = [visit for visit in here if self._strangers.is_like(visit.visitor, face.probe)]
                    if len(alike) == 1:
                        self._give_name(alike[0], person)

    def end(self, source: Source, *, decide: bool = True) -> float | None:
        """Close its visits. Without `decide`, says when the first face that is left undecided appeared."""
        with self._lock:
            self._heard_at.pop(source, None)
            if (visits := self._sources.get(source)) is None:
                return None
            undecided_since = None if decide else visits.undecided_since
            visits.finish(decide=decide)
            del self._sources[source]
            return undecided_since

    def tick(self) -> None:
        """Follow the gallery, end visits at silent cameras, and save. What fails is tried again next time."""
        now = time.time()
        with self._lock:
            for source, heard_at in self._heard_at.items():
                if source.live and abs(now - heard_at) > SILENT_AFTER_S:
                    self._sources[source].pass_time(now)
        self._follow_gallery()
        with self._saving:
            with self._lock:
                savings, withdrawn = self._ledger.due(now), list(self._ledger.withdrawn)
            is_needed = self._keep and (savings or withdrawn)
            rows = self.gallery.history.save(savings, withdrawn) if is_needed else {}
            with self._lock:
                del self._ledger.withdrawn[: len(withdrawn)]
                self._ledger.note_saved(savings, rows)
            if self._keep and abs(now - self._expired_at) > EXPIRY_PERIOD_S:
                self.gallery.history.expire()
                self._expired_at = now

    def close(self) -> None:
        """End every visit, and save."""
        with self._lock:
            for source in list(self._sources):
                self.end(source)
        self.tick()

    def present(self) -> list[Visit]:
        """Copies of the visits that go on."""
        with self._lock:
            return [replace(visit) for each in self._sources.values() for visit in each.open.values()]

    def awaiting_turn(self, source: Source) -> set[int]:
        """The tracks there that need a head turn to make a visit."""
        with self._lock:
            return self._sources[source].awaiting_turn if source in self._sources else set()

    def unsaved(self, *, live: bool) -> list[Visit]:
        """Copies of the visits that are only in memory: at recordings, or else at cameras."""
        with self._lock:
            return [replace(visit) for visit in self._ledger.unsaved() if visit.live == live]

    def forget(self, *, live: bool) -> None:
        """Drop the visits that are over and only in memory, and with those at cameras, strangers' faces."""
        with self._lock:
            going_on = {visit.serial: visit.visitor for visit in self.present()}
            over = [v for v in self._ledger.unsaved() if v.live == live and v.serial not in going_on]
            self._ledger.withdraw(over)
            if live:
                self._strangers.keep_only({*going_on.values(), *(v.visitor for v in self._ledger.unsaved())})

    def best_view(self, stranger: Stranger) -> View | None:
        """From any of their visits in this run."""
        with self._lock:
            return self._strangers.best_view(stranger)

    def give_name(self, stranger: Stranger, person: Person) -> None:
        """Make all of a stranger's visits, in memory and in the history, this person's."""
        self._follow_gallery()
        with self._saving:
            with self._lock:
                for visits in self._sources.values():
                    if visit := visits.open.get(stranger):
                        visits.give_name(visit, person.id, person.name)
                for visit in self._ledger.over(stranger):
                    self._give_name(visit, person)
                self._strangers.forget(stranger)
            if self._keep:
                self.gallery.history.give_name(stranger, person)

    def _give_name(self, visit: Visit, person: Person) -> None:
        for visits in self._sources.values():
            if visits.open.get(visit.visitor) is visit:
                return visits.give_name(visit, person.id, person.name)
        visit.visitor, visit.name = person.id, person.name
        return self._ledger.reassign(visit, self._identities.of(person))

    def _note(self, event: Event, visit: Visit) -> None:
        if event.became or event.flat:
            self._ledger.withdraw([visit])
        elif event.kind == "left":
            self._ledger.close(visit)
        elif isinstance(visit.visitor, Stranger):
            self._ledger.open(visit, visit.visitor)
        else:
            self._ledger.open(visit, self._identities.of(self._identities.people[visit.visitor]))

    def _is_current(self, face: FaceResult) -> bool:
        """The recogniser hears of the gallery's changes a moment before or after we do."""
        person = self._identities.people.get(face.person_id or 0)
        return face.name is None or (person is not None and person.name == face.name)

    def _follow_gallery(self) -> None:
        with self._following:  # a large gallery takes a while to read, and frames go on meanwhile
            before, now = self._identities, self.gallery.identities()
            if now is before:
                return
            with self._lock:
                for visits in self._sources.values():
                    visits.follow(lambda person_id: now.same(before.of(before.people[person_id])))
                self._identities = now
                self._ledger.follow(before, now)
