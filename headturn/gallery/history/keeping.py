"""How long visits stay, and the gaps that erasing leaves. Each function runs in its caller's transaction."""

import math
import sqlite3
import time
from typing import NamedTuple

from headturn.gallery.history import visitors
from headturn.gallery.history.records import DAY_S, Query, Retention

_OF_STRANGER = "visitor IN (SELECT id FROM visitors WHERE run NOT NULL)"
_EXPIRED = (
    "FROM visits WHERE start + seconds < :all",
    f"FROM visits WHERE {_OF_STRANGER} AND start + seconds < :strangers",
)


class Clock(NamedTuple):
    """The time by which visits are erased. It follows a leap of the wall clock only if that lasts."""

    trusted: int
    doubted: int | None = None  # the first reading after a leap

    def after_reading(self, now: int) -> Clock:
        """A wrong clock and a long holiday look alike at first, but the holiday still holds a day later."""
        trusted, doubted = self
        if doubted is not None and 0 <= now - doubted < DAY_S:
            return self
        if doubted is not None and DAY_S <= now - doubted <= doubted - trusted:  # or else it leapt again
            trusted = doubted + DAY_S
        return Clock(now) if now - trusted <= DAY_S else Clock(trusted, now)


def retention_in(db: sqlite3.Connection) -> Retention:
    days, strangers = db.execute("SELECT * FROM retention").fetchone() or (Retention().days, False)
    return Retention(days, bool(strangers))


def set_retention(db: sqlite3.Connection, retention: Retention) -> None:
    erase(db, retention)
    if retention.days and not retention_in(db).days:
        db.execute("INSERT INTO gaps VALUES (?1, ?1)", (math.ceil(time.time()),))  # today's start is missing
    db.execute("DELETE FROM retention")
    db.execute("INSERT INTO retention VALUES (?, ?)", (retention.days, retention.strangers))


def is_whole(db: sqlite3.Connection, query: Query) -> bool:
    """Whether nothing of this span has expired, been erased, or been left out."""
    gap = db.execute("SELECT 1 FROM gaps WHERE end > ? AND start < ?", (query.since, query.until)).fetchone()
    days = retention_in(db).days
    return bool(days) and query.since >= time.time() - days * DAY_S and not gap


def would_erase(db: sqlite3.Connection, retention: Retention) -> bool:
    limits = _limits(retention, _clock(db, retention))
    return any(db.execute(f"SELECT 1 {rows} LIMIT 1", limits).fetchone() for rows in _EXPIRED)


def erase(db: sqlite3.Connection, retention: Retention) -> None:
    """Erase whatever this rule does not keep."""
    clock = _clock(db, retention)
    limits = _limits(retention, clock)
    db.execute("UPDATE clock SET trusted = ?, doubted = ?", clock)
    query = f"SELECT max(start + seconds) {_EXPIRED[0]} AND NOT {_OF_STRANGER}"
    if last := db.execute(query, limits).fetchone()[0]:
        until = 60 * math.ceil(min(last, time.time()) / 60)  # an erased visit leaves no exact time behind
        db.execute("DELETE FROM gaps WHERE end <= ?", (until,))
        db.execute("INSERT INTO gaps VALUES (0, ?)", (until,))
    for rows in _EXPIRED:
        db.execute(f"DELETE {rows}", limits)
    db.execute("DELETE FROM watched WHERE end < :all", limits)
    visitors.tidy(db)


def _clock(db: sqlite3.Connection, retention: Retention) -> Clock:
    """A shorter rule holds at once even after a leap, unless by that the whole history has expired."""
    now, days = int(time.time()), retention_in(db).days
    clock = Clock(*db.execute("SELECT * FROM clock").fetchone() or (0,)).after_reading(now)
    return Clock(now) if retention.days < days and now - clock.trusted < days * DAY_S else clock


def _limits(retention: Retention, clock: Clock) -> dict[str, float]:
    days = {"all": retention.days, "strangers": retention.stranger_days}
    return {key: clock.trusted - count * DAY_S if count else math.inf for key, count in days.items()}
