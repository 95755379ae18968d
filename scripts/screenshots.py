"""Take a screenshot of every screen of the window, light and dark, narrow and wide, with the demo's faces.

Usage: xvfb-run -s "-screen 0 2560x1440x24" python -m scripts.screenshots FOLDER [PART...]

Set QT_SCALE_FACTOR=2 for high DPI. The part `readme`, run alone, writes FOLDER/window.png for docs/images/,
from clips/two-people.gif in the folder that HEADTURN_DATA names.
"""

import argparse
import os
import shutil
from collections.abc import Callable
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PyQt6.QtCore import QEventLoop, QPoint, QSettings, QTimer
from PyQt6.QtGui import QPainter
from PyQt6.QtWidgets import QApplication, QDialog, QScrollArea

from headturn import Settings
from headturn.app.gui.launch import build_window
from headturn.app.gui.main_window import MainWindow
from headturn.app.gui.state import files
from headturn.app.gui.state.draft import Step
from headturn.core.rotation import Pose
from headturn.models.demo_photos import orl_photos
from headturn.pipeline.cameras.saved import Cameras
from headturn.sources.opening import open_source
from tests.faces import blurred_photo
from tests.recordings import MjpegCamera, jpeg, scene, swaying, write_biwi, write_video

WIDTHS_PX, HEIGHT_PX = (800, 1280), 720
PARTS = ("first_run", "camera", "photos", "mistakes", "replay", "visits", "cameras", "files", "demo")
README_POSITION = 30  # both heads have turned and tilted from the first frame, which they are enrolled from


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition: Callable[[], object]) -> None:
    for _ in range(3000):
        if condition():
            return
        wait(20)
    raise TimeoutError("The window did not get to the next screen.")


class Tour:
    def __init__(self, window: MainWindow, scratch: Path, output: Path) -> None:
        self.window, self.session, self.scratch, self.output = window, window.session, scratch, output
        self.orl = orl_photos()

    def shoot(self, name: str) -> None:
        for theme, width_px in product(("light", "dark"), WIDTHS_PX):
            self.window.resize(width_px, HEIGHT_PX)
            self.session.preferences.choose(theme=theme)
            wait(400)
            picture = self.window.grab()
            with QPainter(picture) as painter:
                for popup in QApplication.topLevelWidgets():
                    if popup.isVisible() and popup is not self.window:
                        place = self.window.mapFromGlobal(popup.mapToGlobal(QPoint()))
                        if isinstance(popup, QDialog):  # it opened over a window of another width
                            place = self.window.rect().center() - popup.rect().center()
                        painter.drawPixmap(place, popup.grab())
            picture.save(str(self.output / f"{name}-{theme}-{width_px}.png"))

    def pictures_of(self, photo: Path) -> list[bytes]:
        """They move, since a camera that repeats one picture counts as frozen."""
        return [jpeg(rgb) for rgb in swaying(photo, size_wh=(480, 360))]

    def shoot_question(self, name: str) -> None:
        self.shoot(name)
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()

    def first_run(self) -> None:
        window = self.window
        self.shoot("starting")
        wait_until(lambda: self.session.engine.recogniser)
        for name in ("live", "enrol", "people", "visits", "files", "settings"):
            window.show_page(getattr(window, name))
            self.shoot(f"first-{name}")
        self.session.open(str(self.scratch / "missing.mp4"))
        self.shoot("bad-source")

    def camera(self) -> None:
        with MjpegCamera(self.pictures_of(self.orl[5][0])) as camera:
            self.session.open(camera.url)
            self.window.live.tabs.buttons["why"].click()
            wait_until(lambda: self.session.explainer.face)
            self.shoot("nobody-enrolled")
            self.session.enrol_from_camera()
            self.shoot("enrol-camera")
            self.window.enrol.camera.capture.click()
            wait_until(lambda: self.session.draft.turntable.view_rgba is not None)
            self.window.enrol.naming.name.setText("ORL 5")
            self.shoot("enrol-name")
            self.window.enrol.naming.save.click()
            wait_until(lambda: self.session.explainer.face and self.session.explainer.face.name)
            stage = self.window.live.stage
            stage.view.face_clicked.emit(0, stage.view.mapToGlobal(stage.view.centre_of(0)))
            self.shoot("face-menu")
            stage.menu.close()
        wait_until(lambda: self.session.viewer.source and self.session.viewer.source.status.message)
        self.shoot("reconnecting")

    def photos(self) -> None:
        group = np.hstack([scene(self.orl[number][1], (260, 420)) for number in (6, 11, 12)])
        self.session.draft.open(lambda: group)
        wait_until(lambda: self.session.draft.step == Step.PICK)
        self.session.draft.pick(1)
        wait_until(lambda: self.session.draft.preview)
        self.session.draft.save("ORL 11")
        wait_until(lambda: self.session.draft.step == Step.PICK)
        self.shoot("enrol-group")
        folder = self.scratch / "people"
        folder.mkdir()
        (folder / "Broken.jpg").touch()
        (folder / "Group.jpg").write_bytes(jpeg(group))
        shutil.copy(self.orl[6][2], folder / "IMG_0042.pgm")
        for number, photos in self.orl.items():
            shutil.copy(photos[0], folder / f"ORL {number}.pgm")
        files.enrol_from(self.session, [folder])
        wait_until(lambda: len(self.session.batch.glimpses) > 6)
        self.session.batch.include(self.session.batch.rows[5:6], included=False)
        self.shoot("import-found")
        self.session.start_batch()
        self.shoot("import-running")
        wait_until(lambda: not self.session.batch.task)
        files.import_people(self.session, folder / "Broken.jpg")
        self.shoot("import-done")
        self.session.notices.dismiss("error")
        people = self.window.people
        self.window.show_page(people)
        people.tiles.setCurrentIndex(people.names.index(2))
        self.shoot("people")
        for edit in (people.rename, people.remove):
            edit.trigger()
            self.shoot_question(edit.text().lower())

    def mistakes(self) -> None:
        session, person = self.session, self.window.people.person
        wait_until(lambda: session.engine.recogniser)
        for name, photo in (("ORL 40", 0), ("ORL 40", 3), ("ORL 40", 6), ("ORL 35", 0), ("Again", 0)):
            session.engine.recogniser.enrol(name, self.orl[35 if name == "Again" else int(name[-2:])][photo])
        wait_until(lambda: session.directory.has("Again"))
        session.draft.open(lambda: scene(self.orl[10][4]), name="ORL 40")
        wait_until(lambda: session.draft.preview)
        session.draft.save("ORL 40")
        wait_until(lambda: not session.draft.is_busy)
        self.shoot_question("someone-else")
        session.draft.save("ORL 40", force=True)
        wait_until(lambda: session.editor.last and not session.draft.preview)
        self.window.show_page(self.window.people)
        session.album.open(session.directory.find("ORL 40"))
        wait_until(lambda: session.album.is_reviewed and session.album.turntable.view_rgba is not None)
        self.shoot("person")
        person.move_photo.trigger()
        self.shoot_question("move-photo")
        person.back.trigger()
        gallery = session.directory.gallery
        gallery.add("Out of focus", [blurred_photo(gallery.photos("ORL 40")[0].crop)])
        wait_until(lambda: session.engine.unfit_ids)
        self.shoot("people-unfit")
        with MjpegCamera(self.pictures_of(self.orl[35][1])) as camera:
            session.open(camera.url)
            self.window.live.tabs.buttons["why"].click()
            wait_until(self.window.live.why.merge.isVisible)
            self.shoot("why-duplicate")
            self.window.live.why.merge.click()
            self.shoot_question("merge")
            session.editor.merge("Again", "ORL 35")
            session.preferences.set_advanced(True)
            wait_until(lambda: session.explainer.face and session.explainer.face.name)
            self.shoot("why-advanced")
            session.sources.stop()
        self.window.show_page(self.window.settings)
        wait(200)
        self.window.settings.findChild(QScrollArea).ensureVisible(0, 10_000)
        self.shoot("settings-advanced")
        session.preferences.set_advanced(False)

    def replay(self) -> None:
        frames = [np.hstack([scene(self.orl[n][i // 9], (320, 480)) for n in (6, 11)]) for i in range(90)]
        poses = [Pose(15 * np.sin(i / 12), -5, 0) for i in range(90)]
        depths_mm = [np.full((480, 640), 900)] * 90
        biwi = write_biwi(self.scratch / "01", frames, poses=poses, depths_mm=depths_mm, suffix=".jpg")
        self.session.preferences.choose(mesh=True, axes=True)
        self.session.open(str(biwi))
        wait_until(lambda: self.session.viewer.ended)
        self.window.live.show_tab("run")
        self.shoot("replay-summary")
        self.session.preferences.choose(mesh=False, axes=False)
        self.window.live.tabs.buttons["here"].click()
        self.shoot("replay-timeline")

    def visits(self) -> None:
        session, page = self.session, self.window.visits
        wait_until(lambda: session.engine.recogniser)
        for number in (5, 6, 11):
            session.engine.recogniser.enrol(f"ORL {number}", self.orl[number][0])
        rows = [swaying(self.orl[number][1], size_wh=(260, 400)) for number in (5, 11, 22)]
        with MjpegCamera([jpeg(np.hstack(frames)) for frames in zip(*rows, strict=True)], fps=15) as camera:
            session.open(camera.url)
            self.window.live.tabs.buttons["here"].click()
            wait_until(lambda: len(self.window.live.here.table.lines) == len(rows))
            self.shoot("here-now")
            session.sources.stop()
        self.window.show_page(page)
        self.shoot("visits")
        page.period.setCurrentIndex(page.period.count() - 1)
        page.views.buttons["summary"].click()
        self.shoot("visits-summary")

    def cameras(self) -> None:
        session, saved = self.session, Cameras(self.session.directory.gallery.folder)
        door, hall = (MjpegCamera(self.pictures_of(self.orl[number][1]), fps=8) for number in (5, 22))
        with door:
            with hall:
                saved.add("Front door", door.url, ignore=["0.75,0,0.25,0.4"])
                saved.add("Hall", hall.url)
                session.show_camera()
                wait_until(lambda: sum(bool(feed.result) for feed in session.wall.feeds) == 2)
                self.shoot("grid")
            wait_until(lambda: "offline" in session.notices.standing)
            self.shoot("grid-offline")
            session.show_camera(saved.all()[0])
            self.shoot("enlarged")
            self.window.commands.cameras.edit.trigger()
            self.shoot_question("edit-camera")
            session.sources.stop()

    def files(self) -> None:
        page = self.window.files
        clips = [write_video(self.scratch / f"{n}.mp4", swaying(self.orl[n][2])) for n in (5, 11, 22)]
        page.open(clips)
        wait_until(lambda: page.findings.scan and not page.findings.is_reading)
        self.shoot("files")
        page.hide_faces(clips[0])
        self.shoot_question("hide-faces")

    def readme(self) -> None:
        session, clip = self.session, str(Path(os.environ["HEADTURN_DATA"], "clips/two-people.gif"))
        wait_until(lambda: session.engine.recogniser)
        with open_source(clip) as source:
            first = next(source.frames()).rgb
        for place, name in enumerate(("Person A", "Person B"), 1):
            session.engine.recogniser.enrol(name, first, pick=place)
        session.preferences.choose(theme="dark")
        wait_until(lambda: len(session.directory) == 2 and not session.tasks.unfinished)
        session.open(clip)
        wait_until(lambda: session.viewer.ended)
        session.viewer.seek(README_POSITION)
        wait_until(lambda: session.viewer.result.frame.number == README_POSITION)
        session.viewer.select(min(session.viewer.result.faces, key=lambda face: face.box.x))
        wait_until(lambda: self.window.live.why.comparison.explanation)
        self.window.resize(WIDTHS_PX[-1], 680)
        wait(600)
        self.window.grab().save(str(self.output / "window.png"))

    def demo(self) -> None:
        self.session.start_demo()
        wait_until(lambda: self.session.viewer.position > 30)
        self.shoot("demo")
        self.window.live.picker.menu().popup(self.window.live.picker.mapToGlobal(QPoint(0, 38)))
        self.shoot("sources")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "parts", nargs="*", help=f"readme, or any of {', '.join(PARTS)}; by default, all of those"
    )
    arguments = parser.parse_args()
    output = arguments.folder
    output.mkdir(parents=True, exist_ok=True)
    application = QApplication(["headturn"])
    with TemporaryDirectory() as scratch:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        window = build_window(Settings(), Path(scratch, "gallery"))
        window.setGeometry(0, 0, WIDTHS_PX[-1], HEIGHT_PX)
        window.show()
        tour = Tour(window, Path(scratch), output)
        window.session.start(None, demo=False)
        for part in arguments.parts or PARTS:
            getattr(tour, part)()
        application.closeAllWindows()
        window.session.finish(timeout_s=10)


if __name__ == "__main__":
    main()
