"""Who is here now; and in a recording, everyone else who has appeared."""

from PyQt6.QtWidgets import QStackedWidget, QWidget

from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.report import Report
from headturn.app.gui.state.session import Session
from headturn.app.gui.visitor_table import Line, VisitorTable
from headturn.app.gui.widgets import column
from headturn.errors import HeadturnError
from headturn.gallery.history.records import Stranger, Visit
from headturn.outputs.visit_tables import clock_text, duration_text
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.recogniser import Recogniser


class HerePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._viewer = session, session.viewer
        self._lanes: dict[str, list[Visit]] = {}
        self.table = VisitorTable(session, "Here now", self._enrol)
        self.table.set_columns({"Who": 160, "When": 60})
        self.table.setHeaderHidden(True)
        self.table.activated.connect(self._go_to_chosen)
        placeholder = Placeholder(role="")
        placeholder.say("people", "Nobody is here", "Whoever comes into view is listed here.")
        self._stack = QStackedWidget()
        self._stack.addWidget(placeholder)
        self._stack.addWidget(self.table)
        self.setLayout(column(self._stack, self.table.name_button))
        session.directory.changed.connect(self.refresh)

    def refresh(self) -> None:
        report, result, source = self._viewer.report, self._viewer.result, self._viewer.source
        self._lanes = {lane[0].who: lane for lane in self._viewer.lanes()}
        if report and result:
            lines = [_line_of_lane(report, lane, result.frame.time_s) for lane in self._lanes.values()]
        else:
            present = self._session.visits.log.present()
            lines = [_line_of_visit(visit) for visit in present if source and visit.source == source.label]
        self.table.show_lines(lines)
        self._stack.setCurrentIndex(bool(lines))

    def _enrol(self, line: Line, recogniser: Recogniser, name: str, force: bool) -> Enrolled:
        """Off the GUI thread. Whichever recording is showing by now, the stranger's own is asked."""
        assert isinstance(line.visitor, Stranger)
        kept = (report.hindsight for report in self._viewer.reports.copy().values())
        for hindsight in (each for each in kept if each.best_view(line.visitor)):
            return hindsight.name(recogniser, line.visitor, name, force=force)
        raise HeadturnError(f"No picture of {line.visitor} is left; enrol them from a photo.")

    def _go_to_chosen(self) -> None:
        if self.table.chosen and (lane := self._lanes.get(self.table.chosen.cells[0])):
            self._viewer.seek_next_visit(lane)
        else:
            self.table.name_button.click()


def _line_of_visit(visit: Visit) -> Line:
    crop = visit.best.crop if visit.stranger and visit.best else None
    return Line(visit.visitor, [visit.who, f"since {clock_text(visit.start)}"], crop, visit=visit)


def _line_of_lane(report: Report, lane: list[Visit], now_s: float) -> Line:
    """Faint while they are out of view."""
    first, seconds = lane[0], sum(visit.seconds for visit in lane)
    view = report.hindsight.best_view(first.visitor) if first.stranger else None
    is_here = any(visit.start <= now_s < visit.end for visit in lane)
    return Line(
        first.visitor, [first.who, f"{duration_text(seconds)} in all"], view and view.crop, not is_here
    )
