"""The statements that change a gallery. Each function runs inside its caller's transaction."""

import hashlib
import sqlite3
import time
from collections.abc import Iterable

from headturn.gallery.names import clean_name, name_key
from headturn.gallery.records import Counts, NewPhoto
from headturn.gallery.schema import PADDING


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


def erase_person(db: sqlite3.Connection, person_id: int) -> None:
    db.execute(
        "DELETE FROM cache WHERE photo_id IN (SELECT id FROM photos WHERE person_id = ?)", (person_id,)
    )
    db.execute("DELETE FROM photos WHERE person_id = ?", (person_id,))
    # Even with secure_delete, rebalancing can leave a stale copy of a name in a page that is still in
    # use. Emptying the table wipes all its pages.
    others = db.execute("SELECT * FROM people WHERE id != ?", (person_id,)).fetchall()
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
