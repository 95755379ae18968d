"""The people in the gallery, kept in step with it whichever program changes it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from headturn.app.gui.state.background import Latest, Worker
from headturn.app.gui.state.events import Event
from headturn.app.gui.state.notices import Notices
from headturn.gallery.names import name_key
from headturn.gallery.records import Person
from headturn.gallery.store import Gallery

Renames = Mapping[str, str | None]  # from the old name to the new, or to None for someone removed


@dataclass(frozen=True)
class _Listing:
    revision: int | None = None
    by_key: dict[str, Person] = field(default_factory=dict)  # in order of name
    renames: Renames = field(default_factory=dict)  # since the listing before


class Directory:
    def __init__(self, folder: Path, worker: Worker, notices: Notices) -> None:
        self.changed = Event()  # other people are listed
        self.edited = Event()  # ...because the gallery was changed, as `renames` tells
        self.gallery = Gallery(folder)
        self._worker, self._notices = worker, notices
        self._polls = Latest(worker, self._report_once)
        self._listings: dict[Path, _Listing] = {}  # kept while the demo's gallery stands in
        self._reported = ""

    def __len__(self) -> int:
        return len(self._listing.by_key)

    @property
    def renames(self) -> Renames:
        return self._listing.renames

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

    def has(self, name: str) -> bool:
        """Whether someone is spelled exactly so."""
        person = self.find(name)
        return person is not None and person.name == name

    def search(self, text: str = "") -> list[Person]:
        wanted = name_key(text)
        return [person for key, person in self._listing.by_key.items() if wanted in key]

    def rename(self, old: str, new: str) -> None:
        self._edit(partial(self.gallery.rename, old, new), lambda person: f"Renamed {old} to {person.name}.")

    def remove(self, name: str) -> None:
        self._edit(partial(self.gallery.remove, name), lambda person: f"Removed {person.name}.")

    @property
    def _listing(self) -> _Listing:
        return self._listings.get(self.gallery.folder, _Listing())

    def _edit(self, work: Callable[[], Person], confirmation: Callable[[Person], str]) -> None:
        self._worker.submit(work, lambda person: self._notices.confirm(confirmation(person)))
        self.poll()

    def _adopt(self, listing: _Listing) -> None:
        before, self._reported = self._listing, ""
        if listing is not before:
            self._listings[self.gallery.folder] = listing
            if before.revision is not None:
                self.edited.emit()
            self.changed.emit()

    def _report_once(self, error: Exception) -> None:
        """A damaged gallery fails at every poll, and its message must stay dismissed."""
        if str(error) != self._reported:
            self._reported = str(error)
            self._notices.report(error)


def _read(gallery: Gallery, before: _Listing) -> _Listing:
    revision = gallery.revision()
    if revision == before.revision:
        return before
    people = gallery.people()
    names = {person.id: person.name for person in people}
    renames = {old.name: names.get(old.id) for old in before.by_key.values() if names.get(old.id) != old.name}
    return _Listing(revision, {name_key(person.name): person for person in people}, renames)
