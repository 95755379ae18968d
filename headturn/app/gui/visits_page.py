"""Who came to a camera and when, and each day's summary."""

import time
from dataclasses import replace
from datetime import date

from PyQt6.QtCore import QDate, Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QComboBox, QDateEdit, QStackedWidget, QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.dialogs import Question
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.visit_search import MOST_LISTED
from headturn.app.gui.visitor_table import Line, VisitorTable
from headturn.app.gui.widgets import (
    STRETCH,
    Segments,
    action_button,
    button,
    column,
    frame,
    label,
    row,
    search_field,
)
from headturn.gallery.history.days import ONE_DAY, Attendance, whole_days
from headturn.gallery.history.records import Query, Stranger, Visit
from headturn.gallery.history.search import Column, Order
from headturn.outputs.visit_tables import clock_text, duration_text, span_text

REFRESH_S = 2.0
ANY_TIME, DATES = "Any time", "Between dates"
DAYS_AGO = {"Today": (0, 0), "Yesterday": (1, 1), "Last 7 days": (6, 0)}
SORTED_BY: tuple[Column, ...] = ("who", "start", "end", "seconds", "source", "solid")
VISIT_WIDTHS = {"Who": 190, "From": 155, "To": 155, "For": 100, "Source": 150, "Head": 90}
SUMMARY_WIDTHS = {"Who": 240, "First": 130, "Last": 110, "Total": 120, "Visits": 90, "Day": 100}


class VisitsPage(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session, self._search, self._refreshed_s = session, session.visit_search, 0.0
        self.views = Segments("View", {"visits": "Visits", "summary": "Day summary"}, self._choose_view)
        self.text = search_field("Search visits", self)
        self.text.setMaximumWidth(240)
        self.period = QComboBox()
        self.period.setAccessibleName("Period")
        self.period.addItems([ANY_TIME, *DAYS_AGO, DATES])
        self.first, self.last = _date_edit("From"), _date_edit("To")
        self._dates = frame(row(self.first, label("to", "muted"), self.last))
        self.table, self.placeholder = VisitorTable(session, "Visits"), Placeholder()
        self.table.doubleClicked.connect(self.table.name_button.click)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(frame(column(self.table, margin=8), "card"))
        self._more, self.kept = label(role="muted"), label(role="muted", wrap=True)
        self.clear = button("Clear", self._ask_to_clear, "remove")
        top = row(label("Visits", "title"), 12, self.views, STRETCH, self._dates, self.period, self.text)
        export = action_button(commands.export_visits, "Export CSV")
        bottom = row(self.table.name_button, 4, self._more, STRETCH, self.clear, export)
        self.setLayout(column(top, self._stack, self.kept, bottom, spacing=12))

        if (header := self.table.header()) is not None:
            header.setSectionsClickable(True)
            header.sortIndicatorChanged.connect(self._sort)
        for edited in (self.text.textChanged, self.period.currentTextChanged):
            edited.connect(self._refresh)
        for day in (self.first, self.last):
            day.dateChanged.connect(self._refresh)
        for event in (session.visits.changed, session.visits.retention_changed, session.directory.changed):
            event.connect(self._refresh)
        self._search.changed.connect(self._show_found)
        session.ticked.connect(self._tick)
        self._choose_view("visits")

    def showEvent(self, _: QShowEvent | None) -> None:
        self._refresh()
        self.text.setFocus()  # or else a button would have it, and Space would press that

    def _choose_view(self, key: str) -> None:
        as_summary = self._search.as_summary = key == "summary"
        self.views.set_current(key)
        self._search.clear()
        self.table.set_columns(SUMMARY_WIDTHS if as_summary else VISIT_WIDTHS)
        if (header := self.table.header()) is not None:
            order = Qt.SortOrder.AscendingOrder if as_summary else Qt.SortOrder.DescendingOrder
            header.setSortIndicator(SORTED_BY.index("start"), order)
        self._refresh()

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        self._search.order = Order(SORTED_BY[section], order == Qt.SortOrder.DescendingOrder)
        self._refresh()

    def _tick(self) -> None:
        if time.monotonic() - self._refreshed_s > REFRESH_S:
            self._refresh()

    def _refresh(self) -> None:
        if self._search.as_summary and self.period.currentText() == ANY_TIME:
            self.period.setCurrentText("Today")
        period, query = self.period.currentText(), Query()
        if period == DATES:
            query = whole_days(*sorted(day.date().toPyDate() for day in (self.first, self.last)))
        elif period in DAYS_AGO:
            query = whole_days(*(date.today() - days * ONE_DAY for days in DAYS_AGO[period]))
        self._search.query = replace(query, text=self.text.text())
        self._dates.setVisible(period == DATES)
        self.kept.setText(f"{self._session.visits.retention.in_words()} See Settings.")
        self._refreshed_s = time.monotonic()
        self._search.refresh() if self.isVisible() else self._search.clear()

    def _show_found(self) -> None:
        found = self._search.found
        self.table.show_lines([_line(each, found.crops) for each in found.lines])
        self._more.setText(f"The first {MOST_LISTED}; an export has them all." * found.has_more)
        if self._search.query == Query():
            text = "Whoever comes to a camera is listed here. A recording has a timeline on the Live page."
            self.placeholder.say("clock", "Nobody has come yet", text)
        else:
            self.placeholder.say("search", "No such visits", "Try other dates, or less of the name.")
        self._stack.setCurrentIndex(bool(found.lines))

    def _ask_to_clear(self) -> None:
        text = (
            "All visits are erased, whatever the search shows. People stay enrolled. This cannot be undone."
        )
        Question(self, "Clear the history?", text, "Clear", lambda _: self._session.visits.clear())


def _date_edit(name: str) -> QDateEdit:
    made = QDateEdit(QDate.currentDate())
    made.setAccessibleName(name)
    made.setCalendarPopup(True)
    made.setDisplayFormat("yyyy-MM-dd")
    made.setDateRange(QDate(2000, 1, 1), QDate(2999, 1, 1))
    return made


def _line(each: Visit | Attendance, crops: dict[Stranger, bytes | None]) -> Line:
    crop = crops.get(each.visitor) if isinstance(each.visitor, Stranger) else None
    total = duration_text(each.seconds)
    if isinstance(each, Visit):
        cells = [each.who, *span_text(each), total, each.source, "Solid" if each.solid else "Not shown"]
        return Line(each.visitor, cells, crop, start=each.start)
    if not each.visits:
        return Line(each.visitor, [each.who, "Did not come", "", "", "", str(each.day)], is_faint=True)
    cells = [each.who, clock_text(each.first), clock_text(each.last), total, str(each.visits), str(each.day)]
    return Line(each.visitor, cells, crop, start=each.first)
