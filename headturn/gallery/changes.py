"""The statements that change a gallery. Each function runs inside its caller's transaction."""

import hashlib
import secrets
import sqlite3
import time
from collections.abc import Collection, Iterable, Mapping, Sequence

from headturn.gallery.layout import PADDING
from headturn.gallery.names import clean_name, name_key
from headturn.gallery.queries import holders, photo_ids_of
from headturn.gallery.records import Counts, NewPhoto, PersonRow
from headturn.gallery.schema import ID_LIMIT


def add_photos(db: sqlite3.Connection, photos: Iterable[tuple[str, NewPhoto]]) -> Counts:
    """Store (name, photo) pairs, and count the people and photos that were new."""
    return _store(db, ((*_find_or_add_person(db, clean_name(name)), photo) for name, photo in photos))


def import_photos(db: sqlite3.Connection, photos: Iterable[tuple[str, Sequence[int], NewPhoto]]) -> Counts:
    """The same, with the ids that each person has elsewhere: their own, and those merged into it.

    A photo goes to whoever has the first id here, or else to whoever has the name.
    """
    holder_of = holders(db)

    def owner(name: str, ids: Sequence[int]) -> tuple[int, bool]:
        known = holder_of.get(ids[0])
        person_id, is_new = (known, False) if known else _find_or_add_person(db, name, ids[0])
        holder_of[person_id] = person_id
        for former_id in ids:
            if former_id not in holder_of:
                point(db, former_id, person_id)
                holder_of[former_id] = person_id
        return person_id, is_new

    return _store(db, ((*owner(name, ids), photo) for name, ids, photo in photos))


def _store(db: sqlite3.Connection, photos: Iterable[tuple[int, bool, NewPhoto]]) -> Counts:
    """photos: each with its owner's id, and whether that person has just been added."""
    new_people = new_photos = 0
    photo_ids: dict[int, dict[bytes, int]] = {}  # by person, then by the crop's checksum
    for person_id, is_new, photo in photos:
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


def point(db: sqlite3.Connection, former_id: int, person_id: int) -> None:
    """Make an id stand for this person from now on."""
    db.execute("INSERT INTO merged VALUES (?, ?)", (former_id, person_id))
    _advance_revision(db)


def restore_person(db: sqlite3.Connection, person: PersonRow, erased: Mapping[int, bytes]) -> None:
    """Put someone back, ids and all. erased: the crops that are no longer in the gallery, by photo id."""
    db.execute(
        "INSERT OR REPLACE INTO people VALUES (?, ?, ?, ?)",
        (person.id, person.name, name_key(person.name), person.added),
    )
    db.execute("DELETE FROM merged WHERE id = ?", (person.id,))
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
    dangling = {former_id for (former_id,) in db.execute("SELECT id FROM merged")} - holders(db).keys()
    db.executemany("DELETE FROM merged WHERE id = ?", zip(dangling))
    _advance_revision(db)


def _find_or_add_person(db: sqlite3.Connection, name: str, new_id: int | None = None) -> tuple[int, bool]:
    key = name_key(name)
    if row := db.execute("SELECT id FROM people WHERE key = ?", (key,)).fetchone():
        return row[0], False
    new_id = new_id or 1 + secrets.randbelow(ID_LIMIT - 1)
    return _insert(db, "INSERT INTO people VALUES (?, ?, ?, ?)", new_id, name, key, int(time.time())), True


def _insert(db: sqlite3.Connection, statement: str, *values: object) -> int:
    row_id = db.execute(statement, values).lastrowid
    assert row_id is not None
    return row_id


def _advance_revision(db: sqlite3.Connection) -> None:
    db.execute("UPDATE revision SET number = number + 1")
