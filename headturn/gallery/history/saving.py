"""Storing what cameras saw. Each function runs inside its caller's transaction.

A stretch of time is joined with those that it touches. So a visit grows piece by piece, saving anything
twice changes nothing, and a camera that two programs watch gives each visit once.
"""

import math
import sqlite3

from headturn.gallery.history import visitors
from headturn.gallery.history.records import Span, Stranger, Visit
from headturn.gallery.layout import PADDING

SLACK_S = 1.0  # two programs get the same frame up to this far apart

_TOUCHING = (
    "source = :source AND (camera = :camera) IS NOT FALSE "
    "AND start <= :end + :slack AND start + seconds >= :start - :slack "
    "AND start >= :start - :slack - (SELECT max(seconds) FROM visits)"  # lets an index narrow the search
)
_INSERT = "INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


def owner_of(visit: Visit) -> visitors.Visitor:
    return visit.either if visit.stranger and visit.either else visit.visitor


def save_visit(db: sqlite3.Connection, visit: Visit) -> int | None:
    """Gives its id, or None for a stranger at a camera where another program is recording strangers."""
    owner = owner_of(visit)
    values = _values(visit, visitors.find_row(db, owner))
    fields = "id, camera, start, start + seconds, solid, by_hand"
    rows = db.execute(
        f"SELECT {fields} FROM visits WHERE visitor = :visitor AND {_TOUCHING}", values
    ).fetchall()
    if isinstance(owner, Stranger) and not rows:
        others = "visitor IN (SELECT id FROM visitors WHERE run != :run)"
        if db.execute(
            f"SELECT 1 FROM visits WHERE {others} AND {_TOUCHING}", values | owner._asdict()
        ).fetchone():
            return None
    rows.append((None, visit.camera, visit.start, visit.end, visit.solid, visit.by_hand))
    ids, cameras, starts, ends, solid, by_hand = zip(*rows, strict=True)
    db.executemany("DELETE FROM visits WHERE id = ?", zip(ids[1:]))
    place = values["source"], next(filter(None, cameras), None)
    times = min(starts), max(ends) - min(starts)
    saved = db.execute(
        _INSERT, (ids[0], visitors.row_of(db, owner), *place, *times, any(solid), any(by_hand))
    )
    if isinstance(owner, Stranger) and visit.best:
        db.execute(
            f"INSERT OR REPLACE INTO crops VALUES (?, {PADDING}, ?)", (saved.lastrowid, visit.best.crop)
        )
    return saved.lastrowid


def withdraw_visit(db: sqlite3.Connection, visit: Visit) -> None:
    """Take back what was saved of it, unless that has been joined to an earlier visit or set by hand."""
    db.execute(
        f"DELETE FROM visits WHERE visitor = :visitor AND {_TOUCHING} "
        "AND start >= :start - :slack AND NOT by_hand",
        _values(visit, visitors.find_row(db, owner_of(visit))),
    )


def save_watched(db: sqlite3.Connection, span: Span) -> None:
    start, end = math.floor(span.start), math.floor(span.end) + 1
    touching = "DELETE FROM watched WHERE start <= ? AND end >= ? RETURNING start, end"
    starts, ends = zip((start, end), *db.execute(touching, (end, start)), strict=True)
    db.execute("INSERT INTO watched VALUES (?, ?)", (min(starts), max(ends)))


def _values(visit: Visit, visitor: int | None) -> dict[str, object]:
    place = {"source": visit.source.encode(errors="replace").decode(), "camera": visit.camera}
    return place | {"visitor": visitor, "start": visit.start, "end": visit.end, "slack": SLACK_S}
