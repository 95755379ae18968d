"""Small parts that every page is built from. Text in them is always plain, since it may hold a name."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from headturn.app.gui.icons import icon
from headturn.app.gui.theme import NEUTRAL

STRETCH = None
Part = QWidget | QLayout | int | None  # a number is a gap, and STRETCH is the room that is left over


def with_role[Widget: QWidget](widget: Widget, role: str) -> Widget:
    """Choose the widget's rules in style.qss."""
    if widget.property("role") != role:
        was_styled = widget.property("role") is not None
        widget.setProperty("role", role)
        if was_styled and (style := widget.style()):
            style.polish(widget)
    return widget


def plain_tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is HTML, so it is made HTML that says just this."""
    return f"<qt>{html.escape(text)}</qt>"


def plain_caption(text: str) -> str:
    """On buttons and in menus, a lone & would mark a shortcut."""
    return text.replace("&", "&&")


def quoted(sentence: str) -> str:
    """Errors mark commands with backticks, as a terminal's reader expects."""
    return re.sub(r"`([^`]+)`", r"“\1”", sentence)


def elided(widget: QWidget, text: str, width_px: int, *, middle: bool = False) -> str:
    """Cut short to fit that width in the widget's font."""
    widget.ensurePolished()  # the style sheet may set the font
    mode = Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight
    return widget.fontMetrics().elidedText(text, mode, width_px)


def label(text: str = "", role: str = "", *, wrap: bool = False, centred: bool = False) -> QLabel:
    made = with_role(QLabel(), role)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    if wrap:
        made.setMinimumWidth(1)  # or one long word, such as a path, would widen the window
    if centred:
        made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def button(text: str, clicked: Callable[[], object], icon_name: str = "", role: str = "") -> QPushButton:
    made = with_role(QPushButton(f" {text}" if icon_name else text), role)
    made.setAccessibleName(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon_name:
        made.setIcon(icon(icon_name, "white" if role == "primary" else NEUTRAL))
        made.setIconSize(QSize(18, 18))
    made.clicked.connect(lambda: clicked())
    return made


def search_field(name: str, page: QWidget) -> QLineEdit:
    """Ctrl+F goes to it while `page` is showing."""
    made = QLineEdit()
    made.setPlaceholderText("Search")
    made.setAccessibleName(name)
    made.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    action(page, "Search", made.setFocus, shortcut="Ctrl+F")
    return made


def action(
    owner: QWidget, text: str, run: Callable[[], object], icon_name: str = "", shortcut: str = ""
) -> QAction:
    """Its shortcut works while `owner` is showing, even when the menus are hidden."""
    made = QAction(text, owner)
    if icon_name:
        made.setIcon(icon(icon_name))
        made.setData(icon_name)
    if shortcut:
        made.setShortcut(QKeySequence(shortcut))
        made.setToolTip(
            f"{made.iconText()} ({made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})"
        )
    made.triggered.connect(lambda: run())
    owner.addAction(made)
    return made


def action_button(command: QAction, text: str, role: str = "") -> QPushButton:
    made = button(text, command.trigger, command.data() or "", role)
    made.setToolTip(command.toolTip())
    made.setEnabled(command.isEnabled())
    command.changed.connect(lambda: made.setToolTip(command.toolTip()))
    command.enabledChanged.connect(made.setEnabled)
    return made


def tool_button(command: QAction, size_px: int = 22) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(command)
    made.setIconSize(QSize(size_px, size_px))
    made.setAccessibleName(command.iconText())
    return made


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(layout: QBoxLayout, parts: Sequence[Part], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = with_role(QFrame(), role)
    made.setLayout(layout)
    return made


def scrolled(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(frame(layout, "scrolled"))
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def redraw(view: QAbstractItemView) -> None:
    if viewport := view.viewport():
        viewport.update()


class Segments(QFrame):
    """A few choices side by side, of which one is on. options: their texts, by key."""

    def __init__(self, name: str, options: Mapping[str, str], chosen: Callable[[str], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.buttons: dict[str, QPushButton] = {}
        group = self._group = QButtonGroup(self)
        for key, text in options.items():
            self.buttons[key] = button(text, partial(chosen, key), role="segment")
            self.buttons[key].setCheckable(True)
            self.buttons[key].setAutoExclusive(True)  # which lets the arrow keys reach it
            group.addButton(self.buttons[key])
        with_role(self, "segments").setLayout(row(*self.buttons.values(), spacing=2, margin=3))

    def set_current(self, key: str) -> None:
        """As among radio buttons, only the chosen one takes the focus."""
        had_focus = any(each.hasFocus() for each in self.buttons.values())
        self._group.setExclusive(False)  # with a key that is not on offer, none is on
        for option, segment in self.buttons.items():
            segment.setChecked(option == key)
        self._group.setExclusive(True)
        for each in self.buttons.values():
            takes_tab = each.isChecked() or key not in self.buttons
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus if takes_tab else Qt.FocusPolicy.NoFocus)
        if had_focus and key in self.buttons:
            self.buttons[key].setFocus()
