"""A recording's timeline, its results, and the paper's method."""

import csv

import av
import pytest
from PyQt6.QtCore import QPoint, Qt

from headturn import Recogniser, Settings
from headturn.core.rotation import Pose
from headturn.gallery import Gallery
from tests.app.gui.driving import LEFT
from tests.recordings import scene, swaying, write_biwi, write_images, write_video

STRANGER = 10


@pytest.fixture(scope="module")
def clip(orl, tmp_path_factory):
    frames = swaying(orl[5][1]) + swaying(orl[STRANGER][0])
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", frames)


def exported(user, command, path):
    user.choose_file(command, path)
    user.wait(lambda: path.name in user.window.toast.text())
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_naming_a_stranger_reaches_the_timeline_and_every_export(launch, enrolled, clip, tmp_path):
    user = launch(clip)
    viewer, live, commands = user.viewer, user.window.live, user.window.commands
    lanes, table = live.transport.lanes, live.here.table
    user.wait(lambda: viewer.ended and len(lanes.lanes) == len(table.lines) == 2)
    assert [mark.text for mark in live.stage.view.marks] == [table.lines[1].cells[0]] == ["Stranger 1"]
    first_time = exported(user, commands.export_timeline, tmp_path / "first.csv")
    assert [(row["name"], row["stranger"]) for row in first_time] == [("ORL 5", ""), ("", "1")]

    middle = lanes.bar_of(0, lanes.lanes[0][0]).center().toPoint()
    user.qtbot.mouseClick(lanes, LEFT, pos=middle)
    user.wait(lambda: viewer.result.frame.number == 8)
    slider = live.transport.slider
    viewer.seek(0)
    below = slider.mapFromGlobal(lanes.mapToGlobal(middle)).x()
    user.qtbot.mouseClick(slider, LEFT, pos=QPoint(below, slider.height() // 2))
    user.wait(lambda: viewer.result.frame.number == viewer.position == 8)
    viewer.set_paused(False)
    user.wait(lambda: viewer.ended)
    assert exported(user, commands.export_timeline, tmp_path / "again.csv") == first_time

    user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(1, 0)).center())
    user.click(table.name_button)
    user.answer("Ten")
    user.wait(lambda: [lane[0].who for lane in lanes.lanes] == ["ORL 5", "Ten"])
    rows = exported(user, commands.export_results, tmp_path / "results.csv")
    assert [row["name"] for row in rows] == ["ORL 5"] * 16 + ["Ten"] * 16
    user.choose_file(commands.export_video, tmp_path / "named.mp4")
    user.wait_for_toast("Saved the video")
    with av.open(str(tmp_path / "named.mp4")) as video:
        assert len(list(video.decode(video=0))) == 32
    assert not Gallery().history.path.exists()


def test_results_are_kept_while_another_source_is_open(launch, enrolled, clip, video, tmp_path):
    user = launch(clip)
    user.wait(lambda: user.viewer.ended)
    before = [(lane[0].who, lane[0].seconds) for lane in user.viewer.lanes()]
    user.drop(video)
    user.wait_for_names("ORL 5", "ORL 11")
    played = user.window.live.picker.menu().played
    played.popup(QPoint())
    user.press(Qt.Key.Key_Down, Qt.Key.Key_Return)
    user.wait(lambda: user.session.sources.title == "clip.mp4" and user.viewer.ended)
    assert [(lane[0].who, lane[0].seconds) for lane in user.viewer.lanes()] == before
    assert len(exported(user, user.window.commands.export_results, tmp_path / "results.csv")) == 32


def test_a_folder_is_searched_for_people_unless_it_is_meant_for_enrolling(
    launch, enrolled, clip, orl, tmp_path
):
    photos = write_images(tmp_path / "photos", [scene(orl[number][1]) for number in (5, 11)])
    user = launch(clip.parent)
    window, findings = user.window, user.window.files.findings
    user.wait(lambda: window.files.isVisible() and findings.paths == [clip.parent])
    user.go_to("Live")
    user.drop(photos)
    user.wait(lambda: window.files.isVisible() and findings.paths == [photos])
    user.go_to("People")
    user.drop(photos)
    user.wait(window.enrol.batch.isVisible)
    user.session.open(str(photos))
    user.banner("source")
    user.click(window.banners["source"].links[0])
    user.wait(lambda: [each.who for each in findings.stretches] == ["ORL 5", "ORL 11"])
    assert (window.files.isVisible(), window.banners["source"].isVisible()) == (True, False)


def test_the_papers_method_is_switched_on_for_biwi_and_gives_one_answer(launch, enrolled, orl, tmp_path):
    frames = [scene(orl[5][0])] * 6 + [scene(orl[6][1])] * 3
    biwi = write_biwi(tmp_path / "01", frames, poses=[Pose(20, 0)] * 9)
    user = launch(biwi)
    live = user.window.live
    user.wait(lambda: user.viewer.ended)
    user.click(live.tabs.buttons["run"])
    user.click(live.run.method.buttons["paper"])
    user.wait(lambda: user.viewer.ended and live.run.totals.text().count("9 frames") == 2)

    with Recogniser(settings=Settings(paper=True)) as recogniser:
        replayed = [result.faces[0] for result in recogniser.replay(biwi)]
    nearest = f"Nearest: {replayed[-1].best}"
    assert live.run.names.text().split("\n") == ["ORL 5", nearest]
    named_s = sum(visit.seconds for visit in user.viewer.lanes()[0])
    assert named_s == pytest.approx(sum(face.name == "ORL 5" for face in replayed) / 30)
    user.click(live.tabs.buttons["why"])
    assert user.names_on_screen() == [live.why.name.text()] == [nearest]
    rows = exported(user, user.window.commands.export_results, tmp_path / "paper.csv")
    assert [row["name"] or None for row in rows] == [face.name for face in replayed]
    assert all(float(row["true_yaw"]) == 20 and float(row["processing_ms"]) > 0 for row in rows)
