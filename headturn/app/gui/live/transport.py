"""A recording's controls."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QMouseEvent
from PyQt6.QtWidgets import QFrame, QSizePolicy, QSlider, QStyle

from headturn.app.gui.commands import Commands
from headturn.app.gui.icons import icon
from headturn.app.gui.live.lanes import LANE_PX, LANES_IN_SIGHT, Lanes
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import Segments, column, label, row, scrolled, tool_button, with_role


class Transport(QFrame):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        viewer = self._viewer = session.viewer
        self._play = commands.play
        self._icons = {True: icon("play"), False: icon("pause")}
        self.slider = _SeekBar(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Position")
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.actionTriggered.connect(lambda: viewer.seek(self.slider.sliderPosition()))
        self._position = label(role="muted", centred=True)
        self.speed = Segments(
            "Speed",
            {"real": "Real speed", "flat": "Flat out"},
            lambda key: viewer.set_flat_out(key == "flat"),
        )
        steps = map(tool_button, (commands.back, commands.play, commands.forward))
        loop = tool_button(commands.loop)
        parts = row(*steps, 8, self.slider, 8, self._position, 4, loop, 4, self.speed, spacing=2, margin=6)
        self.lanes = Lanes(session)
        timeline = scrolled(column(self.lanes))
        timeline.setFixedHeight(LANES_IN_SIGHT * LANE_PX)  # or the picture would shrink with each newcomer
        with_role(self, "card").setLayout(column(parts, row(6, timeline, 6, spacing=0), 6, spacing=0))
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
        self._position.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{count:,} / {count:,}") + 8)
        self._show_position()

    def _show_position(self) -> None:
        self._position.setText(f"{self._viewer.position + 1:,} / {self.slider.maximum() + 1:,}")
        if not self.slider.isSliderDown():
            self.slider.setValue(self._viewer.position)


class _SeekBar(QSlider):
    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        """A click goes to its place, as in any player, instead of a page toward it."""
        if event:
            x = round(event.position().x())
            self.setSliderPosition(QStyle.sliderValueFromPosition(0, self.maximum(), x, self.width()))
        super().mousePressEvent(event)
