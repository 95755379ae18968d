"""Whose the stored visits are. Each function runs inside its caller's transaction."""

import sqlite3
from collections.abc import Iterable

from headturn.gallery.history.records import Stranger
from headturn.gallery.records import Roster

type Visitor = int | Stranger | tuple[int, int]  # the last is for a face that matched two people
type Shown = dict[int, tuple[int | Stranger, str | None]]  # the visitor and the name, by row

_SAME = "person_id IS ? AND rival_id IS ? AND run IS ? AND number IS ?"


def shown(db: sqlite3.Connection, roster: Roster) -> Shown:
    """People whom this gallery does not know are left out, and so are pairs until they are merged."""
    found: Shown = {}
    for row, person_id, rival_id, run, number in db.execute("SELECT * FROM visitors"):
        if run is not None:
            found[row] = Stranger(run, number), None
        elif person := roster.find(person_id, rival_id or person_id):
            found[row] = person.id, person.name
    return found


def find_row(db: sqlite3.Connection, visitor: Visitor) -> int | None:
    return next(
        (row for (row,) in db.execute(f"SELECT id FROM visitors WHERE {_SAME}", _cells(visitor))), None
    )


def row_of(db: sqlite3.Connection, visitor: Visitor) -> int | None:
    """Adds them if they have none."""
    statement = "INSERT INTO visitors VALUES (NULL, ?, ?, ?, ?)"
    return find_row(db, visitor) or db.execute(statement, _cells(visitor)).lastrowid


def rows_of_people(db: sqlite3.Connection, person_ids: Iterable[int]) -> list[int]:
    wanted, rows = set(person_ids), db.execute("SELECT id, person_id, rival_id FROM visitors")
    return [row for row, *ids in rows if wanted.intersection(ids)]


def tidy(db: sqlite3.Connection) -> None:
    """Erase visitors who have no visit, and pictures of anything but a stranger's visit."""
    db.execute("DELETE FROM visitors WHERE NOT EXISTS (SELECT * FROM visits WHERE visitor = visitors.id)")
    db.execute(
        "DELETE FROM crops WHERE NOT EXISTS (SELECT * FROM visits JOIN visitors ON visitors.id = visitor "
        "WHERE visits.id = crops.visit AND run NOT NULL)"
    )


def _cells(visitor: Visitor) -> tuple[object, ...]:
    if isinstance(visitor, Stranger):
        return None, None, *visitor
    return (visitor, None, None, None) if isinstance(visitor, int) else (*visitor, None, None)
