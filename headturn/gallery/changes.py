"""The statements that change a gallery. Each function runs inside its caller's transaction."""

import hashlib
import sqlite3
import time
from collections.abc import Collection, Iterable, Mapping

from headturn.gallery.layout import PADDING
from headturn.gallery.names import clean_name, name_key
from headturn.gallery.queries import photo_ids_of
from headturn.gallery.records import Counts, NewPhoto, PersonRow


def add_photos(db: sqlite3.Connection, photos: Iterable[tuple[str, NewPhoto]]) -> Counts:
    """Store (name, photo) pairs, and count the people and photos that were new."""
    new_people = new_photos = 0
    photo_ids: dict[int, dict[bytes, int]] = {}  # by person, then by the crop's checksum
    for name, photo in photos:
        person_id, is_new = _find_or_add_person(db, clean_name(name))
        new_people += is_new
        if person_id not in photo_ids:
            stored = db.execute("SELECT sha256, id FROM photos WHERE person_id = ?", (person_id,))
            photo_ids[person_id] = dict(stored)
        known, checksum = photo_ids[person_id], hashlib.sha256(photo.crop).digest()
        if checksum not in known:
            known[checksum] = _insert(
                db, f"INSERT INTO photos VALUES (NULL, ?, {PADDING}, ?, ?)", person_id, checksum, photo.crop
            )
            new_photos += 1
        for recipe, content in photo.cache.items():
            put_cached(db, recipe, known[checksum], content)
    if new_photos:
        _advance_revision(db)
    return Counts(new_people, new_photos)


def put_cached(db: sqlite3.Connection, recipe: str, photo_id: int, content: bytes) -> None:
    db.execute(
        f"INSERT OR REPLACE INTO cache SELECT id, ?, ?, {PADDING}, ? FROM photos WHERE id = ?",
        (recipe.partition(":")[0], recipe, content, photo_id),
    )


def rename_person(db: sqlite3.Connection, person_id: int, name: str) -> None:
    db.execute("UPDATE people SET name = ?, key = ? WHERE id = ?", (name, name_key(name), person_id))
    _advance_revision(db)


def move_photos(db: sqlite3.Connection, photo_ids: Iterable[int], name: str) -> None:
    """Give photos to someone, who may be new. A photo that they have already is not kept twice."""
    person_id, _ = _find_or_add_person(db, name)
    known = {row[0] for row in db.execute("SELECT sha256 FROM photos WHERE person_id = ?", (person_id,))}
    for photo_id in photo_ids:
        if db.execute("SELECT sha256 FROM photos WHERE id = ?", (photo_id,)).fetchone()[0] in known:
            erase_photo(db, photo_id)
        else:
            db.execute("UPDATE photos SET person_id = ? WHERE id = ?", (person_id, photo_id))
    _advance_revision(db)


def restore_person(db: sqlite3.Connection, person: PersonRow, erased: Mapping[int, bytes]) -> None:
    """Put someone back, ids and all. erased: the crops that are no longer in the gallery, by photo id."""
    db.execute(
        "INSERT OR REPLACE INTO people VALUES (?, ?, ?, ?)",
        (person.id, person.name, name_key(person.name), person.added),
    )
    for photo_id in person.photo_ids:
        if photo_id in erased:
            values = photo_id, person.id, hashlib.sha256(erased[photo_id]).digest(), erased[photo_id]
            db.execute(f"INSERT INTO photos VALUES (?, ?, {PADDING}, ?, ?)", values)
        else:
            db.execute("UPDATE photos SET person_id = ? WHERE id = ?", (person.id, photo_id))
    _advance_revision(db)


def erase_photo(db: sqlite3.Connection, photo_id: int) -> None:
    db.execute("DELETE FROM cache WHERE photo_id = ?", (photo_id,))
    db.execute("DELETE FROM photos WHERE id = ?", (photo_id,))
    _advance_revision(db)


def erase_people(db: sqlite3.Connection, person_ids: Collection[int]) -> None:
    for person_id in person_ids:
        for photo_id in photo_ids_of(db, person_id):
            erase_photo(db, photo_id)
    # Even with secure_delete, rebalancing can leave a stale copy of a name in a page that is still in
    # use. Emptying the table wipes all its pages.
    others = [row for row in db.execute("SELECT * FROM people") if row[0] not in person_ids]
    db.execute("DELETE FROM people")
    db.executemany("INSERT INTO people VALUES (?, ?, ?, ?)", others)
    _advance_revision(db)


def _find_or_add_person(db: sqlite3.Connection, name: str) -> tuple[int, bool]:
    key = name_key(name)
    if row := db.execute("SELECT id FROM people WHERE key = ?", (key,)).fetchone():
        return row[0], False
    return _insert(db, "INSERT INTO people VALUES (NULL, ?, ?, ?)", name, key, int(time.time())), True


def _insert(db: sqlite3.Connection, statement: str, *values: object) -> int:
    row_id = db.execute(statement, values).lastrowid
    assert row_id is not None
    return row_id


def _advance_revision(db: sqlite3.Connection) -> None:
    db.execute("UPDATE revision SET number = number + 1")
