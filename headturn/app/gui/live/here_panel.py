"""Who is here now; and in a recording, everyone else who has appeared."""

from PyQt6.QtWidgets import QStackedWidget, QWidget

from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.session import Session
from headturn.app.gui.visitor_table import Line, VisitorTable
from headturn.app.gui.widgets import column
from headturn.gallery.history.records import Stranger, Visit
from headturn.outputs.visit_tables import clock_text, duration_text

NOW_S = 0.2  # a visit that goes on has ended a frame or two ago


class HerePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.table = VisitorTable(session, "Here now")
        self.table.set_columns({"Who": 176, "When": 60})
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
        viewer = self._session.viewer
        if viewer.timeline and viewer.result:
            now = viewer.result.frame.time_s
            lines = [
                self._line(
                    lane[0],
                    f"{duration_text(sum(visit.seconds for visit in lane))} in all",
                    is_here=any(visit.start <= now <= visit.end + NOW_S for visit in lane),
                )
                for lane in viewer.timeline.lanes()
            ]
        else:
            present = self._session.visits.log.present()
            lines = [
                self._line(visit, f"since {clock_text(visit.start)}")
                for visit in present
                if viewer.source and visit.source == viewer.source.label
            ]
        self.table.show_lines(sorted(lines, key=lambda line: line.is_faint))
        self._stack.setCurrentIndex(bool(lines))

    def _line(self, visit: Visit, when: str, *, is_here: bool = True) -> Line:
        view = (
            self._session.visits.log.best_view(visit.visitor) if isinstance(visit.visitor, Stranger) else None
        )
        return Line(visit.visitor, [visit.who, when], view and view.crop, not is_here)

    def _go_to_chosen(self) -> None:
        viewer, chosen = self._session.viewer, self.table.chosen
        if viewer.timeline and chosen:
            for lane in viewer.timeline.lanes():
                if lane[0].visitor == chosen.visitor:
                    viewer.seek_next_visit(lane)
        else:
            self.table.name_button.click()
