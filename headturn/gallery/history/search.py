"""Finding stored visits. Each function runs inside its caller's transaction."""

import math
import sqlite3
import time
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from headturn.gallery.history import visitors
from headturn.gallery.history.keeping import retention_in
from headturn.gallery.history.records import DAY_S, Query, Span, Stranger, Visit
from headturn.gallery.names import name_key
from headturn.gallery.records import Roster

Column = Literal["who", "start", "end", "seconds", "where", "by_hand", "solid"]
FEW_VISITORS = 8  # up to so many, going through each one's visits is quicker than going through time

_FIELDS = "id, visitor, source, camera, start, seconds, solid, by_hand"
_SQL: dict[Column, str] = {
    "who": "rank",
    "start": "start",
    "end": "start + seconds",
    "seconds": "seconds",
    "where": "coalesce(camera, source)",
    "by_hand": "by_hand",
    "solid": "solid",
}


class Order(NamedTuple):
    column: Column = "start"
    descending: bool = False

    @property
    def key(self) -> Callable[[Visit], Any]:
        """Sorts visits in memory as the history does, when reversed if `descending`."""
        if self.column == "who":
            return lambda visit: (_rank(visit.visitor, visit.who), visit.start)
        return lambda visit: (getattr(visit, self.column), visit.start)


def find(
    db: sqlite3.Connection,
    roster: Roster,
    query: Query,
    order: Order,
    limit: int,
    after: tuple[float, int] = (-math.inf, 0),
) -> list[Visit]:
    """after: the start and id of the last visit that was read, to go on from there."""
    retention, now, shown = retention_in(db), time.time(), visitors.shown(db, roster)
    called = ((row, visitor, name or str(visitor)) for row, (visitor, name) in shown.items())
    ranks = {row: _rank(visitor, who) for row, visitor, who in called if query.wants(visitor, who)}
    numbered = {rank: number for number, rank in enumerate(sorted(set(ranks.values())))}
    db.execute("CREATE TEMP TABLE wanted (visitor INTEGER PRIMARY KEY, rank INTEGER, since REAL)")
    db.execute("CREATE INDEX wanted_by_rank ON wanted (rank)")
    for row, rank in ranks.items():
        kept_days = retention.days_for(shown[row][0])
        since = max(query.since, now - kept_days * DAY_S)  # what has expired is not shown, erased or not
        db.execute("INSERT INTO wanted VALUES (?, ?, ?)", (row, numbered[rank], since))
    (longest_s,) = db.execute("SELECT coalesce(max(seconds), 0) FROM visits").fetchone()
    by_visitor = order.column == "who" or len(ranks) <= FEW_VISITORS
    direction = "DESC" if order.descending else "ASC"
    span = max(query.since - longest_s, after[0]), query.until
    # With no span, a "+" keeps SQLite off the index of starts, so that it takes the one that sorts.
    start = "start" if order.column in ("start", "who") or any(map(math.isfinite, span)) else "+start"
    rows = db.execute(
        f"SELECT {_FIELDS} "
        f"FROM {'wanted CROSS JOIN visits' if by_visitor else 'visits CROSS JOIN wanted'} USING (visitor) "
        f"WHERE {start} >= ? AND {start} < ? AND start + seconds >= since AND (start > ? OR id > ?) "
        f"ORDER BY {_SQL[order.column]} {direction}, start {direction}, id {direction} LIMIT ?",
        (*span, *after, limit),
    )
    return [_as_visit(row, shown) for row in rows]


def find_one(db: sqlite3.Connection, roster: Roster, visit_id: int) -> Visit | None:
    shown = visitors.shown(db, roster)
    rows = db.execute(f"SELECT {_FIELDS} FROM visits WHERE id = ?", (str(visit_id),))  # text cannot overflow
    return next((_as_visit(row, shown) for row in rows if row[1] in shown), None)


def watched(db: sqlite3.Connection, query: Query) -> list[Span]:
    """When any camera ran, within the query's span."""
    statement = (
        "SELECT max(start, ?1), min(end, ?2) FROM watched WHERE end > ?1 AND start < ?2 ORDER BY start"
    )
    return [Span(*row) for row in db.execute(statement, (query.since, query.until))]


def camera_saw_anyone(db: sqlite3.Connection, query: Query) -> bool:
    """All that a history of format 1 says of when it was watching."""
    statement = (
        "SELECT 1 FROM visits WHERE start >= ?1 - (SELECT max(seconds) FROM visits) AND start < ?2 "
        "AND start + seconds >= ?1 AND source != '' LIMIT 1"
    )
    return bool(db.execute(statement, (query.since, query.until)).fetchone())


def _as_visit(row: tuple[Any, ...], shown: visitors.Shown) -> Visit:
    visit_id, visitor, source, camera, start, seconds, solid, by_hand = row
    return Visit(
        source, True, start, start + seconds, *shown[visitor],
        solid=bool(solid), camera=camera, by_hand=bool(by_hand), id=visit_id,
    )  # fmt: skip


def _rank(visitor: int | Stranger, who: str) -> tuple[int, str]:
    """Names first, and Stranger 2 before Stranger 10."""
    return (visitor.number, visitor.run) if isinstance(visitor, Stranger) else (0, name_key(who))
