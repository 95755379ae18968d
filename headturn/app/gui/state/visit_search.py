"""What the Visits page lists: the history, together with the visits that are only in memory."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from psygnal import Signal

from headturn.app.gui.state.visits import Visits
from headturn.app.gui.state.work import Latest
from headturn.gallery.history.days import Attendance, DaySummary, days_in
from headturn.gallery.history.records import Query, Visit
from headturn.gallery.history.search import Order
from headturn.outputs import visit_tables as tables
from headturn.outputs.csv_files import Row
from headturn.pipeline.visits.log import VisitLog

MOST_LISTED = 500
_SUMMARY_FIELDS = {"end": "last", "seconds": "seconds", "where": "visits", "by_hand": "by_hand"}


@dataclass(frozen=True)
class Found:
    visits: list[Visit] = field(default_factory=list)
    days: list[DaySummary] = field(default_factory=list)  # the latest first
    crops: dict[Visit, bytes | None] = field(default_factory=dict)  # of strangers
    has_more: bool = False


class VisitSearch:
    changed = Signal()

    def __init__(self, visits: Visits) -> None:
        self.query, self.order, self.as_summary = Query(), Order("start", descending=True), False
        self.found = Found()
        self._visits = visits
        self._searches = Latest(visits.worker, lambda _: self._adopt(Found()))  # its ticks report the cause

    def refresh(self) -> None:
        work = partial(_search, self._visits.log, self.query, self.order, as_summary=self.as_summary)
        self._searches.submit(work, self._adopt)

    def clear(self) -> None:
        """Let go of names that may be out of date."""
        self._searches.discard()
        self._adopt(Found())

    @property
    def columns(self) -> Row:
        return tables.SUMMARY_COLUMNS if self.as_summary else tables.VISIT_COLUMNS

    def rows(self) -> Iterable[Row]:
        """All that the query asks for, oldest first. Nothing is read until they are iterated over."""
        return _rows(self._visits.log, self.query, as_summary=self.as_summary)

    def _adopt(self, found: Found) -> None:
        self.found = found
        self.changed.emit()


def _search(log: VisitLog, query: Query, order: Order, *, as_summary: bool) -> Found:
    history, unsaved = log.gallery.history, log.unsaved()
    visits: list[Visit] = []
    days: list[DaySummary] = []
    if as_summary:
        wanted, count = days_in(query, history.retention().days), 0
        while wanted and count < MOST_LISTED:
            days.append(_sorted(history.summary(wanted.pop(), query, unsaved), order))
            count += 1 + len([*days[-1]])
        has_more = bool(wanted)
    else:
        visits = [*history.first(MOST_LISTED + 1, query, order), *filter(query.matches, unsaved)]
        has_more = len(visits) > MOST_LISTED
        visits = sorted(visits, key=order.key, reverse=order.descending)[:MOST_LISTED]
    shown = [*visits, *(each.first_visit for day in days for each in day.strangers)]
    crops = {visit: history.crop_of(visit) for visit in shown if visit and visit.stranger}
    return Found(visits, days, crops, has_more)


def _sorted(day: DaySummary, order: Order) -> DaySummary:
    def key(line: Attendance) -> Any:
        return (line.stranger or 0, line.who.casefold()) if order.column == "who" else getattr(line, column)

    column = _SUMMARY_FIELDS.get(order.column, "first")
    in_order = partial(sorted, key=key, reverse=order.descending)
    return replace(day, came=in_order(day.came), strangers=in_order(day.strangers))


def _rows(log: VisitLog, query: Query, *, as_summary: bool) -> Iterator[Row]:
    history, unsaved = log.gallery.history, log.unsaved()
    if as_summary:
        for day in days_in(query, history.retention().days):
            yield from tables.summary_rows(history.summary(day, query, unsaved))
    else:
        by_start = Order().key
        in_memory = sorted(filter(query.matches, unsaved), key=by_start)
        yield from map(tables.visit_row, heapq.merge(history.visits(query), in_memory, key=by_start))
