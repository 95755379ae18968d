"""The people in the gallery, kept in step with it whichever program changes it."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from psygnal import Signal

from headturn.app.gui.state.work import Polls, Worker
from headturn.gallery.names import name_key
from headturn.gallery.records import Person, Roster
from headturn.gallery.store import Gallery


class _Listing(NamedTuple):
    roster: Roster
    by_key: dict[str, Person]  # in order of name


class Directory:
    changed = Signal()  # other people are listed
    edited = Signal()  # ...because the gallery was changed

    def __init__(self, folder: Path, worker: Worker) -> None:
        self.gallery = Gallery(folder)
        self.removed: set[int] = set()  # by the last edit
        self.outdates_names = False  # whether the last edit renamed, merged or removed someone
        self._polls = Polls(worker)
        self._listing, self._has_read = _Listing(Roster(), {}), False

    def __len__(self) -> int:
        return len(self._listing.by_key)

    def open(self, folder: Path) -> None:
        self._polls.discard()
        self.gallery = Gallery(folder)
        self._listing, self._has_read = _Listing(Roster(), {}), False
        self.changed.emit()
        self.poll()

    def poll(self) -> None:
        self._polls.submit(partial(_read, self.gallery, self._listing), self._adopt)

    def find(self, name: str) -> Person | None:
        return self._listing.by_key.get(name_key(name))

    def by_id(self, person_id: int | None) -> Person | None:
        """It follows merges. None for someone who was removed, or who is newer than the last poll."""
        return self._listing.roster.find(person_id) if person_id else None

    def has(self, name: str) -> bool:
        """Whether someone is spelled exactly so."""
        person = self.find(name)
        return person is not None and person.name == name

    def search(self, text: str = "") -> list[Person]:
        wanted = name_key(text)
        return [person for key, person in self._listing.by_key.items() if wanted in key]

    def _adopt(self, listing: _Listing) -> None:
        before, now, had_read = self._listing.roster.people, listing.roster.people, self._has_read
        self._listing, self._has_read = listing, True
        if before is now or before == now:  # a cache may have been written to
            return
        self.removed = before.keys() - now.keys()
        self.outdates_names = any(id_ not in now or now[id_].name != was.name for id_, was in before.items())
        if had_read:
            self.edited.emit()
        self.changed.emit()


def _read(gallery: Gallery, before: _Listing) -> _Listing:
    roster = gallery.roster()
    if roster is before.roster:
        return before
    return _Listing(roster, {name_key(person.name): person for person in roster.people.values()})
