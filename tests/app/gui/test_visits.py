import csv
import time

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QIcon

from headturn.gallery import Gallery
from tests.app.gui.driving import LEFT
from tests.recordings import MjpegCamera, jpeg, swaying
from tests.visiting import keep_visit

STRANGER = 10


def cells(table, column=0):
    return [line.cells[column] for line in table.lines]


def stored():
    return [(visit.name, visit.by_hand) for visit in Gallery().history.visits()]


def choose(user, table, who):
    user.wait(lambda: who in cells(table))
    place = table.visualRect(table.model().index(cells(table).index(who), 0)).center()
    user.qtbot.mouseClick(table.viewport(), LEFT, pos=place)


def test_a_stranger_at_a_camera_is_named_after_leaving_even_as_someone_unlike_them(launch, enrolled, orl):
    with MjpegCamera(list(map(jpeg, swaying(orl[STRANGER][0]))), fps=15) as camera:
        user = launch(camera.url)
        here, page = user.window.live.here, user.window.visits
        user.wait(lambda: here.isVisible() and cells(here.table) == ["Stranger 1"])
        user.window.commands.stop.trigger()
    user.window.show_page(page)
    user.wait(lambda: cells(page.table))
    assert list(Gallery().history.visits()) == []
    choose(user, page.table, "Stranger 1")
    user.click(page.table.name_button)
    assert [caption.text() for caption in user.dialog()._captions] == ["Stranger 1", "Who?"]
    user.answer("ORL 5")
    user.wait(lambda: user.dialog().confirm.text() == "Add it anyway")
    user.answer()
    user.wait(lambda: cells(page.table) == ["ORL 5"])
    assert user.close()
    assert stored() == [("ORL 5", True)]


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
        assert [(row["name"], row["attendance"]) for row in csv.DictReader(table)] == [
            ("ORL 5", "present"),
            ("ORL 11", "absent"),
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


@pytest.fixture
def desk(launch, enrolled):
    """The Visits page, with a visit of ORL 5 just now."""
    keep_visit(Gallery(), Gallery().person("ORL 5"), time.time(), 0)
    user = launch(ready=False)
    user.take_the_keyboard()
    user.go_to("Visits")
    user.wait(lambda: cells(user.window.visits.table) and len(user.session.directory))
    return user


def test_attendance_is_put_right_with_clicks_and_keys_and_no_key_alone_erases(desk):
    user, page = desk, desk.window.visits
    enter = Qt.Key.Key_Return
    choose(user, page.table, "ORL 5")
    for keys in ([Qt.Key.Key_Delete, enter], [Qt.Key.Key_Delete, " "], ["ab ", enter]):
        user.press(*keys)
    assert stored() == [("ORL 5", False)]

    choose(user, page.table, "ORL 5")
    user.click(page.reassign)
    user.press("Nobody")
    assert not user.dialog().confirm.isEnabled()
    user.answer("orl 11")
    user.wait(lambda: (cells(page.table), cells(page.table, 5)) == (["ORL 11"], ["Changed"]))

    user.click(page.views.buttons["summary"])
    user.wait(lambda: page.headline.text() == "1 of 2 came")
    choose(user, page.table, "ORL 5")
    user.click(page.add)
    user.answer()
    user.wait(lambda: page.headline.text() == "2 of 2 came")

    user.click(page.views.buttons["visits"])
    choose(user, page.table, "ORL 11")
    user.click(page.delete)
    user.answer()
    user.wait(lambda: cells(page.table) == ["ORL 5"])
    assert stored() == [("ORL 5", True)]


def test_the_page_fits_a_small_window_and_shows_head_turns_only_to_advanced_users(desk):
    page = desk.window.visits
    page.period.setCurrentText("Between dates")
    assert page.minimumSizeHint().width() <= 688
    assert page.table.isColumnHidden(6)
    desk.session.preferences.set_advanced(True)
    desk.wait(lambda: not page.table.isColumnHidden(6))
    icon = page.table.model().index(0, 0).data(Qt.ItemDataRole.DecorationRole)
    assert icon.pixmap(40, QIcon.Mode.Selected).toImage() == icon.pixmap(40).toImage()
