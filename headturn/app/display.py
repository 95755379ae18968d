"""Whether a window can open. Qt aborts the process when it cannot, so this is asked first."""

import ctypes
import os
import re
import socket
import sys
from pathlib import Path

lazy from PyQt6.QtCore import QLibraryInfo

_INSTALL = (
    "on Debian or Ubuntu, run `sudo apt install libegl1 libgl1 libfontconfig1 libdbus-1-3 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0`"
)


def display_problem(platform: str | None = None) -> str | None:
    """One sentence with the fix; None if all is well. `platform` takes the place of QT_QPA_PLATFORM."""
    try:
        import PyQt6.QtWidgets  # noqa: F401
    except ImportError as error:
        return _missing_library(error)
    if sys.platform != "linux":
        return None
    chosen = platform or os.environ.get("QT_QPA_PLATFORM")
    if not chosen:
        chosen = "xcb" if os.environ.get("DISPLAY") or not os.environ.get("WAYLAND_DISPLAY") else "wayland"
        chosen += ";wayland" if os.environ.get("WAYLAND_DISPLAY") else ""
    # Qt takes a list, "wayland;xcb", and uses the first that works. Options follow a colon.
    problems = [_platform_problem(entry.partition(":")[0].lower()) for entry in chosen.split(";")]
    return problems[0] if all(problems) else None


def _platform_problem(name: str) -> str | None:
    is_wayland = name.startswith("wayland")
    folder = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms")
    plugin = folder / f"libq{'wayland' if is_wayland else name}.so"
    if name == "xcb" and not os.environ.get("DISPLAY"):
        return "There is no display to open a window on; run this on a desktop, or connect with `ssh -X`."
    if not plugin.is_file():
        return f"Qt has no platform called '{name}'; unset QT_QPA_PLATFORM."
    try:
        ctypes.CDLL(str(plugin))  # names the library that is really missing, which Qt's own message does not
    except OSError as error:
        return _missing_library(error)
    if is_wayland and not _wayland_answers():
        return "The Wayland display does not answer; run this on a desktop, or correct WAYLAND_DISPLAY."
    if name == "xcb" and not _x11_answers():
        display = os.environ["DISPLAY"]
        return f"The display {display} does not answer; run this on a desktop, or correct DISPLAY."
    return None


def _missing_library(error: Exception) -> str:
    library = re.search(r"lib[\w+-]+\.so[.\d]*", str(error))
    if library is None:
        return "Qt cannot be loaded; run `pip install --force-reinstall PyQt6 PyQt6-Qt6`."
    return f"Qt cannot load the system library {library[0]}; {_INSTALL}."


def _x11_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: a server that loses its last client resets, and may turn Qt away meanwhile.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)


def _wayland_answers() -> bool:
    path = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY", "wayland-0"))
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(path))
        except OSError:
            return False
    return True
