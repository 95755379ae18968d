"""The gallery: people, their face crops, and a cache of what is computed from the crops."""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Self

from headturn.errors import HeadturnError
from headturn.folders import gallery_folder
from headturn.gallery import changes
from headturn.gallery.database import Database
from headturn.gallery.names import clean_name, name_key
from headturn.gallery.records import Counts, NewPhoto, Person, StoredPhoto

FILE_NAME = "gallery.sqlite"
_BATCH = 200  # cache entries in one transaction: a few megabytes, and a lock that is soon released

_PEOPLE = "SELECT id, name, (SELECT count(*) FROM photos WHERE person_id = people.id), added FROM people"
_PHOTOS = "SELECT photos.id, name, crop, sha256 FROM photos JOIN people ON people.id = person_id"


class Gallery:
    """Any number of threads and processes may use one gallery. Nothing is created until the first write."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = Path(folder or gallery_folder()).absolute()
        self.path = self.folder / FILE_NAME
        self._database = Database(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def people(self) -> list[Person]:
        """Everyone, in order of name."""
        with self._database.reading() as db:
            return [_as_person(*row) for row in db.execute(f"{_PEOPLE} ORDER BY key")]

    def person(self, name: str) -> Person | None:
        with self._database.reading() as db:
            return _find_person(db, name)

    def photos(self, name: str) -> list[StoredPhoto]:
        """A person's photos, oldest first; none if nobody has that name."""
        with self._database.reading() as db:
            person = _find_person(db, name)
            query = f"{_PHOTOS} WHERE person_id = ? ORDER BY photos.id"
            return [_as_photo(*row) for row in db.execute(query, (person.id,))] if person else []

    def photo(self, photo_id: int) -> StoredPhoto | None:
        """None if the photo has been removed."""
        with self._database.reading() as db:
            row = db.execute(f"{_PHOTOS} WHERE photos.id = ?", (int(photo_id),)).fetchone()
        return _as_photo(*row) if row else None

    def photo_index(self) -> list[tuple[int, int, str]]:
        """(photo id, person id, name) for every photo, oldest first. Ids are never used again."""
        query = "SELECT photos.id, person_id, name FROM photos JOIN people ON people.id = person_id"
        with self._database.reading() as db:
            return sorted(db.execute(query))

    def revision(self) -> int:
        """Changes whenever any process adds, renames or removes. Cheap enough to poll."""
        with self._database.reading() as db:
            return int(db.execute("SELECT total(number) FROM revision").fetchone()[0])

    def listing(self) -> list[tuple[int, int, str, bytes]]:
        """(photo id, person id, name, the crop's SHA-256) for every photo."""
        query = "SELECT photos.id, person_id, name, sha256 FROM photos JOIN people ON people.id = person_id"
        with self._database.reading() as db:
            return db.execute(query).fetchall()

    def stamp(self) -> tuple[int, ...]:
        """Changes with `revision`, and also when another file takes the gallery's place."""
        revision = self.revision()
        try:
            file = self.path.stat()
        except OSError:
            return (revision,)
        return revision, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns

    def add(self, name: str, photos: Sequence[NewPhoto]) -> Person:
        """Enrol a person, or give more photos to one who is enrolled already."""
        name = clean_name(name)
        if not photos:
            raise HeadturnError(f"There is no photo to enrol {name} from; give at least one.")
        with self._database.writing() as db:
            changes.add_photos(db, ((name, photo) for photo in photos))
            return _require_person(db, name)

    def add_all(self, photos: Iterable[tuple[str, NewPhoto]]) -> Counts:
        """Add all the (name, photo) pairs or none, and count what was new. Other writers wait meanwhile."""
        with self._database.writing() as db:
            return changes.add_photos(db, photos)

    def rename(self, old: str, new: str) -> Person:
        new = clean_name(new)
        self._require_before_writing(old)
        with self._database.writing() as db:
            person, holder = _require_person(db, old), _find_person(db, new)
            if holder and holder != person:
                raise HeadturnError(f"{holder.name} is already enrolled; choose another name.")
            changes.rename_person(db, person.id, new)
            return _require_person(db, new)

    def remove(self, name: str) -> Person:
        """Erase a person's name, photos and cache entries from the file, and say who that was."""
        self._require_before_writing(name)
        with self._database.writing() as db:
            person = _require_person(db, name)
            changes.erase_person(db, person.id)
            return person

    def cached(self, recipe: str, photo_ids: Collection[int] | None = None) -> Iterator[tuple[int, bytes]]:
        """(photo id, entry) in order of id. The gallery is not locked while the caller works on one."""
        if photo_ids is None:
            with self._database.reading() as db:
                rows = db.execute("SELECT photo_id FROM cache WHERE recipe = ?", (recipe,))
                photo_ids = [photo_id for (photo_id,) in rows]
        remaining = iter(sorted(set(map(int, photo_ids))))  # SQLite would take numpy's integers for blobs
        while batch := list(islice(remaining, _BATCH)):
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
        remaining = iter(entries)
        while batch := list(islice(remaining, _BATCH)):
            with self._database.writing() as db:
                for photo_id, content in batch:
                    changes.put_cached(db, recipe, int(photo_id), content)

    def _require_before_writing(self, name: str) -> None:
        """So that a mistyped name or folder does not create a gallery."""
        with self._database.reading() as db:
            _require_person(db, name)


def _find_person(db: sqlite3.Connection, name: str) -> Person | None:
    try:
        key = name_key(clean_name(name))
    except HeadturnError:
        return None
    row = db.execute(f"{_PEOPLE} WHERE key = ?", (key,)).fetchone()
    return _as_person(*row) if row else None


def _require_person(db: sqlite3.Connection, name: str) -> Person:
    if person := _find_person(db, name):
        return person
    raise HeadturnError(f"Nobody called {clean_name(name)} is enrolled; `headturn people` lists the names.")


def _as_person(person_id: int, name: str, photos: int, added: int) -> Person:
    try:
        return Person(person_id, name, photos, datetime.fromtimestamp(added, UTC))
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise sqlite3.DataError("not a date") from error


def _as_photo(photo_id: int, name: str, crop: bytes, checksum: bytes) -> StoredPhoto:
    if not isinstance(crop, bytes) or hashlib.sha256(crop).digest() != checksum:
        raise HeadturnError(f"A stored photo of {name} is damaged; remove {name} and enrol them again.")
    return StoredPhoto(photo_id, name, crop)
