"""Small pictures of people, read only when they are on screen."""

import io
from collections import OrderedDict, deque
from functools import partial

from psygnal import Signal

from headturn.app.gui.state.background import Latest, Worker
from headturn.app.gui.state.directory import Directory
from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.gallery.records import Person
from headturn.gallery.store import Gallery
from headturn.sources.photo import load_photo

MOST_KEPT = 400
MOST_WANTED = 200  # a few screens: what has been scrolled past need not be read
READ_AT_ONCE = 8


class Thumbnails:
    changed = Signal()

    def __init__(self, directory: Directory, worker: Worker) -> None:
        self._directory, self._reads = directory, Latest(worker)
        self._kept: OrderedDict[Person, Image | None] = OrderedDict()
        self._wanted: deque[Person] = deque(maxlen=MOST_WANTED)
        directory.changed.connect(self._drop_the_gone)

    def __len__(self) -> int:
        return len(self._kept)

    def of(self, person: Person) -> Image | None:
        """None until it has been read; then `changed` follows."""
        if person in self._kept:
            self._kept.move_to_end(person)
            return self._kept[person]
        if person not in self._wanted:
            self._wanted.append(person)
            if len(self._wanted) == 1:
                self._read_newest()
        return None

    def _read_newest(self) -> None:
        people = list(self._wanted)[-READ_AT_ONCE:]
        self._reads.submit(partial(_read, self._directory.gallery, people), self._keep)

    def _keep(self, pictures: dict[Person, Image | None]) -> None:
        self._kept |= pictures
        while len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        self._wanted = deque((person for person in self._wanted if person not in pictures), MOST_WANTED)
        if self._wanted:
            self._read_newest()
        self.changed.emit()

    def _drop_the_gone(self) -> None:
        self._reads.discard()
        self._wanted.clear()
        for person in [kept for kept in self._kept if self._directory.find(kept.name) != kept]:
            del self._kept[person]


def _read(gallery: Gallery, people: list[Person]) -> dict[Person, Image | None]:
    return {person: _first_photo(gallery, person) for person in people}


def _first_photo(gallery: Gallery, person: Person) -> Image | None:
    try:
        photos = gallery.photos(person.name)
        return close_up(load_photo(io.BytesIO(photos[0].crop))) if photos else None
    except HeadturnError:
        return None  # someone with a damaged photo must stay in the list, so that they can be removed


def close_up(crop: Image) -> Image:
    """The middle of a gallery's crop, which leaves the face much room."""
    edge = len(crop) // 7
    return crop[edge : len(crop) - edge, edge : len(crop) - edge].copy()
