"""The menu bar, and the menu of sources that it shares with the live view."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version

from PyQt6.QtGui import QAction
from PyQt6.QtWidgets import QMainWindow, QMenu, QWidget

from headturn.app.gui.commands import Commands
from headturn.app.gui.dialogs import Question
from headturn.app.gui.icons import icon
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import action, plain_caption
from headturn.pipeline.demo import CREDIT

SEPARATOR = None
ABOUT = (
    "Headturn learns a face from one photo, and keeps naming it however the head turns. Faces never leave "
    "this computer.\n\nEnrol people only with their consent. A name is not proof of identity: a photo held "
    f"up to the camera gets one too.\n\nIn the demo: {CREDIT}"
)


class SourceMenu(QMenu):
    def __init__(self, parent: QWidget, session: Session, commands: Commands) -> None:
        super().__init__("&Source", parent)
        self._session, self._commands = session, commands
        self.aboutToShow.connect(session.sources.find_cameras)
        session.sources.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.clear()  # deletes the cameras' actions, which only this menu owns
        cameras = []
        for camera in self._session.sources.cameras:
            cameras.append(QAction(icon("camera"), plain_caption(camera.name), self))
            cameras[-1].triggered.connect(partial(self._open_camera, camera.number))
        if not cameras:
            cameras.append(QAction(icon("camera"), "No camera was found", self))
            cameras[0].setEnabled(False)
        asks = self._commands
        recordings = asks.open_video, asks.open_folder, asks.demo
        _fill(
            self, [*cameras, asks.open_kinect, asks.open_stream, SEPARATOR, *recordings, SEPARATOR, asks.stop]
        )

    def _open_camera(self, number: int, _checked: bool = False) -> None:
        self._session.open(str(number))


def fill_menu_bar(
    window: QMainWindow, asks: Commands, sources: QMenu, views: Sequence[QAction | None]
) -> None:
    def menu(title: str, *entries: QAction | None) -> QMenu:
        return _fill(QMenu(title, window), entries)

    def about() -> None:
        Question(window, f"Headturn {version('headturn')}", ABOUT, "Close")

    leave = action(window, "&Quit", window.close, shortcut="Ctrl+Q")
    exports = (
        asks.export_people,
        asks.export_results,
        asks.export_timeline,
        asks.export_video,
        asks.export_visits,
    )
    bar = window.menuBar()
    assert bar is not None
    for each in (
        menu(
            "&File", asks.import_people, SEPARATOR, *exports, SEPARATOR, asks.install_models, SEPARATOR, leave
        ),
        sources,
        menu(
            "&Enrol",
            asks.enrol_photos,
            asks.enrol_folder,
            asks.enrol_camera,
            asks.paste,
            SEPARATOR,
            asks.undo,
        ),
        menu("&Replay", asks.play, asks.back, asks.forward, SEPARATOR, asks.loop, asks.flat_out),
        menu("&View", *views, SEPARATOR, asks.mesh, asks.axes, asks.mirror, asks.panel),
        menu("&Help", asks.demo, action(window, "&About Headturn", about)),
    ):
        bar.addMenu(each)


def _fill(menu: QMenu, entries: Sequence[QAction | None]) -> QMenu:
    for entry in entries:
        menu.addSeparator() if entry is SEPARATOR else menu.addAction(entry)
    return menu
