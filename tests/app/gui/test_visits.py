import csv
import time

import av
import pytest
from PyQt6.QtCore import Qt

from headturn.gallery import Gallery
from tests.app.gui.driving import LEFT
from tests.recordings import MjpegCamera, jpeg, swaying, write_video
from tests.visiting import keep_visit

STRANGER = 10


def cells(table, column=0):
    return [line.cells[column] for line in table.lines]


def name_the_stranger(user, table, name):
    user.wait(lambda: "Stranger 1" in cells(table))
    table.setCurrentIndex(table.model().index(cells(table).index("Stranger 1"), 0))
    user.click(table.name_button)
    user.answer(name)


def test_a_stranger_at_a_camera_is_named_after_leaving_and_is_there_next_time(launch, enrolled, orl):
    with MjpegCamera(list(map(jpeg, swaying(orl[STRANGER][0]))), fps=15) as camera:
        user = launch(camera.url)
        here, page = user.window.live.here, user.window.visits
        user.wait(lambda: here.isVisible() and cells(here.table) == ["Stranger 1"])
        user.window.commands.stop.trigger()
    user.window.show_page(page)
    user.wait(lambda: cells(page.table))
    assert list(Gallery().history.visits()) == []
    name_the_stranger(user, page.table, "Ten")
    user.wait(lambda: cells(page.table) == ["Ten"])
    assert user.close()
    assert [visit.name for visit in Gallery().history.visits()] == ["Ten"]


def test_the_page_searches_sorts_summarises_and_clears_only_when_told_to(launch, enrolled, tmp_path):
    gallery = Gallery()
    keep_visit(gallery, gallery.person("ORL 11"), time.time() - 3 * 24 * 3600)
    keep_visit(gallery, gallery.person("ORL 5"), time.time(), 0)
    user = launch(ready=False)
    page = user.window.visits
    user.window.show_page(page)
    user.wait(lambda: cells(page.table) == ["ORL 5", "ORL 11"])
    assert "kept for 30 days" in page.kept.text()
    assert user.window.focusWidget() is page.text
    page.table.header().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    user.wait(lambda: cells(page.table) == ["ORL 11", "ORL 5"])
    page.text.setText("11")
    user.wait(lambda: cells(page.table) == ["ORL 11"])
    page.text.clear()
    user.click(page.views.buttons["summary"])
    user.wait(lambda: cells(page.table) == ["ORL 5", "ORL 11"])
    assert cells(page.table, 1)[1] == "Did not come"
    user.choose_file(user.window.commands.export_visits, tmp_path / "day.csv")
    user.wait_for_toast("Saved 2 rows")
    with (tmp_path / "day.csv").open(encoding="utf-8-sig") as table:
        assert [(row["name"], row["visits"]) for row in csv.DictReader(table)] == [
            ("ORL 5", "1"),
            ("ORL 11", "0"),
        ]
    user.click(page.clear)
    user.qtbot.keyClick(user.dialog(), Qt.Key.Key_Return)
    assert len(list(gallery.history.visits())) == 2
    user.click(page.clear)
    user.answer()
    user.wait(lambda: "not kept whole" in page.coverage.text() and not cells(page.table))


def test_turning_the_history_off_asks_first_and_holds_for_the_commands_too(launch, enrolled):
    gallery = Gallery()
    keep_visit(gallery, gallery.person("ORL 5"), time.time())
    user = launch(ready=False)
    settings = user.window.settings.history
    user.window.show_page(user.window.settings)
    settings.days.buttons["0"].click()
    user.dialog()
    assert (settings.days.buttons["30"].isChecked(), gallery.history.retention().days) == (True, 30)
    user.answer()
    user.wait(settings.days.buttons["0"].isChecked)
    assert (gallery.history.retention().days, list(gallery.history.visits())) == (0, [])


@pytest.fixture(scope="module")
def clip(orl, tmp_path_factory):
    frames = swaying(orl[5][1]) + swaying(orl[STRANGER][0])
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", frames)


def test_a_recording_has_a_timeline_to_click_on_and_exports_its_video(launch, enrolled, clip, tmp_path):
    user = launch(clip)
    viewer, live = user.viewer, user.window.live
    lanes = live.transport.lanes
    user.wait(lambda: viewer.ended and len(lanes.lanes) == 2)
    first_time = [visit.as_json() for visit in viewer.timeline.visits()]
    assert [(visit["name"], visit["stranger"]) for visit in first_time] == [("ORL 5", None), (None, 1)]
    assert live.run.names.text().split("\n") in (["ORL 5", "Stranger 1"], ["Stranger 1", "ORL 5"])
    user.qtbot.mouseClick(lanes, LEFT, pos=lanes.bar_of(0, lanes.lanes[0][0]).center().toPoint())
    user.wait(lambda: viewer.result.frame.number in (7, 8))
    viewer.set_paused(False)
    user.wait(lambda: viewer.ended)
    assert [visit.as_json() for visit in viewer.timeline.visits()] == first_time

    user.click(live.tabs.buttons["here"])
    name_the_stranger(user, live.here.table, "Ten")
    user.wait(lambda: [lane[0].who for lane in lanes.lanes] == ["ORL 5", "Ten"])
    user.choose_file(user.window.commands.export_video, tmp_path / "named.mp4")
    user.wait_for_toast("Saved the video")
    with av.open(str(tmp_path / "named.mp4")) as video:
        assert len(list(video.decode(video=0))) == 32
    assert not Gallery().history.path.exists()
