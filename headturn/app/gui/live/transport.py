"""A recording's controls, above its timeline."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QSizePolicy

from headturn.app.gui.commands import Commands
from headturn.app.gui.icons import icon
from headturn.app.gui.live.lanes import LANE_PX, Lanes, SeekBar
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, Segments, column, label, row, scrolled, tool_button, with_role

CLOCK_PX, SCROLL_BAR_PX = 112, 10
FEWEST_LANES, LANES_SHARE = 3, 0.28  # of the window's height; beyond it they scroll


class Transport(QFrame):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        viewer = self._viewer = session.viewer
        self._play = commands.play
        self._icons = {True: icon("play"), False: icon("pause")}
        self.slider = SeekBar(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Position")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.actionTriggered.connect(lambda: viewer.seek(self.slider.sliderPosition()))
        self.clock = label(role="muted")
        self.clock.setFixedWidth(CLOCK_PX)
        self.speed = Segments(
            "Speed",
            {"real": "Real speed", "flat": "Flat out"},
            lambda key: viewer.set_flat_out(key == "flat"),
        )
        steps = map(tool_button, (commands.back, commands.play, commands.forward, commands.loop))
        self.lanes = Lanes(session, self.slider)
        self._timeline = scrolled(column(self.lanes))
        seeking = row(4, self.clock, self.slider, SCROLL_BAR_PX, spacing=0)
        body = column(
            row(*steps, STRETCH, self.speed, spacing=2), seeking, self._timeline, spacing=2, margin=6
        )
        with_role(self, "card").setLayout(body)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        viewer.changed.connect(self._refresh)
        session.ticked.connect(self._show_position)
        viewer.advanced.connect(lambda: self._show_position() if viewer.paused else None)

    def _refresh(self) -> None:
        viewer = self._viewer
        count = (viewer.source and viewer.source.frame_count) or 1
        self._play.setIcon(self._icons[viewer.paused])
        self.speed.set_current("flat" if viewer.flat_out else "real")
        self.slider.setMaximum(count - 1)
        self.slider.setPageStep(max(count // 10, 1))
        self._show_position()

    def _show_position(self) -> None:
        viewer, window = self._viewer, self.window()
        if not (viewer.is_recording and viewer.source and window):
            return
        now, end = (
            _player_time(viewer.source.time_at(at)) for at in (viewer.position, self.slider.maximum())
        )
        self.clock.setText(f"{now} / {end}")
        self.clock.setToolTip(f"Frame {viewer.position + 1:,} of {self.slider.maximum() + 1:,}")
        if not self.slider.isSliderDown():
            self.slider.setValue(viewer.position)
        most = int(LANES_SHARE * window.height() / LANE_PX)
        self._timeline.setFixedHeight(LANE_PX * max(min(len(self.lanes.lanes), most), FEWEST_LANES))
        self.lanes.update()


def _player_time(seconds: float) -> str:
    """As a player shows it, with tenths where there is room."""
    minutes, tenths = divmod(int(10 * seconds + 1e-6), 600)
    if minutes < 60:
        return f"{minutes}:{tenths / 10:04.1f}"
    return f"{minutes // 60}:{minutes % 60:02}:{tenths // 10:02}"
