"""Finding stored visits. Each function runs inside its caller's transaction."""

import math
import sqlite3
import time
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from headturn.gallery.history import visitors
from headturn.gallery.history.records import DAY_S, Query, Retention, Stranger, Visit
from headturn.gallery.identities import Identities
from headturn.gallery.names import name_key

Column = Literal["who", "start", "end", "seconds", "source", "solid"]
FEW_VISITORS = 8  # up to so many, going through each one's visits is quicker than going through time

_SQL: dict[Column, str] = {
    "who": "rank",
    "start": "start",
    "end": "start + seconds",
    "seconds": "seconds",
    "source": "source",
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


def retention_in(db: sqlite3.Connection) -> Retention:
    days, strangers = db.execute("SELECT * FROM retention").fetchone() or (Retention().days, False)
    return Retention(days, bool(strangers))


def find(
    db: sqlite3.Connection,
    identities: Identities,
    query: Query,
    order: Order,
    limit: int,
    after: tuple[float, int] = (-math.inf, 0),
) -> list[Visit]:
    """after: the start and serial of the last visit that was read, to go on from there."""
    retention, now = retention_in(db), time.time()
    shown: dict[int, tuple[int | Stranger, str | None]] = {
        row: (person.id, person.name) for row, person in visitors.enrolled(db, identities).items()
    } | {row: (stranger, None) for row, stranger in visitors.strangers(db).items()}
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
        "SELECT id, visitor, source, start, seconds, solid "
        f"FROM {'wanted CROSS JOIN visits' if by_visitor else 'visits CROSS JOIN wanted'} USING (visitor) "
        f"WHERE {start} >= ? AND {start} < ? AND start + seconds >= since AND (start > ? OR id > ?) "
        f"ORDER BY {_SQL[order.column]} {direction}, start {direction}, id {direction} LIMIT ?",
        (*span, *after, limit),
    )
    return [
        Visit(source, True, start, start + seconds, *shown[visitor], serial=row, solid=bool(solid))
        for row, visitor, source, start, seconds, solid in rows
    ]


def _rank(visitor: int | Stranger, who: str) -> tuple[int, str]:
    """Names first, and Stranger 2 before Stranger 10."""
    return (visitor.number, visitor.run) if isinstance(visitor, Stranger) else (0, name_key(who))
