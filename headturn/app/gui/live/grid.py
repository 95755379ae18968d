"""All the cameras at once, each with its name and state."""

import math

from PyQt6.QtCore import QRect, Qt, QTimer
from PyQt6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QResizeEvent, QShowEvent
from PyQt6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from headturn.app.gui.live.camera_view import CameraView, marks_of, state_of
from headturn.app.gui.overlay import OverlayStyle
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import column, elided, label, quoted, row, with_role
from headturn.pipeline.cameras.feed import Feed
from headturn.pipeline.results import FrameResult

PERIOD_MS = 66  # painting small pictures more often would only take time from recognising them
GAP_PX, CAPTION_PX = 10, 44
TALLEST, WIDEST = 4 / 3, 16 / 9  # the shapes that most cameras give


class Grid(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tiles: list[Tile] = []
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._refresh)
        self.setAccessibleName("All cameras")
        session.wall.changed.connect(self._follow_wall)

    def showEvent(self, _: QShowEvent | None) -> None:
        self._refresh()
        self._timer.start(PERIOD_MS)

    def hideEvent(self, _: QHideEvent | None) -> None:
        self._timer.stop()

    def resizeEvent(self, _: QResizeEvent | None) -> None:
        self._place_tiles()

    def _follow_wall(self) -> None:
        kept = {tile.feed: tile for tile in self.tiles}
        self.tiles = [kept.get(feed) or Tile(self._session, feed, self) for feed in self._session.wall.feeds]
        for gone in set(kept.values()) - set(self.tiles):
            gone.hide()
            gone.deleteLater()
        self._place_tiles()

    def _place_tiles(self) -> None:
        """In as many columns as gives the largest pictures."""
        count = max(len(self.tiles), 1)

        def picture_wh(columns: int) -> tuple[float, float]:
            width = (self.width() + GAP_PX) / columns
            height = max((self.height() + GAP_PX) / math.ceil(count / columns) - CAPTION_PX, 1)
            return min(width, height * WIDEST), min(height, width / TALLEST)

        columns = max(range(1, count + 1), key=lambda columns: math.prod(picture_wh(columns)))
        across, down = map(int, picture_wh(columns))
        down += CAPTION_PX
        left = (self.width() + GAP_PX - columns * across) // 2
        top = (self.height() + GAP_PX - math.ceil(count / columns) * down) // 2
        for place, tile in enumerate(self.tiles):
            line, across_index = divmod(place, columns)
            corner = left + across_index * across, top + line * down
            tile.setGeometry(QRect(*corner, across - GAP_PX, down - GAP_PX))
            tile.show()

    def _refresh(self) -> None:
        for tile in self.tiles:
            tile.refresh()


class Tile(QFrame):
    """A click, Space or Enter enlarges it."""

    def __init__(self, session: Session, feed: Feed, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self.feed = session, feed
        self._result: FrameResult | None = None
        self.view = CameraView("The camera's picture")
        self.view.setMinimumSize(1, 1)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.view.look = OverlayStyle(text_px=12)
        self.name, self.state = label(role="strong"), label(role="caption")
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reason = label(role="blank", wrap=True, centred=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.reason)
        self._stack.addWidget(self.view)
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        caption = row(4, self.name, self.state, 4)
        caption.setStretchFactor(self.name, 1)
        body = column(self._stack, caption, spacing=6, margin=3)
        body.setStretchFactor(self._stack, 1)
        with_role(self, "tile").setLayout(body)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def refresh(self) -> None:
        """An old picture is never left up, since it would pass for an empty room."""
        session, feed = self._session, self.feed
        title, (state, colour) = session.sources.title_of(feed.camera), state_of(feed)
        self.setAccessibleName(f"{title}: {state}")
        self.name.setText(elided(self.name, title, self.name.width()))
        if self.state.text() != f"● {state}":
            self.state.setText(f"● {state}")
            self.state.setStyleSheet(f"color: {colour}")
        self.reason.setText(quoted(feed.status.message))
        result = feed.result if session.engine.recogniser and not feed.status.message else None
        self._stack.setCurrentIndex(result is not None)
        if result and result is not self._result and feed.source:
            self.view.mirrored = session.preferences.choices.mirror and feed.source.is_webcam
            self.view.areas = feed.camera.ignore
            self.view.display(result.frame.rgb, marks_of(session, result, feed.source))
        self._result = result

    def mouseReleaseEvent(self, _: QMouseEvent | None) -> None:
        self._session.show_camera(self.feed.camera)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._session.show_camera(self.feed.camera)
        else:
            super().keyPressEvent(event)
