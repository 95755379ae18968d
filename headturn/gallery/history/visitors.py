"""Whose the stored visits are. Each function runs inside its caller's transaction."""

import json
import sqlite3
from collections.abc import Iterable

from headturn.gallery.history.records import Stranger
from headturn.gallery.identities import Identities, Identity
from headturn.gallery.layout import PADDING
from headturn.gallery.records import Person


def enrolled(db: sqlite3.Connection, identities: Identities) -> dict[int, Person]:
    """By row. Those whom this gallery file does not know are left out, until it is put back."""
    rows = db.execute("SELECT id, own, holder FROM visitors WHERE own NOT NULL")
    found = {row: identities.same(_read(own)) or identities.find(_read(holder)) for row, own, holder in rows}
    return {row: person for row, person in found.items() if person}


def strangers(db: sqlite3.Connection) -> dict[int, Stranger]:
    rows = db.execute("SELECT id, run, number FROM visitors WHERE run NOT NULL")
    return {row: Stranger(run, number) for row, run, number in rows}


def row_of_person(db: sqlite3.Connection, identities: Identities, person: Person) -> int:
    for row, own in db.execute("SELECT id, own FROM visitors WHERE person_id = ?", (person.id,)).fetchall():
        if identities.same(_read(own)):
            return int(row)
    own = json.dumps(identities.of(person))
    statement = "INSERT INTO visitors (person_id, own, holder) VALUES (?, ?, ?)"
    return db.execute(statement, (person.id, own, own)).lastrowid or 0


def row_of_stranger(db: sqlite3.Connection, stranger: Stranger, crop: bytes | None) -> int:
    db.execute("INSERT OR IGNORE INTO visitors (run, number) VALUES (?, ?)", stranger)
    (row,) = db.execute("SELECT id FROM visitors WHERE run = ? AND number = ?", stranger).fetchone()
    if crop:
        db.execute(f"INSERT OR REPLACE INTO crops VALUES (?, {PADDING}, ?)", (row, crop))
    return int(row)


def renew(db: sqlite3.Connection, identities: Identities, people: dict[int, Person]) -> None:
    """Note everyone's name and photo as they are now, so that the next change can be followed too."""
    for row, own, holder in db.execute("SELECT id, own, holder FROM visitors WHERE own NOT NULL").fetchall():
        if row in people and (now := json.dumps(identities.of(people[row]))) != holder:
            own = now if identities.same(_read(own)) else own
            db.execute("UPDATE visitors SET own = ?, holder = ? WHERE id = ?", (own, now, row))


def erase(db: sqlite3.Connection, rows: Iterable[int]) -> None:
    for row in rows:
        db.execute("DELETE FROM visits WHERE visitor = ?", (row,))
        db.execute("DELETE FROM crops WHERE visitor = ?", (row,))
        db.execute("DELETE FROM visitors WHERE id = ?", (row,))


def without_visits(db: sqlite3.Connection) -> list[int]:
    query = "SELECT id FROM visitors WHERE NOT EXISTS (SELECT * FROM visits WHERE visitor = visitors.id)"
    return [row for (row,) in db.execute(query)]


def _read(identity: str) -> Identity:
    try:
        return Identity(*json.loads(identity))
    except (TypeError, ValueError) as error:
        raise sqlite3.DataError("not an identity") from error
