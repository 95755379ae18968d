from types import SimpleNamespace

from PyQt6.QtCore import QPoint, QPointF, QSettings, Qt
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QApplication

from headturn import Settings
from headturn.app.gui.remembered import load_choices
from tests.app.gui.driving import NO_KEY


def test_a_typed_field_of_view_replaces_the_given_one_and_is_remembered(launch, qtbot):
    user = launch(settings=Settings(fov_deg=40))
    box, engine = user.window.settings.fov, user.session.engine
    assert (box.value(), load_choices().fov_deg) == (40, 62)
    box.selectAll()
    qtbot.keyClicks(box, "110")
    qtbot.keyClick(box, Qt.Key.Key_Return)
    user.wait(lambda: engine.recogniser and engine.recogniser.settings.fov_deg == 110)
    user.wait(lambda: load_choices().fov_deg == 110)
    QSettings().setValue("fov_deg", "400")
    assert load_choices().fov_deg == 62


def test_a_network_that_will_not_do_is_refused_and_one_click_goes_back(launch, tmp_path):
    (tmp_path / "mine.onnx").write_bytes(b"no network")
    user = launch()
    page = user.window.settings
    user.session.preferences.set_advanced(True)
    user.choose_file(SimpleNamespace(trigger=page.choose_network.click), tmp_path / "mine.onnx")
    assert "mine.onnx" in user.banner("engine")
    user.wait(lambda: load_choices().network == str(tmp_path / "mine.onnx"))
    user.click(user.window.banners["engine"].links[1])
    user.wait(lambda: user.session.engine.recogniser and not load_choices().network)
    assert user.session.engine.recogniser.settings == Settings()


def test_a_banner_shows_no_backticks(launch):
    user = launch(ready=False)
    user.session.notices.report(ZeroDivisionError())
    assert "run “headturn doctor”" in user.banner("error")


def test_scrolling_over_a_box_changes_no_setting(launch):
    user = launch(ready=False)
    page = user.window.settings
    for box in (page.fov, page.classifier):
        down = QPoint(0, -120)
        buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            box, QWheelEvent(QPointF(), QPointF(), down, down, buttons, NO_KEY, phase, False)
        )
    assert user.session.preferences.settings == Settings()
