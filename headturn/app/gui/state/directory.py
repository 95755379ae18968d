"""The people in the gallery, kept in step with it whichever program changes it."""

from dataclasses import dataclass, field
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.work import Polls, Worker
from headturn.core.dictionary import Candidate
from headturn.gallery.names import name_key
from headturn.gallery.records import Person
from headturn.gallery.store import Gallery


@dataclass(frozen=True)
class _Listing:
    stamp: tuple[int, ...] | None = None
    by_key: dict[str, Person] = field(default_factory=dict)  # in order of name
    by_id: dict[int, Person] = field(default_factory=dict)
    checksums: dict[int, set[bytes]] = field(default_factory=dict)  # of each person's photos
    gone: dict[int, set[bytes]] = field(default_factory=dict)  # the same, of everyone who was listed once
    outdates_names: bool = False  # someone in the listing before is renamed or gone
    reuses_ids: bool = False  # an id of the listing before is someone else's now


class Directory:
    changed = Signal()  # other people are listed
    edited = Signal()  # ...because the gallery was changed
    replaced = Signal()  # ...by a file in which the same ids are other people

    def __init__(self, folder: Path, worker: Worker) -> None:
        self.gallery = Gallery(folder)
        self._polls = Polls(worker)
        self._listings: dict[Path, _Listing] = {}  # kept while the demo's gallery stands in

    def __len__(self) -> int:
        return len(self._listing.by_key)

    @property
    def outdates_names(self) -> bool:
        """Whether the last edit renamed or removed someone."""
        return self._listing.outdates_names

    def open(self, folder: Path) -> None:
        self._polls.discard()
        self.gallery = Gallery(folder)
        self.changed.emit()
        self.poll()

    def poll(self) -> None:
        gallery = self.gallery
        self._polls.submit(
            lambda: _read(gallery, self._listings.get(gallery.folder, _Listing())), self._adopt
        )

    def find(self, name: str) -> Person | None:
        return self._listing.by_key.get(name_key(name))

    def by_id(self, person_id: int | None) -> Person | None:
        return self._listing.by_id.get(person_id) if person_id else None

    def is_gone(self, person_id: int) -> bool:
        return person_id in self._listing.gone

    def current(self, candidate: Candidate | None) -> Candidate | None:
        """Under the name that they have now; None if they have been removed since."""
        if candidate is None or self.is_gone(candidate.person_id):
            return None
        person = self.by_id(candidate.person_id)  # the recogniser can hear of someone new first
        return candidate._replace(name=person.name) if person and person.name != candidate.name else candidate

    def has(self, name: str) -> bool:
        """Whether someone is spelled exactly so."""
        person = self.find(name)
        return person is not None and person.name == name

    def search(self, text: str = "") -> list[Person]:
        wanted = name_key(text)
        return [person for key, person in self._listing.by_key.items() if wanted in key]

    @property
    def _listing(self) -> _Listing:
        return self._listings.get(self.gallery.folder, _Listing())

    def _adopt(self, listing: _Listing) -> None:
        before = self._listing
        if listing is not before:
            self._listings[self.gallery.folder] = listing
            if (listing.by_id, listing.checksums) == (before.by_id, before.checksums) and before.stamp:
                return  # only the cache was written to
            if listing.reuses_ids:
                self.replaced.emit()
            if before.stamp:
                self.edited.emit()
            self.changed.emit()


def _read(gallery: Gallery, before: _Listing) -> _Listing:
    stamp = gallery.stamp()
    if stamp == before.stamp:
        return before
    by_id = {person.id: person for person in gallery.people()}
    checksums: dict[int, set[bytes]] = {}
    for _, person_id, _, checksum in gallery.listing():
        checksums.setdefault(person_id, set()).add(checksum)
    names = {(person.id, person.name) for person in by_id.values()}
    known = before.gone | before.checksums  # an undo brings someone back under their id, with their photos
    return _Listing(
        stamp,
        {name_key(person.name): person for person in by_id.values()},
        by_id,
        checksums,
        gone={id_: photos for id_, photos in known.items() if id_ not in by_id},
        outdates_names=any((was.id, was.name) not in names for was in before.by_id.values()),
        reuses_ids=any(photos.isdisjoint(known.get(id_, photos)) for id_, photos in checksums.items()),
    )
