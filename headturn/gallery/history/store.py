"""The history's file: saving visits, reading them, and erasing them."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from headturn.errors import HeadturnError
from headturn.gallery.database import Database
from headturn.gallery.history import search, visitors
from headturn.gallery.history.days import Attendance, summarise, within
from headturn.gallery.history.records import DAY_S, Query, Retention, Stranger, Visit
from headturn.gallery.history.schema import LAYOUT
from headturn.gallery.history.search import Order
from headturn.gallery.identities import Identities, Identity
from headturn.gallery.records import Person

logger = logging.getLogger(__name__)

FILE_NAME = "visits.sqlite"
_BATCH = 20_000  # visits in one transaction, so that a slow reader never keeps a camera from saving
_EXPIRED = (
    "FROM visits WHERE start < :all AND start + seconds < :all",
    "FROM visits WHERE visitor IN (SELECT id FROM visitors WHERE run NOT NULL) "
    "AND start < :strangers AND start + seconds < :strangers",
)


class Saving(NamedTuple):
    visit: Visit
    visitor: Identity | Stranger
    row: int | None = None  # where it was saved before
    crop: bytes | None = None  # a stranger's best view, if that is new


class History:
    """Any number of threads and processes may use one. Nothing is created until the first visit is saved."""

    def __init__(self, folder: Path, identities: Callable[[], Identities]) -> None:
        self.path = folder / FILE_NAME
        self._identities = identities
        self._database = Database(self.path, LAYOUT)

    def visits(self, query: Query | None = None) -> Iterator[Visit]:
        """Oldest first, under the names that people have now."""
        after = float("-inf"), 0
        while True:
            with self._database.reading() as db:
                batch = search.find(db, self._identities(), query or Query(), Order(), _BATCH, after)
            yield from batch
            if len(batch) < _BATCH:
                return
            after = batch[-1].start, batch[-1].serial

    def first(self, count: int, query: Query, order: Order) -> list[Visit]:
        """The first few in any order."""
        with self._database.reading() as db:
            return search.find(db, self._identities(), query, order, count)

    def summary(
        self, day: date, query: Query | None = None, unsaved: Sequence[Visit] = ()
    ) -> list[Attendance]:
        """Each person's first time, last time and total on one day, and then those who did not come."""
        query = within(day, query or Query())
        visits = chain(self.visits(query), filter(query.matches, unsaved))
        # Where visits have expired or were never kept, having none is no sign of absence.
        is_kept = query.since >= time.time() - self.retention().days * DAY_S
        return summarise(day, query, visits, self._identities().people.values() if is_kept else ())

    def crop_of(self, stranger: Stranger) -> bytes | None:
        """Their best view as a JPEG, if strangers are kept."""
        query = "SELECT crop FROM crops JOIN visitors ON id = visitor WHERE run = ? AND number = ?"
        with self._database.reading() as db:
            return next((bytes(crop) for (crop,) in db.execute(query, stranger)), None)

    def retention(self) -> Retention:
        """What is kept. It belongs to the file, so the window and the commands follow the same rule."""
        with self._database.reading() as db:
            return search.retention_in(db)

    def set_retention(self, retention: Retention) -> None:
        """Whatever the new rule does not keep is erased at once."""
        with self._database.writing() as db:
            db.execute("DELETE FROM retention")
            db.execute("INSERT INTO retention VALUES (?, ?)", (retention.days, retention.strangers))
            _erase_expired(db)

    def would_erase(self, retention: Retention) -> bool:
        """Whether any stored visit is one that this rule does not keep."""
        with self._database.reading() as db:
            limits = _limits(retention)
            return any(db.execute(f"SELECT 1 {rows} LIMIT 1", limits).fetchone() for rows in _EXPIRED)

    def expire(self) -> None:
        """Erase what has been kept for long enough."""
        if self.would_erase(self.retention()):
            with self._database.writing() as db:
                _erase_expired(db)

    def clear(self) -> None:
        """Erase every visit."""
        if self.path.exists():
            with self._database.writing() as db:
                for table in ("visits", "crops", "visitors"):
                    db.execute(f"DELETE FROM {table}")

    def save(self, savings: list[Saving], withdrawn: Sequence[int] = ()) -> dict[int, int]:
        """Store or update those that are to be kept. Gives their rows, by the visits' serials.

        withdrawn: the rows of strangers who have turned out to be enrolled, and of pictures.
        """
        if not (withdrawn or _kept(savings, self.retention())):
            return {}
        rows = {}
        with self._database.writing() as db:
            identities = self._identities()  # read under the lock: a removal is seen here, or erases later
            for visit, visitor, row, crop in _kept(savings, search.retention_in(db)):
                if isinstance(visitor, Stranger):
                    owner = visitors.row_of_stranger(db, visitor, crop)
                elif person := identities.find(visitor):
                    owner = visitors.row_of_person(db, identities, person)
                else:
                    continue
                source = visit.source.encode(errors="replace").decode()
                values = row, owner, source, visit.start, visit.seconds, visit.solid
                saved = db.execute("INSERT OR REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?)", values)
                rows[visit.serial] = saved.lastrowid or 0
            if withdrawn:
                db.executemany("DELETE FROM visits WHERE id = ?", [(row,) for row in withdrawn])
                visitors.erase(db, visitors.without_visits(db))
        return rows

    def give_name(self, stranger: Stranger, person: Person) -> None:
        """Make a stranger's stored visits this person's."""
        if self.path.exists():
            with self._database.writing() as db:
                row = visitors.row_of_stranger(db, stranger, None)
                owner = visitors.row_of_person(db, self._identities(), person)
                db.execute("UPDATE visits SET visitor = ? WHERE visitor = ?", (owner, row))
                visitors.erase(db, [row])

    @contextmanager
    def following(self, removed_id: int | None = None, heir_id: int | None = None) -> Iterator[None]:
        """Goes round each edit of the gallery. Visits follow their person, and go if that person goes.

        heir_id: who gets them in that case, after a merge.
        """
        before = self._identities() if self.path.exists() else None
        yield
        try:
            if before:
                self._follow(before, removed_id, heir_id)
        except HeadturnError as error:  # the gallery's edit stands
            logger.warning("Their visits could not be erased or updated. %s", error)

    def _follow(self, before: Identities, removed_id: int | None, heir_id: int | None) -> None:
        with self._database.writing() as db:
            identities = self._identities()
            were, are = visitors.enrolled(db, before), visitors.enrolled(db, identities)
            if heir_id in identities.people:
                are = dict.fromkeys(were, identities.people[heir_id]) | are
            visitors.erase(db, [row for row, was in were.items() if was.id == removed_id or row not in are])
            visitors.renew(db, identities, are)


def _kept(savings: list[Saving], retention: Retention) -> list[Saving]:
    return [saving for saving in savings if saving.visit.live and retention.days_for(saving.visitor)]


def _limits(retention: Retention) -> dict[str, float]:
    days = {"all": retention.days, "strangers": retention.stranger_days}
    return {key: time.time() - count * DAY_S if count else float("inf") for key, count in days.items()}


def _erase_expired(db: sqlite3.Connection) -> None:
    for rows in _EXPIRED:
        db.execute(f"DELETE {rows}", _limits(search.retention_in(db)))
    visitors.erase(db, visitors.without_visits(db))
