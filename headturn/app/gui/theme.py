"""The light and the dark look."""

from pathlib import Path
from string import Template
from typing import NamedTuple

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QFont, QPalette
from PyQt6.QtWidgets import QApplication

from headturn.app.gui.state.preferences import Theme

_FOLDER = Path(__file__).parent

# These read well on both looks, so icons and plots never need drawing again.
ACCENT, NEUTRAL, STAGE = "#0b8577", "#7d8898", "#0d0f13"
TEAL, AMBER, VIOLET, RED = "#14a892", "#dd8a1c", "#8b7bf0", "#e5584f"


class Colours(NamedTuple):
    window: str
    surface: str
    raised: str
    border: str
    text: str
    muted: str
    faint: str
    highlight: str
    tint: str
    warning: str
    error: str


LIGHT = Colours(
    window="#f3f5f8", surface="#ffffff", raised="#e9edf2", border="#d8dee6",
    text="#182029", muted="#5b6675", faint="#a0a9b5",
    highlight="#087568", tint="#d9f0ec", warning="#fdefd0", error="#fde0dd",
)  # fmt: skip
DARK = Colours(
    window="#14171c", surface="#1c2027", raised="#272c35", border="#333a45",
    text="#e8ebf0", muted="#9aa4b3", faint="#5d6674",
    highlight="#3ed3b8", tint="#173a38", warning="#45371a", error="#4d2426",
)  # fmt: skip


def colours() -> Colours:
    """Those in use now."""
    return DARK if QApplication.palette().window().color() == QColor(DARK.window) else LIGHT


def small_font() -> QFont:
    """For captions that are painted."""
    font = QFont()
    font.setPixelSize(11)
    return font


def apply_theme(theme: Theme) -> None:
    application, hints = QApplication.instance(), QApplication.styleHints()
    assert isinstance(application, QApplication)
    assert hints is not None
    is_dark = hints.colorScheme() == Qt.ColorScheme.Dark if theme == "system" else theme == "dark"
    chosen = DARK if is_dark else LIGHT
    sheet = Template((_FOLDER / "style.qss").read_text("utf-8")).substitute(
        chosen._asdict(),
        accent=ACCENT,
        accent_hover="#0d9585",
        **{name: (_FOLDER / f"{name}.svg").as_posix() for name in ("chevron", "tick")},
    )
    if sheet != application.styleSheet():
        application.setPalette(_palette(chosen))
        application.setStyleSheet(sheet)


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    for roles, colour in (
        ((role.Base,), chosen.surface),
        ((role.WindowText, role.Text, role.ButtonText), chosen.text),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight, role.Accent), ACCENT),
        ((role.HighlightedText,), "white"),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette
