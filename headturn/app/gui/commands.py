"""What the user can ask for, as actions that menus, buttons and shortcuts share."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PyQt6.QtGui import QActionGroup
from PyQt6.QtWidgets import QWidget

from headturn.app.annotated_video import AnnotatedVideo
from headturn.app.gui import dialogs
from headturn.app.gui.files_page import FilesPage
from headturn.app.gui.intake import paste
from headturn.app.gui.live.camera_actions import CameraActions
from headturn.app.gui.overlay import annotated
from headturn.app.gui.state import files
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import action, plain_tooltip
from headturn.outputs.csv_files import FACE_COLUMNS, Row
from headturn.outputs.visit_tables import VISIT_COLUMNS, visit_row


class Commands:
    def __init__(self, window: QWidget, session: Session, files_page: FilesPage) -> None:
        self._window, self._session, self._files_page = window, session, files_page
        add, viewer = partial(action, window), session.viewer
        self.open_video = add("Open a &video…", self._open_video, "film", "Ctrl+O")
        self.open_folder = add("Open a &folder…", self._open_folder, "folder", "Ctrl+Shift+O")
        self.cameras = CameraActions(window, session)
        self.open_kinect = add("&Kinect", partial(session.open, "kinect"), "kinect")
        self.demo = add("Try the &demo", session.start_demo, "play", "Ctrl+D")
        self.stop = add("S&top the source", session.sources.stop, "stop", "Ctrl+.")

        self.enrol_photos = add("Enrol from a &photo…", self._enrol_photos, "photo", "Ctrl+N")
        self.enrol_folder = add("Enrol a &folder…", self._enrol_folder, "folder", "Ctrl+Shift+N")
        self.enrol_camera = add("Enrol from the &camera", session.enrol_from_camera, "camera", "Ctrl+K")
        self.paste = add("P&aste a photo", partial(paste, session), "paste", "Ctrl+V")
        self.undo = add("&Undo the last change", self._undo, "undo", "Ctrl+Z")
        self.import_people = add("&Import people…", self._import_people, "import")
        self.install_models = add("Install &models…", self._install_models, "import")
        session.models.files_wanted.connect(self._install_models)
        self.export_people = add("&Export people…", self._export_people, "export")
        self.export_results = add(
            "Export the recording's &results…", self._export_results, "export", "Ctrl+E"
        )
        self.export_timeline = add("Export the recording's &timeline…", self._export_timeline, "export")
        self.export_video = add("Export the &annotated video…", self._export_video, "film")
        self.hide_faces = add("&Hide faces in the recording…", self._hide_faces, "face")
        self.export_visits = add("Export &visits…", self._export_visits, "export")

        self.play = add("&Play or pause", lambda: viewer.set_paused(not viewer.paused), "play", "Space")
        self.back = add("Step &back", partial(viewer.step, forward=False), "previous", ",")
        self.forward = add("Step &forward", partial(viewer.step, forward=True), "next", ".")
        self.loop = add("&Loop", lambda: viewer.set_loop(not viewer.loop), "loop", "L")
        self.flat_out = add("Flat &out", lambda: viewer.set_flat_out(not viewer.flat_out), "", "F")

        # Their shortcuts are plain keys, which the other pages need for themselves.
        self.replay = QActionGroup(window)
        self.replay.setExclusive(False)
        for control in (self.play, self.back, self.forward, self.loop, self.flat_out):
            self.replay.addAction(control)

        self._switches = {
            name: add(text, partial(self._switch, name), name, shortcut)
            for name, text, shortcut in (
                ("mesh", "Show the &mesh", "Ctrl+Shift+M"),
                ("axes", "Show the pose's &axes", "Ctrl+Shift+A"),
                ("mirror", "Mi&rror webcams", "Ctrl+Shift+R"),
                ("panel", "Show the side &panel", "Ctrl+I"),
            )
        }
        self.mesh, self.axes, self.mirror, self.panel = self._switches.values()
        for switch in (*self._switches.values(), self.loop, self.flat_out):
            switch.setCheckable(True)
        for event in (session.preferences.changed, viewer.changed, session.directory.changed, session.ticked):
            event.connect(self._refresh)
        session.editor.changed.connect(self._refresh)
        session.sources.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        session, viewer = self._session, self._session.viewer
        for name, switch in self._switches.items():
            switch.setChecked(getattr(session.preferences.choices, name))
        for control in (*self.replay.actions(), self.export_results, self.export_timeline):
            control.setEnabled(viewer.is_recording)
        self.loop.setChecked(viewer.loop)
        self.flat_out.setChecked(viewer.flat_out)
        self.undo.setEnabled(bool(session.editor.last))
        self.undo.setToolTip(
            plain_tooltip(f"Undo: {session.editor.last_in_words}" if session.editor.last else "Undo")
        )
        self.stop.setEnabled(session.sources.is_active)
        self.export_people.setEnabled(len(session.directory) > 0)
        self.export_video.setEnabled(viewer.is_recording and not session.demo.is_on)
        self.hide_faces.setEnabled(self.export_video.isEnabled())

    def _switch(self, name: str) -> None:
        self._session.preferences.choose(**{name: self._switches[name].isChecked()})

    def _undo(self) -> None:
        editor = self._session.editor
        undo = partial(editor.undo, editor.last)
        if loss := editor.loss_by_undoing:
            title = f"Undo “{editor.last_in_words.removesuffix('.')}”?"
            dialogs.Question(self._window, title, f"This erases {loss}, for good.", "Erase", lambda _: undo())
        else:
            undo()

    def _open_video(self) -> None:
        dialogs.ask_for_files(
            self._window, "Open a video", dialogs.VIDEOS, lambda paths: self._play(paths[0])
        )

    def _open_folder(self) -> None:
        title = "Open a folder of videos and photos, or a Biwi sequence"
        dialogs.ask_for_folder(
            self._window, title, lambda path: files.take_dropped(self._session, [path], "find")
        )

    def _hide_faces(self) -> None:
        if source := self._session.viewer.source:
            self._files_page.hide_faces(Path(source.label))

    def _play(self, path: Path) -> None:
        self._session.open(str(path))

    def _enrol_photos(self) -> None:
        enrol = partial(files.enrol_from, self._session)
        dialogs.ask_for_files(self._window, "Choose photos", dialogs.PHOTOS, enrol, several=True)

    def _enrol_folder(self) -> None:
        title = "Choose a folder of Name.jpg or Name/*.jpg"
        dialogs.ask_for_folder(self._window, title, lambda folder: files.enrol_from(self._session, [folder]))

    def _import_people(self) -> None:
        dialogs.ask_for_files(
            self._window,
            "Import people",
            dialogs.EXPORTS,
            lambda paths: files.import_people(self._session, paths[0]),
        )

    def _install_models(self) -> None:
        install = self._session.models.install
        dialogs.ask_for_files(self._window, "Choose the model files", dialogs.MODELS, install, several=True)

    def _export_people(self) -> None:
        export = partial(files.export_people, self._session)
        dialogs.ask_where_to_save(self._window, "Export people", dialogs.EXPORTS, "people.jsonl", export)

    def _export_results(self) -> None:
        if report := self._session.viewer.report:
            self._export_table("results", FACE_COLUMNS, report.rows)

    def _export_timeline(self) -> None:
        visits = sorted((*lane for lane in self._session.viewer.lanes()), key=lambda visit: visit.start)
        self._export_table("timeline", VISIT_COLUMNS, lambda: map(visit_row, visits))

    def _export_visits(self) -> None:
        search = self._session.visit_search
        self._export_table("summary" if search.as_summary else "visits", search.columns, search.rows)

    def _export_video(self) -> None:
        if report := self._session.viewer.report:
            video = partial(AnnotatedVideo, draw=lambda result: annotated(result, report.labels(result)))
            export = partial(files.export_video, self._session, video, report.source.label)
            name = f"{Path(report.source.label).stem} annotated.mp4"
            dialogs.ask_where_to_save(self._window, "Export the video", dialogs.ANNOTATED, name, export)

    def _export_table(self, subject: str, columns: Row, rows: Callable[[], Iterable[Row]]) -> None:
        def export(file: Path) -> None:
            files.export_table(self._session, file, columns, rows)

        dialogs.ask_where_to_save(self._window, f"Export {subject}", dialogs.TABLES, f"{subject}.csv", export)
