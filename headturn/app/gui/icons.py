"""Line icons on a grid of 24, and the application's own."""

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QIcon, QPainter, QPixmap
from PyQt6.QtSvg import QSvgRenderer

from headturn.app.gui.theme import ACCENT, NEUTRAL, TEAL


def _circle(x: float, y: float, radius: float) -> str:
    arc = f"a{radius} {radius} 0 1 0"
    return f"M{x - radius} {y}{arc} {2 * radius} 0{arc} {-2 * radius} 0"


def _box(x: float, y: float, width: float, height: float) -> str:
    across, down = width - 4, height - 4
    return f"M{x + 2} {y}h{across}q2 0 2 2v{down}q0 2-2 2h{-across}q-2 0-2-2v{-down}q0-2 2-2z"


_HEAD = "M4.6 10C4.6 5.5 7.5 2 12.5 2S21 6 21 11c0 6-3 11-7 11c-4 0-7-3-8.5-7.5C2 14.5 2 10 4.6 10z"
_TURNED_FEATURES = "M11 9.5v1M17 9.5v1M14.5 11l1 3h-1.2M11.5 16.8q2 1.2 4 .1"
_PERSON = _circle(9, 8, 3.5) + "M2.5 20q.5-5.5 6.5-5.5t6.5 5.5"
_TRAY = "M4 15v3q0 2 2 2h12q2 0 2-2v-3"
_PATHS = {
    "face": _HEAD + _TURNED_FEATURES,
    "camera": _box(2.5, 6, 13, 12) + "M15.5 10.5l6-3v9l-6-3",
    "grid": _box(3, 4, 8, 7) + _box(13, 4, 8, 7) + _box(3, 13, 8, 7) + _box(13, 13, 8, 7),
    "area": _box(3, 5, 18, 14) + "M3.5 13L11 5.5M7 18.5L19.5 6M14.5 18.5l6-6",
    "kinect": _box(2, 7, 20, 7) + "M7 10.5h.1M12 10.5h.1M17 10.5h.1M12 14v4M8 18h8",
    "film": _box(3, 4, 18, 16) + "M10 9l5 3-5 3z",
    "folder": "M3 7q0-2 2-2h4l2.5 3H19q2 0 2 2v7q0 2-2 2H5q-2 0-2-2z",
    "stream": "M3 9.5q9-8 18 0M6.5 13.5q5.5-4.5 11 0" + _circle(12, 18, 1),
    "photo": _box(3, 4, 18, 16) + _circle(9, 9.5, 1.5) + "M5 19.5l10-7.5 6 4.5",
    "paste": "M8.5 5H7Q5 5 5 7v12q0 2 2 2h10q2 0 2-2V7q0-2-2-2h-1.5M9 3h6v4H9z",
    "enrol": _PERSON + "M19 7v6M16 10h6",
    "people": _PERSON + "M16 4.8q2.5.7 2.5 3.2T16 11.2M18 15q3 1.2 3.5 5",
    "clock": _circle(12, 12, 8.5) + "M12 7.5V12l3 2",
    "settings": "M4 7h8M17 7h3M4 17h3M12 17h8" + _circle(14.5, 7, 2.5) + _circle(9.5, 17, 2.5),
    "play": "M8 5l11 7-11 7z",
    "pause": "M7 5h3v14H7zM14 5h3v14h-3z",
    "stop": _box(6, 6, 12, 12),
    "previous": "M17 7l-7 5 7 5zM6.5 7v10",
    "next": "M7 7l7 5-7 5zM17.5 7v10",
    "loop": "M4 12v-1q0-4 4-4h11M16 4l3 3-3 3M20 12v1q0 4-4 4H5M8 14l-3 3 3 3",
    "mesh": "M12 3l7 4.5-1 8.5-6 5-6-5-1-8.5zM12 3v8M5 7.5l7 3.5 7-3.5M6 16l6-5 6 5z",
    "axes": "M10 14V3.5M10 14h10.5M10 14l-6 6M7.5 6L10 3.5 12.5 6M18 11.5l2.5 2.5-2.5 2.5",
    "mirror": "M12 3v18M8.5 7v10H3zM15.5 7v10H21z",
    "full": "M4 9V6q0-2 2-2h3M15 4h3q2 0 2 2v3M20 15v3q0 2-2 2h-3M9 20H6q-2 0-2-2v-3",
    "panel": _box(3, 4.5, 18, 15) + "M14.5 4.5v15",
    "search": _circle(10.5, 10.5, 6) + "M15 15l5 5",
    "rename": "M4 20l1-4.5L16 4.5q1-1 2 0l1.5 1.5q1 1 0 2L8.5 19zM14 6.5l3.5 3.5",
    "remove": "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "export": _TRAY + "M12 15V4M8 8l4-4 4 4",
    "import": _TRAY + "M12 4v11M8 11l4 4 4-4",
    "undo": "M9 4.5l-5 5 5 5M4 9.5h10.5a5 5 0 0 1 0 10H10",
    "back": "M14.5 6l-6 6 6 6",
    "merge": "M6 4v2q0 4 6 7v7M18 4v2q0 4-6 7M8.5 17l3.5 3.5 3.5-3.5",
    "close": "M7 7l10 10M17 7L7 17",
    "done": _circle(12, 12, 8.5) + "M8 12.5l3 2.5 5-6",
    "alert": _circle(12, 12, 8.5) + "M12 7.5v5M12 16v.1",
}
_SIZES_PX = (18, 22, 36, 44, 66)  # the two sizes in use, at each common pixel density


def icon(name: str, colour: str = NEUTRAL) -> QIcon:
    """It turns teal on a button that is checked."""
    made = QIcon()
    for size_px in _SIZES_PX:
        made.addPixmap(icon_pixmap(name, colour, size_px))
        made.addPixmap(icon_pixmap(name, TEAL, size_px), state=QIcon.State.On)
        made.addPixmap(icon_pixmap(name, NEUTRAL, size_px, opacity=0.4), QIcon.Mode.Disabled)
    return made


def icon_pixmap(name: str, colour: str, size_px: int, opacity: float = 1) -> QPixmap:
    return _render(f'<g opacity="{opacity}">{_stroke(name, colour)}</g>', size_px)


def application_icon() -> QIcon:
    tile = f'<rect width="24" height="24" rx="5.5" fill="{ACCENT}"/>'
    face = f'<g transform="translate(2.4 2.4) scale(.8)">{_stroke("face", "white")}</g>'
    made = QIcon()
    for size_px in (16, 36, 72, 256):
        made.addPixmap(_render(tile + face, size_px))
    return made


def _stroke(name: str, colour: str) -> str:
    style = 'fill="none" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"'
    return f'<path d="{_PATHS[name]}" stroke="{colour}" {style}/>'


def _render(shapes: str, size_px: int) -> QPixmap:
    pixmap = QPixmap(size_px, size_px)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(f'<svg viewBox="0 0 24 24">{shapes}</svg>'.encode()).render(painter)
    return pixmap
