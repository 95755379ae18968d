"""What the Visits page lists: the history, together with the visits that are only in memory."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from psygnal import Signal

from headturn.app.gui.state.background import Latest
from headturn.app.gui.state.visits import Visits
from headturn.gallery.history.days import Attendance, days_in
from headturn.gallery.history.records import Query, Stranger, Visit
from headturn.gallery.history.search import Order
from headturn.outputs import visit_tables as tables
from headturn.outputs.csv_files import Row
from headturn.pipeline.visits.log import VisitLog

MOST_LISTED = 500
_SUMMARY_FIELDS = {"who": "who", "start": "first", "end": "last", "seconds": "seconds", "source": "visits"}


@dataclass(frozen=True)
class Found:
    lines: list[Visit] | list[Attendance] = field(default_factory=list)
    crops: dict[Stranger, bytes | None] = field(default_factory=dict)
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
    history, unsaved = log.gallery.history, log.unsaved(live=True)
    lines: list[Visit] | list[Attendance]
    if as_summary:
        days = reversed(days_in(query, history.retention().days))
        each_day = (_sorted(history.summary(day, query, unsaved), order) for day in days)
        lines = list(islice((line for day in each_day for line in day), MOST_LISTED + 1))
    else:
        visits = [*history.first(MOST_LISTED + 1, query, order), *filter(query.matches, unsaved)]
        lines = sorted(visits, key=order.key, reverse=order.descending)
    listed = lines[:MOST_LISTED]
    crops = {
        stranger: view.crop if (view := log.best_view(stranger)) else history.crop_of(stranger)
        for stranger in {line.visitor for line in listed}
        if isinstance(stranger, Stranger)
    }
    return Found(listed, crops, len(lines) > MOST_LISTED)


def _sorted(day: list[Attendance], order: Order) -> list[Attendance]:
    """Those who did not come stay at the end."""

    def key(line: Attendance) -> Any:
        return (line.stranger or 0, line.who.casefold()) if order.column == "who" else getattr(line, column)

    column = _SUMMARY_FIELDS.get(order.column, "first")
    came = sorted((line for line in day if line.visits), key=key, reverse=order.descending)
    return came + day[len(came) :]


def _rows(log: VisitLog, query: Query, *, as_summary: bool) -> Iterator[Row]:
    history, unsaved = log.gallery.history, log.unsaved(live=True)
    if as_summary:
        for day in days_in(query, history.retention().days):
            yield from map(tables.summary_row, history.summary(day, query, unsaved))
    else:
        by_start = Order().key
        in_memory = sorted(filter(query.matches, unsaved), key=by_start)
        yield from map(tables.visit_row, heapq.merge(history.visits(query), in_memory, key=by_start))
