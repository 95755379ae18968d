import csv
import re
import threading

import numpy as np
import pytest
from PyQt6.QtCore import QSettings, Qt

from headturn.app.cli import main
from headturn.app.gui.state import source_selector
from headturn.core.rotation import Pose
from headturn.outputs.csv_files import FaceTable
from headturn.pipeline.cameras import feed
from headturn.sources.frame import Frame
from headturn.sources.live import LiveSource
from headturn.sources.webcam import Camera
from tests.recordings import scene, write_biwi


def read_table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row | {"processing_ms": None} for row in csv.DictReader(file)]


def test_a_video_gives_the_rows_that_replay_gives_even_if_it_is_paused(launch, enrolled, video, tmp_path):
    with pytest.raises(SystemExit, match="0"):
        main(["replay", str(video), "--csv", str(tmp_path / "replay.csv")])
    with FaceTable(tmp_path / "window.csv") as record:
        user = launch(video, csv=record)
        user.wait(lambda: user.viewer.result)
        user.viewer.set_paused(True)
        user.viewer.step(forward=True)
        if not user.viewer.ended:
            user.viewer.set_paused(False)
        user.wait(lambda: user.viewer.ended)
        shown = read_table(tmp_path / "window.csv")  # while it is still open
        user.choose_file(user.window.commands.export_results, tmp_path / "export.csv")
        user.wait_for_toast("Saved 40 rows")
    assert shown == read_table(tmp_path / "export.csv") == read_table(tmp_path / "replay.csv")
    assert {row["name"] for row in shown} >= {"ORL 5", "ORL 11"}


def test_a_recording_ends_with_a_summary_and_can_be_sought_stepped_and_looped(launch, enrolled, video):
    user = launch(video)
    viewer, live, commands = user.viewer, user.window.live, user.window.commands
    user.wait(lambda: viewer.ended)
    assert (live.here.isVisible(), live.transport.clock.text()) == (True, "0:00.6 / 0:00.6")
    user.session.preferences.set_advanced(True)
    user.click(live.tabs.buttons["run"])
    assert (live.run.heading.text(), live.run.totals.text()[:9]) == ("Summary", "20 frames")

    user.qtbot.keyClick(live.transport.slider, Qt.Key.Key_Home)
    user.wait(lambda: viewer.result.frame.number == 0)
    viewer.seek(10)
    user.wait(lambda: viewer.result.frame.number == 10)
    assert sorted(user.names_on_screen()) == ["ORL 11", "ORL 5"]
    for command, number in ((commands.forward, 11), (commands.back, 10)):
        command.trigger()
        user.wait(lambda number=number: viewer.result.frame.number == number)

    user.window.show_page(user.window.people)
    assert not commands.play.isEnabled()
    user.window.show_page(live)
    numbers = []
    viewer.advanced.connect(lambda: viewer.result and numbers.append(viewer.result.frame.number))
    for command in (commands.loop, commands.flat_out, commands.play):
        command.trigger()
    user.wait(lambda: len(numbers) >= 12)
    assert numbers[:12] == [*range(11, 20), 0, 1, 2]
    assert viewer.report.frames == 20


def test_biwis_root_plays_each_sequence_with_depth_and_true_pose(launch, enrolled, orl, tmp_path):
    frames, wall_mm = [scene(orl[5][1])] * 4, [np.full((480, 640), 900)] * 4
    for name in ("01", "02"):
        write_biwi(tmp_path / name, frames, numbers=[3, 4, 9, 10], poses=[Pose(20, 0)] * 4, depths_mm=wall_mm)
    user = launch(tmp_path)
    user.wait(lambda: user.viewer.ended and user.session.sources.title == "02")
    assert user.viewer.position == 3
    assert user.names_on_screen() == ["ORL 5 · 0.9 m · flat picture"]
    run = user.window.live.run
    user.click(user.window.live.tabs.buttons["run"])
    assert "Mean pose error" in run.totals.text()
    assert run.pose.curves["true_yaw"].getData()[1] == pytest.approx([20] * 4, abs=0.1)
    assert user.viewer.report.pose_error.yaw == pytest.approx(abs(user.viewer.selected.pose.yaw - 20), abs=2)


def test_switching_sources_shows_only_the_new_one_and_a_bad_one_is_explained(
    launch, enrolled, camera, video, tmp_path
):
    user = launch(camera.url)
    user.wait_for_names("ORL 5")
    assert not user.window.live.transport.isVisible()
    user.choose_file(user.window.commands.open_video, video)
    assert user.names_on_screen() == []
    user.wait_for_names("ORL 5", "ORL 11")
    assert user.window.live.transport.isVisible()

    (tmp_path / "bad.mp4").write_text("not a video")
    user.drop(tmp_path / "bad.mp4")
    placeholder = user.window.live.stage.placeholder
    user.wait(lambda: placeholder.isVisible() and "is not a video" in placeholder.text.text())
    user.session.open(camera.url)
    user.wait_for_names("ORL 5")


def test_a_lost_stream_is_shown_resumes_and_never_gives_its_password_away(launch, enrolled, camera, tmp_path):
    with FaceTable(tmp_path / "shown.csv") as record:
        user = launch(camera.url, csv=record)
        live = user.window.live
        user.wait_for_names("ORL 5")
        camera.__exit__()
        user.wait(lambda: live.stage.placeholder.title.text() in ("Reconnecting", "Offline"))
        camera.__enter__()
        user.wait(live.stage.view.isVisible)
        user.wait(lambda: list(user.session.directory.gallery.history.visits()))
        user.choose_file(user.window.commands.export_visits, tmp_path / "visits.csv")
        user.wait_for_toast("Saved")
        texts = [live.picker.text(), live.stage.placeholder.text.text()]
        assert user.close()
    assert read_table(tmp_path / "visits.csv")[0]["name"] == "ORL 5"
    texts += [path.read_text() for path in tmp_path.glob("*.csv")]
    assert all("127.0.0.1" in text and "secret" not in text for text in texts)
    assert QSettings().value("source") == ""


def test_twenty_starts_and_stops_leave_no_thread(launch, enrolled, camera, video):
    user = launch()
    before = set(threading.enumerate())
    for turn in range(20):
        user.session.open(camera.url if turn % 2 else str(video))
        if turn % 5:  # or else it is stopped while it opens
            user.wait(lambda: user.viewer.result)
        user.session.sources.stop()
    own = re.compile(
        "headturn-(?!worker|playback|jobs|visits|events|watch|gallery)"
    )  # pools live as long as the window
    user.wait(lambda: not [t for t in set(threading.enumerate()) - before if own.match(t.name)])
    user.wait(lambda: len(user.session.background.unfinished) == 1)  # the watch
    assert not user.session.notices.standing


class StillWebcam(LiveSource):
    is_webcam = True

    def __init__(self, rgb):
        super().__init__("Camera 0", keep_trying=True)
        self._rgb = rgb

    def _capture(self):
        while not self.closed.wait(0.05):
            yield Frame(0, 0.0, self._rgb)


def test_the_first_webcam_opens_by_itself_mirrored_and_at_the_chosen_size(
    launch, enrolled, pair, monkeypatch
):
    asked = []

    def open_webcam(text, *, resolution_wh, keep_trying):
        asked.append((text, resolution_wh))
        return StillWebcam(pair)

    monkeypatch.setattr(source_selector, "list_cameras", lambda: [Camera(0, "R&D camera")])
    monkeypatch.setattr(feed, "open_source", open_webcam)
    user = launch()
    user.wait_for_names("ORL 5", "ORL 11")
    live = user.window.live
    assert live.picker.text().strip() == live.picker.menu().actions()[1].text() == "R&&D camera"

    def leftmost():
        user.qtbot.keyClick(live.stage.view, "1")
        live.stage.menu.close()
        return user.viewer.selected.name

    assert leftmost() == "ORL 11"
    user.window.commands.mirror.trigger()
    assert leftmost() == "ORL 5"
    user.window.settings.segments["resolution"].buttons["1280x720"].click()
    user.wait(lambda: asked == [("0", None), ("0", (1280, 720))])


def test_full_screen_shows_only_the_picture(launch, enrolled, video):
    user = launch(video)
    window = user.window
    user.wait(lambda: user.viewer.result)
    window.full_screen.trigger()
    user.wait(lambda: window.live.stage.view.size() == window.size())
    window.show_page(window.people)
    assert not window.isFullScreen()
    assert window.menuBar().isVisible() or window.menuBar().isNativeMenuBar()
