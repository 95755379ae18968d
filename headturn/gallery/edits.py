"""The edits that can be undone, and undoing them. Each function runs inside its caller's transaction."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from headturn.errors import HeadturnError
from headturn.gallery import changes
from headturn.gallery.queries import find_person, photo_ids_of, require_person, rows_of
from headturn.gallery.records import Change, NewPhoto, Person
from headturn.plurals import count_of


def add_photo(db: sqlite3.Connection, name: str, photo: NewPhoto) -> Change:
    before = rows_of(db, name)
    added = changes.add_photos(db, [(name, photo)])
    person = require_person(db, name)
    if added.people:
        message = f"Enrolled {person.name}."
    elif added.photos:
        message = f"Added a photo to {person.name}, who now has {person.photos}."
    else:
        message = f"{person.name} already has this photo."
    return Change(person, message, before, rows_of(db, name))


def rename(db: sqlite3.Connection, old: str, new: str) -> Change:
    person, holder, before = require_person(db, old), find_person(db, new), rows_of(db, old)
    if holder and holder != person:
        raise HeadturnError(f"{holder.name} is already enrolled; choose another name, or merge the two.")
    changes.rename_person(db, person.id, new)
    return Change(require_person(db, new), f"Renamed {person.name} to {new}.", before, rows_of(db, new))


def remove_photo(db: sqlite3.Connection, name: str, photo_id: int) -> Change:
    person, before = _owner(db, name, photo_id), rows_of(db, name)
    if person.photos == 1:
        raise HeadturnError(
            f"This is the only photo of {person.name}; add another first, or remove {person.name} altogether."
        )
    erased = _crops(db, [photo_id])
    changes.erase_photo(db, photo_id)
    message = f"Removed a photo of {person.name}, who now has {person.photos - 1}."
    return Change(require_person(db, name), message, before, rows_of(db, name), erased)


def move_photo(db: sqlite3.Connection, name: str, photo_id: int, to: str) -> Change:
    """Whoever gives up their only photo was that other person all along."""
    source = _owner(db, name, photo_id)
    if source.photos == 1:
        return merge(db, name, to) if find_person(db, to) else rename(db, name, to)
    change = _hand_over(db, source, [photo_id], to)
    return replace(change, message=f"Moved a photo from {source.name} to {change.person.name}.")


def merge(db: sqlite3.Connection, name: str, into: str) -> Change:
    source, target = require_person(db, name), require_person(db, into)
    change = _hand_over(db, source, photo_ids_of(db, source.id), into)
    photos = count_of(change.person.photos, "photo")
    return replace(change, message=f"Merged {source.name} into {target.name}, who now has {photos}.")


def undo(db: sqlite3.Connection, made: Sequence[Change]) -> None:
    """Take back changes, the last first. Refused if any of their people has been changed since."""
    newcomers = set()
    for change in reversed(made):
        if rows_of(db, *(row.name for row in change.before | change.after)) != change.after:
            raise HeadturnError(f"{change.person.name} has been changed since, so that cannot be undone.")
        for row in change.before:
            changes.restore_person(db, row, change.erased)
        kept = {photo_id for row in change.before for photo_id in row.photo_ids}
        for photo_id in {photo_id for row in change.after for photo_id in row.photo_ids} - kept:
            changes.erase_photo(db, photo_id)
        for person_id in {row.id for row in change.after} - {row.id for row in change.before}:
            db.execute("DELETE FROM people WHERE id = ?", (person_id,))  # an earlier change may need the name
            newcomers.add(person_id)
    if newcomers:
        changes.erase_people(db, newcomers)  # once for all, since it rewrites the table


def _hand_over(db: sqlite3.Connection, source: Person, photo_ids: Sequence[int], to: str) -> Change:
    if find_person(db, to) == source:
        raise HeadturnError(f"Both names are {source.name}; choose someone else.")
    before, crops = rows_of(db, source.name, to), _crops(db, photo_ids)
    changes.move_photos(db, photo_ids, to)
    if len(photo_ids) == source.photos:
        changes.point(db, source.id, require_person(db, to).id)
        changes.erase_people(db, [source.id])
    target = require_person(db, to)
    doubles = {photo_id: crops[photo_id] for photo_id in crops.keys() - photo_ids_of(db, target.id)}
    return Change(target, "", before, rows_of(db, source.name, to), doubles)


def _owner(db: sqlite3.Connection, name: str, photo_id: int) -> Person:
    person = require_person(db, name)
    if photo_id not in photo_ids_of(db, person.id):
        raise HeadturnError(f"{person.name} has no photo {photo_id}; `headturn photos NAME` lists their ids.")
    return person


def _crops(db: sqlite3.Connection, photo_ids: Sequence[int]) -> dict[int, bytes]:
    """Unchecked, because a damaged photo must be removable."""
    query = "SELECT CAST(crop AS BLOB) FROM photos WHERE id = ?"
    return {photo_id: db.execute(query, (photo_id,)).fetchone()[0] for photo_id in photo_ids}
