"""What can be done with cameras, from the Source menu and from Live's tools."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QWidget

from headturn.app.gui.camera_dialog import CameraDialog
from headturn.app.gui.dialogs import Question
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import action
from headturn.pipeline.cameras.saved import Camera

SAVING = "It opens by itself from now on. Its address and password are kept with the gallery."
REMOVING = "Its address, password and ignored areas are erased. Its visits stay in the history."


class CameraActions:
    """But for the first two, they apply to the camera that is enlarged."""

    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session
        add = partial(action, window)
        self.add = add("&Add a camera…", self._add, "stream", "Ctrl+L")
        self.show_all = add("All &cameras", session.show_camera, "grid", "Ctrl+G")
        self.save = add("&Save this camera…", self._on(self._save), "import")
        self.edit = add("&Edit this camera…", self._on(self._edit), "rename")
        self.remove = add("&Remove this camera…", self._on(self._remove), "remove")
        self.ignore = add("&Ignore an area", self._on(self._begin_drawing), "area")
        self.ignore.setCheckable(True)
        session.source_chosen.connect(lambda: self.ignore.setChecked(False))
        session.sources.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        wall, feed = self._session.wall, self._session.viewer.feed
        is_saved = feed is not None and feed.camera.id is not None
        self.show_all.setVisible(len(wall.saved) + bool(wall.unsaved) > 1)
        self.save.setVisible(feed is not None and not is_saved)
        self.edit.setVisible(is_saved)
        self.remove.setVisible(is_saved)
        self.ignore.setVisible(feed is not None)

    def _on(self, run: Callable[[Camera], object]) -> Callable[[], object]:
        return lambda: (feed := self._session.viewer.feed) and run(feed.camera)

    def _add(self) -> None:
        session = self._session
        if session.demo.is_on:  # whose gallery is erased at the end
            session.demo.dismiss()
        dialog = CameraDialog(self._window, session.wall.store, session.background)
        dialog.saved.connect(session.show_added)
        dialog.open()

    def _edit(self, camera: Camera) -> None:
        CameraDialog(self._window, self._session.wall.store, self._session.background, camera).open()

    def _save(self, camera: Camera, *, then_draw: bool = False) -> None:
        session = self._session

        def show(saved: Camera) -> None:
            session.show_camera(saved)
            session.wall.drop_unsaved()
            self.ignore.setChecked(then_draw)

        name = session.sources.title_of(camera) if camera.address.isdecimal() else ""
        title = "Save this camera first" if then_draw else "Save this camera"
        question = Question(
            self._window, title, SAVING, "Save", lambda name: session.wall.save(camera, name, show), name
        )
        question.entry.setPlaceholderText("A name, such as Front door")

    def _remove(self, camera: Camera) -> None:
        remove = partial(self._session.wall.remove, camera.title)
        Question(self._window, f"Remove {camera.title}?", REMOVING, "Remove", lambda _: remove())

    def _begin_drawing(self, camera: Camera) -> None:
        if camera.id is None:
            self.ignore.setChecked(False)
            self._save(camera, then_draw=True)
