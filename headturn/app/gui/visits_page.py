"""Who came to a camera and when, each day's attendance, and putting them right."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QComboBox, QHeaderView, QStackedWidget, QWidget

from headturn.app.gui import visit_questions as questions
from headturn.app.gui.commands import Commands
from headturn.app.gui.dialogs import Question
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.visit_search import MOST_LISTED, Found
from headturn.app.gui.visitor_table import HEADING, Line, VisitorTable
from headturn.app.gui.widgets import (
    STRETCH,
    Segments,
    action,
    action_button,
    button,
    column,
    frame,
    label,
    row,
    search_field,
)
from headturn.gallery.history.days import ONE_DAY, Attendance, DaySummary, day_of, start_of, whole_days
from headturn.gallery.history.records import Query, Visit
from headturn.gallery.history.search import Column, Order
from headturn.outputs import visit_tables as tables
from headturn.outputs.visit_tables import clock_text, duration_text

REFRESH_S = 2.0
WHO_PX, NARROWEST_PX = 164, 70
ANY_TIME, DATES = "Any time", "Between dates"
DAYS_AGO = {"Today": (0, 0), "Yesterday": (1, 1), "Last 7 days": (6, 0)}
SORTED_BY: tuple[Column, ...] = ("who", "start", "end", "seconds", "where", "by_hand", "solid")
VISIT_HEADINGS = "Who", "From", "To", "For", "Camera", "By hand", "Head turn"
SUMMARY_HEADINGS = "Who", "First", "Last", "Total", "Visits", "By hand"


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
        self.first, self.last = questions.date_edit("From"), questions.date_edit("To")
        self._dates = frame(row(STRETCH, self.first, label("to", "muted"), self.last))
        self.table, self.placeholder = VisitorTable(session, "Visits"), Placeholder()
        self.table.doubleClicked.connect(self._put_right)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(frame(column(self.table, margin=8), "card"))
        self.headline, self.coverage = label(role="title"), label(role="muted", wrap=True)
        lead = row(self.headline, self.coverage, spacing=16)
        lead.setStretch(1, 1)
        self._lead = frame(lead)
        self._more, self.kept = label(role="muted"), label(role="muted", wrap=True)
        self.add = button("Add a visit", self._ask_to_add, "clock")
        self.reassign = button("Reassign", self._ask_to_reassign, "rename")
        self.delete = button("Delete", self._ask_to_delete, "remove")
        self.clear = button("Clear all", self._ask_to_clear)
        key = action(self.table, "Delete", self.delete.click, shortcut="Del")
        key.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        export = action_button(commands.export_visits, "Export CSV")
        top = row(label("Visits", "title"), 12, self.views, STRETCH, self.period, self.text)
        edits = row(self.add, self.table.name_button, self.reassign, self.delete, STRETCH, export)
        foot = row(self.kept, self._more, self.clear)
        foot.setStretch(0, 1)
        page = column(top, self._dates, self._lead, self._stack, edits, foot, spacing=12)
        page.setStretchFactor(self._stack, 1)
        self.setLayout(page)

        if (header := self.table.header()) is not None:
            header.setSectionsClickable(True)
            header.setStretchLastSection(False)
            header.setMinimumSectionSize(NARROWEST_PX)
            header.setResizeContentsPrecision(0)  # only the lines on screen
            header.sortIndicatorChanged.connect(self._sort)
        self.table.chosen_changed.connect(self._enable_edits)
        session.preferences.changed.connect(self._show_found)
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
        headings = SUMMARY_HEADINGS if as_summary else VISIT_HEADINGS
        self.table.set_columns(dict.fromkeys(headings, WHO_PX))
        for each in (self.reassign, self.delete):
            each.setVisible(not as_summary)
        if (header := self.table.header()) is not None:
            modes = QHeaderView.ResizeMode
            for section, heading in enumerate(headings[1:], 1):
                is_wide = heading != "By hand" if as_summary else heading == "Camera"
                header.setSectionResizeMode(section, modes.Stretch if is_wide else modes.ResizeToContents)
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
        lines = [_visit_line(visit, found) for visit in found.visits]
        lines += [line for day in found.days for line in _day_lines(day, found)]
        self.table.show_lines(lines)
        by_hand, solid = SORTED_BY.index("by_hand"), SORTED_BY.index("solid")
        self.table.setColumnHidden(by_hand, not any(any(line.cells[by_hand : by_hand + 1]) for line in lines))
        self.table.setColumnHidden(solid, not self._session.preferences.is_advanced)
        self._more.setText(f"Only the first {MOST_LISTED} or so; an export has them all." * found.has_more)
        self._lead.setVisible(len(found.days) == 1)
        if found.days:
            self.headline.setText(tables.headline(found.days[0]))
            self.coverage.setText(tables.coverage_text(found.days[0]))
        self._enable_edits()
        if self._search.query == Query():
            text = "Whoever comes to a camera is listed here. A recording has a timeline on the Live page."
            self.placeholder.say("clock", "Nobody has come yet", text)
        elif found.days and not self.text.text():
            self.placeholder.say("clock", "Nobody was seen", "Start a camera, or add a visit by hand.")
        else:
            self.placeholder.say("search", "No such visits", "Try other dates, or less of the name.")
        self._stack.setCurrentIndex(bool(lines))

    @property
    def _chosen_visit(self) -> Visit | None:
        return self.table.chosen.visit if self.table.chosen and not self._search.as_summary else None

    def _enable_edits(self) -> None:
        self.add.setEnabled(bool(len(self._session.directory) and self._session.visits.retention.days))
        for each in (self.reassign, self.delete):
            each.setEnabled(self._chosen_visit is not None)

    def _put_right(self) -> None:
        """Do what the line most likely needs."""
        for each in (self.table.name_button, self.reassign, self.add):
            if self.table.chosen and each.isEnabled():
                return each.click()
        return None

    def _ask_to_add(self) -> None:
        """In a summary, the chosen line says who and on which day."""
        line = self.table.chosen if self._search.as_summary else None
        person = (
            self._session.directory.by_id(line.visitor) if line and isinstance(line.visitor, int) else None
        )
        days = self._search.found.days
        day = day_of(line.start) if line and line.start else days[0].day if days else date.today()
        questions.AddVisit(self, self._session, person.name if person else "", day)

    def _ask_to_reassign(self) -> None:
        if visit := self._chosen_visit:
            questions.ask_to_reassign(self, self._session, visit)

    def _ask_to_delete(self) -> None:
        if visit := self._chosen_visit:
            questions.ask_to_delete(self, self._session, visit)

    def _ask_to_clear(self) -> None:
        text = (
            "All visits are erased, whatever the search shows. People stay enrolled. This cannot be undone."
        )
        Question(self, "Clear the history?", text, "Clear", lambda _: self._session.visits.clear())


def _visit_line(visit: Visit, found: Found) -> Line:
    times = (
        tables.span_text(visit)[0],
        tables.end_text(visit).replace(" ", "\n"),
        duration_text(visit.seconds),
    )
    by_hand = ("Changed" if visit.source else "Entered") * visit.by_hand
    cells = [visit.who, *times, visit.where, by_hand, "Seen" if visit.solid else "Not seen"]
    return Line(visit.visitor, cells, found.crops.get(visit), start=visit.start, visit=visit)


def _day_lines(day: DaySummary, found: Found) -> Iterator[Line]:
    def line(each: Attendance) -> Line:
        if (visit := each.first_visit) is None:
            return Line(
                each.visitor, [each.who, "Did not come", "", "", "", ""], None, True, start_of(day.day)
            )
        times = clock_text(each.first), clock_text(each.last), duration_text(each.seconds)
        cells = [each.who, *times, str(each.visits), "Yes" * each.by_hand]
        return Line(each.visitor, cells, found.crops.get(visit), start=each.first, visit=visit)

    if len(found.days) > 1:
        yield Line(
            HEADING, [f"{tables.headline(day)} on {day.day:%A} {day.day}. {tables.coverage_text(day)}"]
        )
    yield from map(line, day.came + day.absent)
    if day.strangers:
        yield Line(HEADING, ["Strangers"], is_faint=True)
        yield from map(line, day.strangers)
