"""How the source is going: its speed, the pose against the truth, and a recording's summary."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel, QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.live.plot import Plot
from headturn.app.gui.state.report import Report
from headturn.app.gui.state.session import Session
from headturn.app.gui.theme import AMBER, TEAL, VIOLET
from headturn.app.gui.widgets import (
    STRETCH,
    Segments,
    action_button,
    column,
    elided,
    frame,
    label,
    row,
    scrolled,
)
from headturn.outputs.visit_tables import duration_text
from headturn.plurals import count_of

ANGLES = {"yaw": TEAL, "pitch": AMBER, "roll": VIOLET}


class MethodSwitch(Segments):
    """A recording starts again, so that each method is measured on all of it."""

    def __init__(self, session: Session) -> None:
        super().__init__("Method", {"default": "Default", "paper": "The paper's"}, self._choose)
        self._session = session
        session.preferences.changed.connect(self._refresh)
        self._refresh()

    def _choose(self, key: str) -> None:
        if (key == "paper") != self._session.preferences.settings.paper:
            self._session.preferences.set_paper(key == "paper")
            self._session.sources.rewind()

    def _refresh(self) -> None:
        self.set_current("paper" if self._session.preferences.settings.paper else "default")


class RunPanel(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._viewer = session.viewer
        self.fps = Plot("Frames a second", {"fps": TEAL}, y_step=20, always=(0, 40))
        truths = {f"true_{angle}": colour for angle, colour in ANGLES.items()}
        self.pose = Plot("Estimated and true pose", truths | ANGLES, y_step=30, always=(-30, 30))
        self._truth_note = label("Thin lines are the recording's true pose.", "caption")
        self.heading, self.totals = label(role="heading"), label(role="muted", wrap=True)
        self.names, self._counts = label(), label(role="muted")
        self._counts.setAlignment(Qt.AlignmentFlag.AlignRight)
        top = row(self.heading, STRETCH, action_button(commands.export_results, "Export CSV"))
        self._summary = frame(column(top, self.totals, row(self.names, STRETCH, self._counts), 6, spacing=6))
        legend = row(label("Pose, in degrees", "section"), STRETCH, *map(_key, ANGLES))
        self.method = MethodSwitch(session)
        body = column(
            row(label("Method", "strong"), STRETCH, self.method),
            6,
            self._summary,
            label("Frames a second", "section"),
            self.fps,
            legend,
            self.pose,
            self._truth_note,
            spacing=4,
        )
        body.setStretchFactor(self.fps, 2)
        body.setStretchFactor(self.pose, 3)
        self.setLayout(column(scrolled(body)))
        for event in (session.directory.changed, session.visits.changed):
            event.connect(self._summarise)

    def refresh(self) -> None:
        columns = self._viewer.traces.columns()
        self.fps.draw(columns)
        self.pose.draw(columns)
        self._summarise()

    def _summarise(self) -> None:
        viewer, report = self._viewer, self._viewer.report
        self._truth_note.setVisible(report is not None and report.pose_error is not None)
        self._summary.setVisible(report is not None)
        self.heading.setText("Summary" if viewer.ended else "So far")
        totals = [_totals(report)] if report else []
        if report and (other := viewer.by_other_method()):
            method = "The paper's" if other.settings.paper else "The default"
            totals.append(f"{method}: {_totals(other)}")
        self.totals.setText("\n\n".join(totals))
        lanes = viewer.lanes()
        self.names.setText("\n".join(elided(self, lane[0].who, self.width() * 2 // 3) for lane in lanes))
        self._counts.setText("\n".join(duration_text(sum(visit.seconds for visit in lane)) for lane in lanes))


def _totals(report: Report) -> str:
    totals = f"{count_of(report.frames, 'frame')} at {report.traces.mean_fps:.1f} FPS."
    if error := report.pose_error:
        totals += f" Mean pose error: yaw {error.yaw:.1f}°, pitch {error.pitch:.1f}°, roll {error.roll:.1f}°."
    return totals


def _key(angle: str) -> QLabel:
    key = label(f"● {angle}", "caption")
    key.setStyleSheet(f"color: {ANGLES[angle]}")
    return key
