"""The people in dropped files."""

import csv
import shutil

import PIL.Image
import pytest
from PyQt6.QtCore import QPoint
from PyQt6.QtWidgets import QFileDialog

from headturn.pipeline.hindsight.covers import COVER_RGB
from tests.app.gui.driving import LEFT
from tests.recordings import scene, write_video
from tests.sources.checks import read_all


@pytest.fixture
def folder(orl, video, tmp_path):
    """ORL 5 and 11 in one video, and a stranger in another and in a photo."""
    (party := tmp_path / "party").mkdir()
    shutil.copy(video, party / "a.mp4")
    wall, face = scene(orl[22][0], (240, 320), (900, 0)), scene(orl[22][0], (240, 320))
    write_video(party / "b.mp4", [wall] * 6 + [face] * 6)
    PIL.Image.fromarray(scene(orl[22][1])).save(party / "c.jpg")
    (party / "d.mp4").write_bytes(b"damaged")
    return party


def who(page):
    return [line.cells[0] for line in page.people.lines]


def click_line(user, table, row):
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())


def test_a_dropped_folder_lists_its_people_and_naming_one_reaches_every_export(launch, enrolled, folder):
    user = launch()
    page = user.window.files
    user.drop(folder)
    user.wait(lambda: page.isVisible() and page.people.lines and not page.findings.is_reading)
    assert sorted(who(page)) == ["Everyone", "ORL 11", "ORL 5", "Stranger 1"]
    assert "d.mp4 is not a video" in user.banner("warning")

    click_line(user, page.people, 3)
    assert [line.cells[:2] for line in page.stretches.lines] == [("b.mp4", "0:00:00.2"), ("c.jpg", "")]
    user.click(page.people.name_button)
    user.answer("Ben")
    user.wait(lambda: "Ben" in who(page))
    user.choose_file(page.export_table, table := folder.parent / "people.csv")
    user.wait_for_toast("Saved 4 rows")
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [(row["name"], row["stranger"]) for row in rows[2:]] == [("Ben", "")] * 2

    click_line(user, page.people, who(page).index("Ben"))
    user.choose_file(page.export_clip, clip := folder.parent / "ben.mp4")
    user.wait_for_toast("Saved a clip")
    assert len(read_all(clip)) == 6
    click_line(user, page.stretches, 0)
    user.wait(lambda: user.window.live.isVisible() and user.viewer.result)
    assert (user.viewer.source.label, user.viewer.position >= 6) == (str(folder / "b.mp4"), True)


def test_whoever_is_ticked_stays_visible_in_the_copy(launch, enrolled, video, tmp_path):
    user = launch()
    page = user.window.files
    page.open([video])
    user.wait(lambda: page.people.lines and not page.findings.is_reading)
    user.click(page.hide_button)
    question = user.dialog()
    user.qtbot.mouseClick(question.ticks["ORL 5"], LEFT, pos=QPoint(8, 22))
    user.click(question.confirm)
    saving = user.dialog(QFileDialog)
    saving.filesSelected.emit([str(copy := tmp_path / "a.mp4")])
    saving.close()
    user.wait_for_toast("Saved a.mp4")
    left, right = (abs(read_all(copy)[0].rgb[170, x] - COVER_RGB).max() < 10 for x in (120, 360))
    assert (left, right) == (False, True)
