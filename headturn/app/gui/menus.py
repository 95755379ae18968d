"""The menu bar, and the menu of sources that it shares with the live view."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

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
        self._listed: object = None
        self.played = QMenu("Recordings &played", parent)
        self.played.setIcon(icon("clock"))
        self.played.aboutToShow.connect(self._list_played)
        self.aboutToShow.connect(session.sources.find_webcams)
        self.aboutToShow.connect(session.sources.find_kinect)
        session.sources.changed.connect(self._refresh)
        session.preferences.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, asks, cameras = self._session, self._commands, self._commands.cameras
        asks.open_kinect.setVisible(session.sources.has_kinect or session.preferences.is_advanced)
        self.played.setEnabled(bool(session.sources.played))
        saved = session.wall.saved
        webcams = [
            each for each in session.sources.webcams if all(c.address != str(each.number) for c in saved)
        ]
        if self._listed == (saved, webcams):
            return
        self._listed = saved, webcams
        self.clear()  # deletes the cameras' actions, which only this menu owns
        choices = [
            *(self._choice(each.title, partial(session.show_camera, each)) for each in saved),
            *(self._choice(each.name, partial(session.open, str(each.number))) for each in webcams),
        ]
        _fill(self, [cameras.show_all, *choices, asks.open_kinect, cameras.add, SEPARATOR])
        _fill(self, [cameras.ignore, cameras.save, cameras.edit, cameras.remove, SEPARATOR])
        _fill(
            self,
            [asks.open_video, asks.open_folder, self.played.menuAction(), asks.demo, SEPARATOR, asks.stop],
        )

    def _list_played(self) -> None:
        """Each opens where it was left, with its results."""
        self.played.clear()
        for path, report in self._session.sources.played.items():
            reopen = partial(self._session.open, path, report.source.time_at(report.position), paused=True)
            self.played.addAction(plain_caption(Path(path).name), reopen)

    def _choice(self, name: str, choose: Callable[[], object]) -> QAction:
        made = QAction(icon("camera"), plain_caption(name), self)
        made.triggered.connect(lambda: choose())
        return made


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
        asks.hide_faces,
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
