"""A run's visits on their way into the history, and those that stay in memory instead."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from weakref import WeakKeyDictionary

from headturn.gallery.history.records import Stranger, Visit
from headturn.gallery.history.store import Saving
from headturn.gallery.identities import Identities, Identity
from headturn.pipeline.visits.strangers import Strangers

MOST_REMEMBERED = 20_000  # about 15 MB: they keep no pictures
SAVING_PERIOD_S = 3.0  # of a visit that goes on: what a kill can lose


@dataclass
class _Entry:
    visit: Visit
    visitor: Identity | Stranger
    is_open: bool = True
    row: int | None = None
    offered: Visit | None = None  # as the history last saw it

    def is_due(self, now: float) -> bool:
        was = self.offered
        if was is None or not self.is_open:
            return True
        return was.seconds != self.visit.seconds and now - was.end >= SAVING_PERIOD_S


class Ledger:
    def __init__(self, strangers: Strangers) -> None:
        self._strangers = strangers
        self._entries: dict[int, _Entry] = {}  # by serial: visits that go on, or are yet to be offered
        self._remembered: dict[int, Visit] = {}  # those that are over, and are not in the history
        self._first_owners: WeakKeyDictionary[Visit, Identity] = WeakKeyDictionary()  # merges can be undone
        self.withdrawn: list[int] = []

    def unsaved(self) -> list[Visit]:
        """The visits themselves, which the history does not hold."""
        return [*self._remembered.values(), *(e.visit for e in self._entries.values() if e.row is None)]

    def over(self, stranger: Stranger) -> list[Visit]:
        """Their visits that have ended, and are in memory still."""
        ended = (entry.visit for entry in self._entries.values() if not entry.is_open)
        return [visit for visit in (*self._remembered.values(), *ended) if visit.visitor == stranger]

    def open(self, visit: Visit, visitor: Identity | Stranger) -> None:
        self._entries[visit.serial] = _Entry(visit, visitor)

    def close(self, visit: Visit) -> None:
        visit.best = None
        self._entries[visit.serial].is_open = False
        if not visit.live or len(self._entries) > MOST_REMEMBERED:  # as when the disk has long been full
            self._retire(visit.serial)

    def reassign(self, visit: Visit, identity: Identity) -> None:
        """A visit that is over has got a name, and so may belong in the history now."""
        self._remembered.pop(visit.serial, None)
        self._entries.setdefault(visit.serial, _Entry(visit, identity)).visitor = identity
        self.close(visit)

    def follow(self, before: Identities, now: Identities) -> None:
        """Carry renames, merges and removals."""
        identity_of = cache(lambda person_id: before.of(before.people[person_id]))
        successor_of = cache(lambda person_id: now.successor(person_id, before))
        for visit in [*self._remembered.values(), *(entry.visit for entry in self._entries.values())]:
            if isinstance(visit.visitor, int):
                first_owner = self._first_owners.setdefault(visit, identity_of(visit.visitor))
                if person := now.same(first_owner) or successor_of(visit.visitor):
                    visit.visitor, visit.name = person.id, person.name
                    if entry := self._entries.get(visit.serial):
                        entry.visitor = now.of(person)
                else:
                    self._remembered.pop(visit.serial, None)
                    self._entries.pop(visit.serial, None)

    def withdraw(self, visits: Iterable[Visit]) -> None:
        """As if they had never been."""
        for visit in visits:
            self._remembered.pop(visit.serial, None)
            if (entry := self._entries.pop(visit.serial, None)) and entry.row:
                self.withdrawn.append(entry.row)

    def due(self, now: float) -> list[Saving]:
        """Copies of the live visits that have changed enough, for another thread to save."""
        savings = []
        for entry in self._entries.values():
            if entry.visit.live and entry.is_due(now):
                is_new_look = entry.row is None or not entry.is_open
                stranger = entry.visitor if isinstance(entry.visitor, Stranger) and is_new_look else None
                view = self._strangers.best_view(stranger) if stranger else None
                savings.append(Saving(replace(entry.visit), entry.visitor, entry.row, view and view.crop))
        return savings

    def note_saved(self, savings: Iterable[Saving], rows: dict[int, int]) -> None:
        for visit, *_ in savings:
            if entry := self._entries.get(visit.serial):
                entry.offered, entry.row = visit, rows.get(visit.serial)
                if not entry.is_open and visit.end == entry.visit.end:
                    self._retire(visit.serial)
            elif visit.serial in rows and visit.serial not in self._remembered:
                self.withdrawn.append(rows[visit.serial])  # it was withdrawn while it was being saved

    def _retire(self, serial: int) -> None:
        if (entry := self._entries.pop(serial)).row is None:
            self._remembered[serial] = entry.visit
            if len(self._remembered) > MOST_REMEMBERED:
                del self._remembered[next(iter(self._remembered))]
