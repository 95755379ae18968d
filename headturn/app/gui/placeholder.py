"""What stands in an empty place, and says what to do next."""

from PyQt6.QtWidgets import QFrame, QWidget

from headturn.app.gui.icons import icon_pixmap
from headturn.app.gui.theme import TEAL
from headturn.app.gui.widgets import STRETCH, column, frame, label, quoted, row, with_role

ICON_PX = 52
TEXT_WIDTH_PX = 520


class Placeholder(QFrame):
    def __init__(self, *buttons: QWidget, role: str = "card") -> None:
        super().__init__()
        self._icon, self._icon_shown = label(centred=True), ("", "")
        self.title = label(role="title" if role else "heading", wrap=True, centred=True)
        self.text = label(role="muted", wrap=True, centred=True)
        words = frame(column(self._icon, 4, self.title, self.text))
        words.setMaximumWidth(TEXT_WIDTH_PX)
        middle = row(STRETCH, words, STRETCH, spacing=0)
        middle.setStretch(1, 100)
        actions = row(STRETCH, *buttons, STRETCH)
        with_role(self, role).setLayout(column(STRETCH, middle, 12, actions, STRETCH, margin=16))

    def say(self, icon_name: str, title: str, text: str, colour: str = TEAL) -> None:
        if (icon_name, colour) != self._icon_shown:
            self._icon_shown = icon_name, colour
            pixmap = icon_pixmap(icon_name, colour, round(ICON_PX * self.devicePixelRatioF()))
            pixmap.setDevicePixelRatio(self.devicePixelRatioF())
            self._icon.setPixmap(pixmap)
        self.title.setText(title)
        self.text.setText(quoted(text))
