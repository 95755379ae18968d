"""Reading people and photos. Each function runs inside its caller's transaction."""

import hashlib
import sqlite3
from datetime import UTC, datetime

from headturn.errors import HeadturnError
from headturn.gallery.names import clean_name, name_key
from headturn.gallery.records import Person, PersonRow, StoredPhoto

_PEOPLE = "SELECT id, name, (SELECT count(*) FROM photos WHERE person_id = people.id), added FROM people"


def everyone(db: sqlite3.Connection) -> list[Person]:
    return [_as_person(*row) for row in db.execute(f"{_PEOPLE} ORDER BY key")]


def holders(db: sqlite3.Connection) -> dict[int, int]:
    """For each id that stands for someone, through any number of merges, that person's own id."""
    rows = db.execute(
        "WITH RECURSIVE known (id, holder) AS (SELECT id, id FROM people "
        "UNION SELECT merged.id, holder FROM merged JOIN known ON into_id = known.id) SELECT * FROM known"
    )
    return dict(rows)


def find_person(db: sqlite3.Connection, name: str) -> Person | None:
    try:
        key = name_key(clean_name(name))
    except HeadturnError:
        return None
    row = db.execute(f"{_PEOPLE} WHERE key = ?", (key,)).fetchone()
    return _as_person(*row) if row else None


def require_person(db: sqlite3.Connection, name: str) -> Person:
    if person := find_person(db, name):
        return person
    raise HeadturnError(f"Nobody called {clean_name(name)} is enrolled; `headturn people` lists the names.")


def photo_ids_of(db: sqlite3.Connection, person_id: int) -> tuple[int, ...]:
    rows = db.execute("SELECT id FROM photos WHERE person_id = ? ORDER BY id", (person_id,))
    return tuple(photo_id for (photo_id,) in rows)


def rows_of(db: sqlite3.Connection, *names: str) -> frozenset[PersonRow]:
    """Those of these people who are enrolled."""
    people = filter(None, (find_person(db, name) for name in names))
    return frozenset(
        PersonRow(p.id, p.name, int(p.added.timestamp()), photo_ids_of(db, p.id)) for p in people
    )


def find_photo(db: sqlite3.Connection, photo_id: int) -> StoredPhoto | None:
    query = "SELECT name, crop, sha256 FROM photos JOIN people ON people.id = person_id WHERE photos.id = ?"
    row = db.execute(query, (photo_id,)).fetchone()
    if row is None:
        return None
    name, crop, checksum = row
    if not isinstance(crop, bytes) or hashlib.sha256(crop).digest() != checksum:
        raise HeadturnError(
            f"A stored photo of {name} is damaged; remove their photo {photo_id}, "
            f"or remove {name} and enrol them again."
        )
    return StoredPhoto(photo_id, name, crop)


def _as_person(person_id: int, name: str, photos: int, added: int) -> Person:
    try:
        return Person(person_id, name, photos, datetime.fromtimestamp(added, UTC))
    except (TypeError, ValueError, OverflowError, OSError) as error:
        raise sqlite3.DataError("not a date") from error
