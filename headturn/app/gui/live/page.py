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
    action_button,
    button,
    column,
    elided,
    frame,
    label,
    plain_caption,
    row,
    tool_button,
)
from headturn.plurals import count_of

PANEL_PX, NARROW_PANEL_PX, PANEL_MARGIN_PX = 356, 300, 14
LONGEST_TITLE_PX = 170
DRAWING = "Drag over what to ignore, such as a television, a mirror or the street."


class LivePage(QWidget):
    def __init__(self, session: Session, commands: Commands, sources: QMenu, full_screen: QAction) -> None:
        super().__init__()
        self._session, self._cameras, self._is_bare = session, commands.cameras, False
        self.picker = button("Source", lambda: None, "camera", "picker")
        self.picker.setMenu(sources)
        self.picker.setToolTip("Choose a camera or a recording")
        self.readout = label(role="muted")
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.all_cameras = action_button(self._cameras.show_all, "All cameras")
        self.add_camera = action_button(self._cameras.add, "Add a camera")
        self.ignore, self._panel = tool_button(self._cameras.ignore), tool_button(commands.panel)
        self._mirror, self._mesh, self._axes = map(
            tool_button, (commands.mirror, commands.mesh, commands.axes)
        )
        stop, enlarge = tool_button(commands.stop), tool_button(full_screen)
        looks = self.add_camera, self.ignore, self._mirror, self._mesh, self._axes, enlarge, self._panel
        tools = row(self.all_cameras, self.picker, stop, 6, self.readout, *looks, spacing=4)
        tools.setStretchFactor(self.readout, 1)
        self._tools = frame(tools)
        self.hint = label(role="ready", wrap=True, centred=True)
        self.stage, self.transport = Stage(session, commands), Transport(session, commands)
        self.stage.view.double_clicked.connect(full_screen.trigger)

        self.here, self.run = HerePanel(session), RunPanel(session, commands)
        self.why = WhyPanel(session, PANEL_PX - 2 * PANEL_MARGIN_PX - 2)
        self.tabs = Segments(
            "Side panel", {"here": "Here now", "why": "Why this name", "run": "This run"}, self.show_tab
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
        self._side.setMinimumWidth(NARROW_PANEL_PX)
        self._side.setMaximumWidth(PANEL_PX)
        picture = column(self.hint, self.stage, self.transport, spacing=10)
        picture.setStretchFactor(self.stage, 1)
        body = row(picture, self._side, spacing=14)
        body.setStretch(0, 2)
        body.setStretch(1, 1)
        self.setLayout(column(self._tools, body, spacing=10))

        self.show_tab("here")
        self._arrange()
        for event in (session.viewer.changed, session.preferences.changed, session.sources.changed):
            event.connect(self._arrange)
        session.viewer.face_chosen.connect(lambda: self.show_tab("why") if len(session.directory) else None)
        session.ticked.connect(self._tick)
        self._cameras.ignore.toggled.connect(self._tick)

    def show_tab(self, key: str) -> None:
        self.tabs.set_current(key)
        self._panels.setCurrentWidget(self._by_tab[key])
        self._tick()

    def set_bare(self, bare: bool) -> None:
        """Show nothing but the picture."""
        self._is_bare = bare
        self._arrange()

    def _arrange(self) -> None:
        session, viewer = self._session, self._session.viewer
        choices, is_advanced = session.preferences.choices, session.preferences.is_advanced
        shows_grid = session.sources.shows_grid
        for part, is_shown in (
            (self._tools, not self._is_bare),
            (self.transport, viewer.is_recording and not self._is_bare),
            (self._side, choices.panel and viewer.is_active and not self._is_bare),
            (self.all_cameras, self._cameras.show_all.isVisible() and not shows_grid),
            (self.add_camera, shows_grid),
            (self.ignore, viewer.feed is not None),
            (self._mirror, viewer.source is not None and viewer.source.is_webcam),
            (self._mesh, choices.mesh or (is_advanced and viewer.is_active)),
            (self._axes, choices.axes or (is_advanced and viewer.is_active)),
            (self._panel, viewer.is_active),
            (self.tabs.buttons["run"], is_advanced),
        ):
            part.setVisible(is_shown)
        if not is_advanced and self._panels.currentWidget() is self.run:
            self.show_tab("here")
        title = elided(self, session.sources.title or "Choose a source", LONGEST_TITLE_PX, middle=True)
        self.picker.setText(f" {plain_caption(title)}")
        self._give_hint()

    def _tick(self) -> None:
        figures = self._figures()
        while self.fontMetrics().horizontalAdvance(text := "  ·  ".join(figures)) > self.readout.width():
            figures.pop()  # half of a number would mislead
        self.readout.setText(text)
        self._give_hint()
        for panel in self._by_tab.values():
            if panel.isVisible():
                panel.refresh()

    def _give_hint(self) -> None:
        session, viewer, text = self._session, self._session.viewer, ""
        if viewer.feed and self._cameras.ignore.isChecked():
            text = DRAWING
        elif not len(session.directory) and session.sources.shows_grid:
            text = "Nobody is enrolled yet. Click a camera, and then a face, to give it a name."
        elif not len(session.directory) and viewer.result and viewer.source and not viewer.trouble:
            whose = "your" if viewer.source.is_webcam else "a"
            text = f"Nobody is enrolled yet. Click {whose} face to give it a name."
        self.hint.setText(text)
        self.hint.setVisible(bool(text) and not self._is_bare)

    def _figures(self) -> list[str]:
        session, viewer = self._session, self._session.viewer
        source, traces = viewer.source, viewer.traces
        figures = ["The paper's method"] * session.engine.settings.paper
        if session.sources.shows_grid:
            online = sum(feed.is_online is True for feed in session.wall.feeds)
            return [*figures, f"{online} of {count_of(len(session.wall.feeds), 'camera')} online"]
        if source is None or viewer.result is None or viewer.trouble:
            return figures
        if viewer.paused:
            return [*figures, "Finished" if viewer.ended else "Paused"]
        figures += [f"{traces.fps:.0f} FPS", f"{traces.latency_ms:.0f} ms latency"]
        if source.live:
            figures.append(f"{source.dropped:,} dropped")
        if source.skipped:
            figures.append(f"{source.skipped:,} damaged")
        return figures
