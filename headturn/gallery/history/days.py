"""Days by the local clock, and who came on each."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any, Literal

from headturn.gallery.history.records import AboutSomeone, Query, Span, Stranger, Visit, iso_time, local_time
from headturn.gallery.records import Person

ONE_DAY = timedelta(days=1)

type Gap = Literal["not watched", "not kept whole"]


@dataclass
class Attendance(AboutSomeone):
    """One person's day. Someone who did not come has no times."""

    day: date
    visitor: int | Stranger
    name: str | None
    first: float | None = None
    last: float | None = None
    seconds: float = 0.0  # time at two cameras at once counts once
    visits: int = 0
    by_hand: bool = False  # any of the visits
    first_visit: Visit | None = None

    def as_json(self) -> dict[str, Any]:
        """What `headturn visits --summary --json` prints."""
        first, last = (None if at is None else iso_time(at) for at in (self.first, self.last))
        who = {"day": self.day.isoformat(), "name": self.name, "stranger": self.stranger}
        times = {"first": first, "last": last, "seconds": round(self.seconds, 1)}
        return who | times | {"visits": self.visits, "present": bool(self.visits), "by_hand": self.by_hand}


@dataclass(frozen=True)
class DaySummary:
    """Iterating gives the enrolled people who came, those who did not, and then the strangers."""

    day: date
    came: list[Attendance]
    absent: list[Attendance]  # nobody, if there is a gap
    strangers: list[Attendance]
    watched: list[Span]  # when any camera ran, in order
    gap: Gap | None  # why having no visit is no sign of absence

    def __iter__(self) -> Iterator[Attendance]:
        return iter(self.came + self.absent + self.strangers)


def start_of(day: date) -> float:
    """As a Unix time. A day is not always 24 hours."""
    return datetime.combine(day, time.min).timestamp()


def day_of(unix_time: float) -> date:
    return local_time(unix_time).date()


def whole_days(first: date, last: date) -> Query:
    return Query(start_of(first), start_of(last + ONE_DAY))


def days_in(query: Query, kept_days: int) -> list[date]:
    """Up to today, and no further back than visits are kept. With no start, just the last day."""
    today = date.today()
    last = day_of(min(query.until, start_of(today + ONE_DAY)) - 0.001)
    first = day_of(query.since) if math.isfinite(query.since) else last
    first = max(first, min(today - kept_days * ONE_DAY, last))
    return [first + number * ONE_DAY for number in range((last - first).days + 1)]


def within(day: date, query: Query) -> Query:
    """The part of a query that falls on this day."""
    whole = whole_days(day, day)
    return replace(query, since=max(query.since, whole.since), until=min(query.until, whole.until))


def summarise(
    day: date,
    query: Query,
    visits: Iterable[Visit],
    people: Iterable[Person],
    watched: list[Span],
    gap: Gap | None,
) -> DaySummary:
    """Visits are cut to the query's span. Those who came are in order of arrival."""
    found: dict[int | Stranger, Attendance] = {}
    for visit in sorted(visits, key=lambda visit: visit.start):
        start, end = max(visit.start, query.since), min(visit.end, query.until)
        if visit.visitor not in found:
            found[visit.visitor] = Attendance(day, visit.visitor, visit.name, start, start, first_visit=visit)
        attendance = found[visit.visitor]
        counted_until = attendance.last or start
        attendance.seconds += max(end - max(start, counted_until), 0)
        attendance.last = max(counted_until, end)
        attendance.visits += 1
        attendance.by_hand |= visit.by_hand
    expected = () if gap else (person for person in people if day_of(person.added.timestamp()) <= day)
    absent = [
        Attendance(day, person.id, person.name)
        for person in expected
        if person.id not in found and query.wants(person.id, person.name)
    ]
    came = [each for each in found.values() if not each.stranger]
    return DaySummary(day, came, absent, [each for each in found.values() if each.stranger], watched, gap)
