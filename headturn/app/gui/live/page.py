"""The live view: the source's picture, with its tools above, controls below and a panel beside it."""

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMenu, QSizePolicy, QStackedWidget, QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.live.here_panel import HerePanel
from headturn.app.gui.live.run_panel import RunPanel
from headturn.app.gui.live.stage import Stage
from headturn.app.gui.live.transport import Transport
from headturn.app.gui.live.why_panel import WhyPanel
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import (
    Segments,
    button,
    column,
    elided,
    frame,
    label,
    plain_caption,
    row,
    tool_button,
)

PANEL_PX, PANEL_MARGIN_PX = 356, 14
LONGEST_TITLE_PX = 170


class LivePage(QWidget):
    def __init__(self, session: Session, commands: Commands, sources: QMenu, full_screen: QAction) -> None:
        super().__init__()
        self._session, self._is_bare, self._chosen_tab = session, False, "here"
        self.picker = button("Source", lambda: None, "camera", "picker")
        self.picker.setMenu(sources)
        self.picker.setToolTip("Choose a camera, a recording or a stream")
        self.readout = label(role="muted")
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._mirror = tool_button(commands.mirror)
        looks = map(tool_button, (commands.mesh, commands.axes, full_screen, commands.panel))
        stop = tool_button(commands.stop)
        tools = row(self.picker, stop, 6, self.readout, self._mirror, *looks, spacing=4)
        tools.setStretchFactor(self.readout, 1)
        self._tools = frame(tools)
        self.stage, self.transport = Stage(session, commands), Transport(session, commands)
        self.stage.view.double_clicked.connect(full_screen.trigger)

        self.here, self.run = HerePanel(session), RunPanel(session, commands)
        self.why = WhyPanel(session, PANEL_PX - 2 * PANEL_MARGIN_PX - 2)
        self.tabs = Segments(
            "Side panel", {"here": "Here now", "why": "Why this name", "run": "This run"}, self._choose_tab
        )
        self._panels = QStackedWidget()
        self._by_tab: dict[str, HerePanel | WhyPanel | RunPanel] = {
            "here": self.here,
            "why": self.why,
            "run": self.run,
        }
        for panel in self._by_tab.values():
            self._panels.addWidget(panel)
        self._side = frame(column(self.tabs, self._panels, spacing=10, margin=PANEL_MARGIN_PX), "card")
        self._side.setFixedWidth(PANEL_PX)
        self.setLayout(
            row(column(self._tools, self.stage, self.transport, spacing=10), self._side, spacing=14)
        )

        self.show_tab("here")
        self._arrange()
        for event in (session.viewer.changed, session.preferences.changed, session.sources.changed):
            event.connect(self._arrange)
        session.viewer.finished.connect(lambda: self.show_tab("run"))
        session.viewer.opened.connect(lambda: self.show_tab(self._chosen_tab))
        session.viewer.face_chosen.connect(lambda: self._choose_tab("why"))
        session.ticked.connect(self._tick)

    def show_tab(self, key: str) -> None:
        self.tabs.set_current(key)
        self._panels.setCurrentWidget(self._by_tab[key])
        self._tick()

    def set_bare(self, bare: bool) -> None:
        """Show nothing but the picture."""
        self._is_bare = bare
        self._arrange()

    def _choose_tab(self, key: str) -> None:
        self._chosen_tab = key  # comes back after a summary has taken its place
        self.show_tab(key)

    def _arrange(self) -> None:
        session, source = self._session, self._session.viewer.source
        self._tools.setVisible(not self._is_bare)
        self.transport.setVisible(session.viewer.is_recording and not self._is_bare)
        self._side.setVisible(
            session.preferences.choices.panel and session.viewer.is_active and not self._is_bare
        )
        self._mirror.setVisible(source is not None and source.is_webcam)
        title = elided(self, session.sources.title or "Choose a source", LONGEST_TITLE_PX, middle=True)
        self.picker.setText(f" {plain_caption(title)}")

    def _tick(self) -> None:
        figures = self._figures()
        while self.fontMetrics().horizontalAdvance(text := "  ·  ".join(figures)) > self.readout.width():
            figures.pop()  # half of a number would mislead
        self.readout.setText(text)
        for panel in self._by_tab.values():
            if panel.isVisible():
                panel.refresh()

    def _figures(self) -> list[str]:
        viewer = self._session.viewer
        source, traces = viewer.source, viewer.traces
        if source is None or viewer.result is None or viewer.trouble:
            return []
        if viewer.paused:
            return ["Finished" if viewer.ended else "Paused"]
        figures = [f"{traces.fps:.0f} FPS", f"{traces.latency_ms:.0f} ms latency"]
        if source.live:
            figures.append(f"{source.dropped:,} dropped")
        if source.skipped:
            figures.append(f"{source.skipped:,} damaged")
        return figures
