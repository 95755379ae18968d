"""The history's file: saving visits, reading them, putting them right, and erasing them."""

import math
import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Protocol

from headturn.errors import HeadturnError
from headturn.gallery import format_1
from headturn.gallery.database import Database
from headturn.gallery.history import keeping, saving, search, visitors
from headturn.gallery.history.days import DaySummary, Gap, summarise, within
from headturn.gallery.history.records import DAY_S, Query, Retention, Span, Stranger, Visit
from headturn.gallery.history.schema import LAYOUT
from headturn.gallery.history.search import Order
from headturn.gallery.layout import Upgrade
from headturn.gallery.records import Person, Roster
from headturn.plurals import count_of

FILE_NAME = "visits.sqlite"
_BATCH = 20_000  # visits in one transaction, so that a slow reader never keeps a camera from saving


class People(Protocol):
    """What a history needs of its gallery."""

    def roster(self) -> Roster: ...
    def enrolled(self, name: str) -> Person: ...
    def listing(self) -> list[tuple[int, int, str, bytes]]: ...


class History:
    """Any number of threads and processes may use one. Reading never erases anything."""

    def __init__(self, folder: Path, people: People) -> None:
        self.path = folder / FILE_NAME
        self._people = people
        self._database = Database(self.path, LAYOUT, Upgrade(format_1.HISTORY, self._upgrade))

    def close(self) -> None:
        self._database.drop_copy()

    def visits(self, query: Query | None = None) -> Iterator[Visit]:
        """Oldest first, under the names that people have now."""
        after = -math.inf, 0
        while True:
            with self._database.reading() as db:
                batch = search.find(db, self._people.roster(), query or Query(), Order(), _BATCH, after)
            yield from batch
            if len(batch) < _BATCH:
                return
            after = batch[-1].start, batch[-1].id or 0

    def first(self, count: int, query: Query, order: Order) -> list[Visit]:
        """The first few in any order."""
        with self._database.reading() as db:
            return search.find(db, self._people.roster(), query, order, count)

    def visit(self, visit: Visit | int) -> Visit:
        """A stored visit as it is now, given as itself or by its id."""
        with self._database.reading() as db:
            return self._require(db, visit)

    def summary(self, day: date, query: Query | None = None, unsaved: Sequence[Visit] = ()) -> DaySummary:
        """Who came on one day and, if it was watched and is kept whole, who did not."""
        query = within(day, query or Query())
        with self._database.reading() as db:
            watched = search.watched(db, query)
            gap: Gap | None = None
            if not keeping.is_whole(db, query):
                gap = "not kept whole"
            elif not (watched or search.camera_saw_anyone(db, query)):
                gap = "not watched"
        visits = chain(self.visits(query), filter(query.matches, unsaved))
        return summarise(day, query, visits, self._people.roster().people.values(), watched, gap)

    def crop_of(self, visit: Visit) -> bytes | None:
        """A stranger's face in this visit, as a JPEG."""
        if visit.best or visit.id is None:
            return visit.best.crop if visit.best else None
        with self._database.reading() as db:
            crops = db.execute("SELECT CAST(crop AS BLOB) FROM crops WHERE visit = ?", (visit.id,))
            return next((crop for (crop,) in crops), None)

    def add(self, name: str, start: datetime | float, end: datetime | float | None = None) -> Visit:
        """Enter a visit by hand. Without `end`, it is a moment."""
        person, days = self._people.enrolled(name), self.retention().days
        start, end = _unix_time(start), _unix_time(start if end is None else end)
        if not days:
            raise HeadturnError("The history is off; turn it on to add a visit.")
        if not start <= end:
            raise HeadturnError("That visit ends before it starts; check its times.")
        if end > time.time():
            raise HeadturnError("That time has not come yet; check the date and the time.")
        if start < time.time() - days * DAY_S:
            raise HeadturnError(f"Visits are kept for {count_of(days, 'day')}, and that one is older.")
        with self._database.writing() as db:
            visit = Visit("", True, start, end, person.id, by_hand=True)
            return self._require(db, saving.save_visit(db, visit))

    def reassign(self, visit: Visit | int, name: str) -> Visit:
        """Give a stored visit to someone who is enrolled."""
        person, visit = self._people.enrolled(name), self.visit(visit)
        with self._database.writing() as db:
            _give(db, person, "id = ?", visit.id)
            return self._require(db, visit)

    def delete(self, visit: Visit | int) -> Visit:
        """Erase a stored visit for good, and say what it was."""
        visit = self.visit(visit)
        with self._database.writing(scrub=True) as db:
            db.execute("DELETE FROM visits WHERE id = ?", (visit.id,))
            visitors.tidy(db)
        return visit

    def give_name(self, stranger: Stranger, person: Person) -> None:
        """Make all of a stranger's stored visits this person's."""
        if self.retention().stranger_days:
            with self._database.writing() as db:
                _give(db, person, "visitor = ?", visitors.find_row(db, stranger))

    def save(
        self, visits: Sequence[Visit], withdrawn: Sequence[Visit] = (), watched: Sequence[Span] = ()
    ) -> set[int]:
        """Store those of these visits, or pieces of visits, that are to be kept. Gives their serials.

        withdrawn: visits to take back first. watched: when the cameras ran.
        """
        retention = self.retention()
        has_attendance = retention.days and watched and self._people.roster().people
        if not (has_attendance or _kept([*visits, *withdrawn], retention)):
            return set()
        with self._database.writing() as db:
            # Both are read under the lock: a removal is seen here, or erases later.
            retention, roster = keeping.retention_in(db), self._people.roster()
            for visit in withdrawn:
                saving.withdraw_visit(db, visit)
            kept = [visit for visit in _kept(visits, retention) if visit.named_by(roster)]
            for visit in kept:
                saving.save_visit(db, visit)
            for span in watched if retention.days else ():
                saving.save_watched(db, span)
            if withdrawn:
                visitors.tidy(db)
        return {visit.serial for visit in kept}

    def retention(self) -> Retention:
        """What is kept. It belongs to the file, so the window and the commands follow the same rule."""
        with self._database.reading() as db:
            return keeping.retention_in(db)

    def set_retention(self, retention: Retention) -> None:
        """Whatever the new rule does not keep is erased."""
        with self._database.writing(scrub=self.would_erase(retention)) as db:
            keeping.set_retention(db, retention)

    def would_erase(self, retention: Retention) -> bool:
        """Whether any stored visit is one that this rule does not keep."""
        with self._database.reading() as db:
            return keeping.would_erase(db, retention)

    def expire(self) -> None:
        """Erase what has been kept for long enough."""
        if self.path.exists():
            is_due = self.would_erase(self.retention())
            try:
                with self._database.writing(scrub=is_due) as db:
                    keeping.erase(db, keeping.retention_in(db))
            except HeadturnError:
                if is_due:  # or else there was only the time to note
                    raise

    def clear(self) -> None:
        """Erase every visit."""
        if self.path.exists():
            with self._database.writing(scrub=True) as db:
                keeping.erase(db, Retention(0))

    def erase_people(self, person_ids: Collection[int]) -> None:
        """Erase the visits of people who have been removed."""
        if person_ids and self.path.exists():
            with self._database.writing(scrub=True) as db:
                rows = visitors.rows_of_people(db, person_ids)
                db.executemany("DELETE FROM visits WHERE visitor = ?", zip(rows))
                visitors.tidy(db)

    def _require(self, db: sqlite3.Connection, visit: Visit | int | None) -> Visit:
        visit_id = visit.id if isinstance(visit, Visit) else visit
        if visit_id and (found := search.find_one(db, self._people.roster(), visit_id)):
            return found
        raise HeadturnError("The history has no such visit; `headturn visits` lists them with their numbers.")

    def _upgrade(self, db: sqlite3.Connection) -> None:
        photos = ((person_id, checksum) for _, person_id, _, checksum in self._people.listing())
        format_1.upgrade_history(db, self._people.roster(), photos)


def _give(db: sqlite3.Connection, person: Person, condition: str, value: int | None) -> None:
    statement = f"UPDATE visits SET visitor = ?, by_hand = TRUE WHERE {condition}"
    db.execute(statement, (visitors.row_of(db, person.id), value))
    visitors.tidy(db)


def _kept(visits: Sequence[Visit], retention: Retention) -> list[Visit]:
    return [visit for visit in visits if visit.live and retention.days_for(saving.owner_of(visit))]


def _unix_time(moment: datetime | float) -> float:
    return moment.timestamp() if isinstance(moment, datetime) else float(moment)
