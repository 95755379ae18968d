"""The gallery: people, their face crops, and a cache of what is computed from the crops."""

import logging
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import batched
from pathlib import Path
from typing import Self

from headturn.errors import HeadturnError
from headturn.folders import gallery_folder
from headturn.gallery import changes, edits, format_1
from headturn.gallery.database import Database
from headturn.gallery.history.store import History
from headturn.gallery.names import clean_name, new_name
from headturn.gallery.queries import everyone, find_person, find_photo, holders, photo_ids_of, require_person
from headturn.gallery.records import Change, Counts, NewPhoto, Person, Roster, StoredPhoto
from headturn.gallery.schema import LAYOUT

logger = logging.getLogger(__name__)

FILE_NAME = "gallery.sqlite"
_BATCH = 200  # cache entries in one transaction: a few megabytes, and a lock that is soon released


class Gallery:
    """Any number of threads and processes may use one gallery. Nothing is created until the first write."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = Path(folder or gallery_folder()).absolute()
        self.path = self.folder / FILE_NAME
        self.history = History(self.folder, self)
        self._database = Database(self.path, LAYOUT, format_1.GALLERY_UPGRADE)
        self._roster: tuple[object, Roster] = None, Roster()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()
        self.history.close()

    def people(self) -> list[Person]:
        """Everyone, in order of name."""
        with self._database.reading() as db:
            return everyone(db)

    def person(self, name: str) -> Person | None:
        with self._database.reading() as db:
            return find_person(db, name)

    def enrolled(self, name: str) -> Person:
        """Like `person`, but a name that nobody has is an error."""
        with self._database.reading() as db:
            return require_person(db, name)

    def photos(self, name: str) -> list[StoredPhoto]:
        """A person's photos, oldest first; none if nobody has that name."""
        with self._database.reading() as db:
            person = find_person(db, name)
            photo_ids = photo_ids_of(db, person.id) if person else ()
            return [photo for photo_id in photo_ids if (photo := find_photo(db, photo_id))]

    def photo_ids(self, name: str) -> tuple[int, ...]:
        """The ids of an enrolled person's photos, oldest first."""
        with self._database.reading() as db:
            return photo_ids_of(db, require_person(db, name).id)

    def photo(self, photo_id: int) -> StoredPhoto | None:
        """None if the photo has been removed."""
        with self._database.reading() as db:
            return find_photo(db, int(photo_id))

    def revision(self) -> int:
        """Changes whenever any process changes people or photos. Cheap enough to poll."""
        with self._database.reading() as db:
            return int(db.execute("SELECT total(number) FROM revision").fetchone()[0])

    def listing(self) -> list[tuple[int, int, str, bytes]]:
        """(photo id, person id, name, the crop's SHA-256) for every photo, oldest first."""
        query = "SELECT photos.id, person_id, name, sha256 FROM photos JOIN people ON people.id = person_id"
        with self._database.reading() as db:
            return sorted(db.execute(query))

    def stamp(self) -> tuple[int, ...]:
        """Changes with `revision`, and also when another file takes the gallery's place."""
        return self.revision(), *self._database.stamp()

    def roster(self) -> Roster:
        """Everyone, by id. It is the same object until `stamp` changes."""
        stamp = self.stamp()
        known_stamp, roster = self._roster  # read once: a slower thread may put an older one there
        if stamp != known_stamp:
            with self._database.reading() as db:
                roster = Roster({person.id: person for person in everyone(db)}, holders(db))
            self._roster = stamp, roster
        return roster

    def add(self, name: str, photos: Sequence[NewPhoto]) -> Person:
        """Enrol a person, or give more photos to one who is enrolled already."""
        name = clean_name(name)
        if not photos:
            raise HeadturnError(f"There is no photo to enrol {name} from; give at least one.")
        with self._database.writing() as db:
            changes.add_photos(db, ((name, photo) for photo in photos))
            return require_person(db, name)

    def add_all(self, photos: Iterable[tuple[str, NewPhoto]]) -> Counts:
        """Add all the (name, photo) pairs or none, and count what was new. Other writers wait meanwhile."""
        with self._database.writing() as db:
            return changes.add_photos(db, photos)

    def import_all(self, photos: Iterable[tuple[str, Sequence[int], NewPhoto]]) -> Counts:
        """`add_all`, with each person's ids in the gallery that they come from: their own first."""
        with self._database.writing() as db:
            return changes.import_photos(db, photos)

    def add_photo(self, name: str, photo: NewPhoto) -> Change:
        """`add` for one photo, in a way that can be undone."""
        name = new_name(name)
        with self._database.writing() as db:
            return edits.add_photo(db, name, photo)

    def rename(self, old: str, new: str) -> Person:
        """Give someone a name that nobody else has."""
        return self.change_name(old, new).person

    def change_name(self, old: str, new: str) -> Change:
        """`rename`, in a way that can be undone."""
        with self._editing(old) as db:
            return edits.rename(db, old, new_name(new))

    def remove_photo(self, name: str, photo_id: int) -> Change:
        """Erase one of a person's photos from the file. Their last one is refused."""
        with self._editing(name) as db:
            return edits.remove_photo(db, name, int(photo_id))

    def move_photo(self, name: str, photo_id: int, to: str) -> Change:
        """Give one of a person's photos to someone else, who may be new."""
        with self._editing(name) as db:
            return edits.move_photo(db, name, int(photo_id), new_name(to))

    def merge(self, name: str, into: str) -> Change:
        """Give all that someone has to another person, and erase the first name."""
        with self._editing(name) as db:
            return edits.merge(db, name, into)

    def undo(self, *made: Change) -> None:
        """Take back changes, given in the order in which they were made: all of them or none."""
        with self._editing() as db:
            edits.undo(db, made)

    def remove(self, name: str) -> Person:
        """Erase a person's name, photos, cache entries and visits for good, and say who that was."""
        with self._editing(name) as db:
            person = require_person(db, name)
            changes.erase_people(db, [person.id])
            return person

    def cached(self, recipe: str, photo_ids: Collection[int] | None = None) -> Iterator[tuple[int, bytes]]:
        """(photo id, entry) in order of id. The gallery is not locked while the caller works on one."""
        if photo_ids is None:
            with self._database.reading() as db:
                rows = db.execute("SELECT photo_id FROM cache WHERE recipe = ?", (recipe,))
                photo_ids = [photo_id for (photo_id,) in rows]
        wanted = sorted(set(map(int, photo_ids)))  # SQLite would take numpy's integers for blobs
        for batch in batched(wanted, _BATCH, strict=False):
            with self._database.reading() as db:
                entries = db.execute(
                    "SELECT photo_id, content FROM cache "
                    f"WHERE recipe = ? AND photo_id IN ({','.join('?' * len(batch))}) ORDER BY photo_id",
                    (recipe, *batch),
                ).fetchall()
            yield from entries

    def put_cached(self, recipe: str, entries: Iterable[tuple[int, bytes]]) -> None:
        """Store (photo id, entry) pairs in place of other versions of the recipe's kind.

        Photos removed meanwhile are passed over. The gallery is not locked while `entries` computes.
        """
        for batch in batched(entries, _BATCH, strict=False):
            with self._database.writing() as db:
                for photo_id, content in batch:
                    changes.put_cached(db, recipe, int(photo_id), content)

    @contextmanager
    def _editing(self, name: str | None = None) -> Iterator[sqlite3.Connection]:
        """A transaction that erases the visits of whoever it removes."""
        if name is not None:
            self.enrolled(name)  # a mistyped name or folder creates no gallery
        with suppress(HeadturnError):
            self.history.retention()  # upgrades a history of format 1, while its people are as it knew them
        with self._database.writing() as db:
            before = holders(db)
            yield db
            removed = before.keys() - holders(db).keys()
        try:
            self.history.erase_people(removed)
        except HeadturnError as error:  # the edit stands, and visits without a person are never shown
            logger.warning("Their visits could not be erased. %s", error)
