"""Saved cameras, alone and in the grid."""

import numpy as np
import pytest
from PyQt6.QtCore import QPoint, Qt

from headturn.app.gui.remembered import load_choices
from headturn.pipeline.cameras import health
from headturn.pipeline.cameras.saved import Cameras
from tests.app.gui.driving import LEFT
from tests.recordings import MjpegCamera, jpeg, swaying


@pytest.fixture
def hall(orl):
    """ORL 11 on the left, and ORL 5 on the right."""
    halves = (swaying(orl[number][1], size_wh=(240, 320)) for number in (11, 5))
    with MjpegCamera([jpeg(np.hstack(pair)) for pair in zip(*halves, strict=True)], fps=10) as serving:
        yield serving


def tiles(user):
    """Each camera's name, state and labels, as the grid shows them."""
    return {
        tile.name.text(): (
            tile.state.text()[2:],
            *sorted(m.text for m in tile.view.marks if tile.view.isVisible()),
        )
        for tile in user.window.live.stage.grid.tiles
        if tile.isVisible()
    }


def test_saved_cameras_open_by_themselves_in_a_grid_and_one_that_dies_says_so(
    launch, enrolled, camera, hall, video, monkeypatch
):
    monkeypatch.setattr(health, "GRACE_S", 0)
    Cameras().add("Door", camera.url)
    Cameras().add("<b>Hall</b>", hall.url)
    user = launch()
    live = user.window.live
    both = {"Door": ("Online", "ORL 5"), "<b>Hall</b>": ("Online", "ORL 11", "ORL 5")}
    user.wait(lambda: tiles(user) == both)
    assert not live.here.isVisible()

    user.click(live.stage.grid.tiles[0])
    user.wait_for_names("ORL 5")
    user.wait(
        lambda: live.here.isVisible() and [line.cells[0] for line in live.here.table.lines] == ["ORL 5"]
    )
    user.drop(video)
    user.wait(lambda: user.viewer.ended)
    hall.__exit__()  # behind the recording
    assert user.banner("offline").startswith("Offline: <b>Hall</b>.")
    user.click(live.all_cameras)
    user.wait(lambda: tiles(user) == both | {"<b>Hall</b>": ("Offline",)})
    hall.__enter__()
    user.wait_for_toast("<b>Hall</b> is online again")
    user.wait(lambda: tiles(user) == both and not user.window.banners["offline"].isVisible())

    user.click(live.stage.grid.tiles[1])
    user.window.commands.cameras.remove.trigger()
    user.answer()
    user.wait(lambda: live.picker.text().strip() == "Door" and not live.all_cameras.isVisible())
    assert [each.name for each in Cameras().all()] == ["Door"]


def test_an_area_is_drawn_on_a_camera_which_is_saved_for_it_and_a_click_takes_it_back(launch, enrolled, hall):
    user = launch(hall.url)
    live, view = user.window.live, user.window.live.stage.view
    user.wait_for_names("ORL 11", "ORL 5")
    user.click(live.ignore)
    user.dialog()
    user.press("Hall", Qt.Key.Key_Return)
    user.wait(lambda: view.is_drawing and view.isVisible() and live.hint.isVisible())
    user.qtbot.mousePress(view, LEFT, pos=QPoint(view.width() // 2, 0))
    user.qtbot.mouseRelease(view, LEFT, pos=QPoint(view.width() + 50, view.height() + 50))
    user.wait_for_names("ORL 11")
    (area,) = Cameras().all()[0].ignore
    assert (area.x, area.y, area.width, area.height) == pytest.approx((0.5, 0, 0.5, 1), abs=0.01)

    user.qtbot.mouseClick(view, LEFT, pos=QPoint(view.width() * 2 // 3, view.height() // 2))
    user.press(Qt.Key.Key_Down, Qt.Key.Key_Return)
    user.wait_for_names("ORL 11", "ORL 5")


def test_saved_cameras_are_watched_again_after_the_demo(launch, enrolled, camera, video):
    Cameras().add("Door", camera.url)
    user = launch()
    user.wait_for_names("ORL 5")
    user.window.commands.demo.trigger()
    assert not user.session.wall.feeds
    user.drop(video)
    user.wait(
        lambda: (
            user.viewer.ended and [visit.camera for visit in user.session.visits.log.present()] == ["Door"]
        )
    )


def test_a_damaged_list_of_cameras_is_reported_and_left_as_it_is(launch, enrolled):
    Cameras().path.write_bytes(b"damaged" * 1000)
    user = launch()
    assert "damaged" in user.banner("error")
    assert user.close()
    assert Cameras().path.read_bytes() == b"damaged" * 1000


def test_an_address_that_cannot_be_remembered_is_not_replaced_by_an_older_one(launch, hall, camera):
    user = launch(hall.url)
    user.wait(lambda: load_choices().source == hall.url)
    user.session.open(camera.url)
    user.wait(lambda: load_choices().source == "")
