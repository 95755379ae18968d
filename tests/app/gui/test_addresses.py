"""The dialogs for a camera's address and for those of receivers."""

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QLabel, QLineEdit

from headturn.app.gui.camera_dialog import CameraDialog
from headturn.app.gui.sending_settings import ReceiverDialog, SendingSettings
from headturn.pipeline.cameras.saved import Cameras
from tests.receivers import Hook

ENTER, TAB = Qt.Key.Key_Return, Qt.Key.Key_Tab


def on_show(widget):
    fields = widget.findChildren(QLineEdit)
    texts = [each.displayText() + each.placeholderText() for each in fields]
    return " ".join(texts + [each.text() for each in widget.findChildren(QLabel)])


@pytest.fixture
def user(launch):
    return launch(ready=False)


def opened(user, camera=None):
    dialog = CameraDialog(user.window, Cameras(), user.session.background, camera)
    dialog.open()
    dialog.activateWindow()
    user.wait(dialog.isActiveWindow)
    return dialog


def test_a_camera_is_tried_and_shown_before_it_is_saved(user, camera):
    Cameras().add("Hall", "0")
    dialog = opened(user)
    user.press("hall", TAB, camera.url.replace("secret", "guess"), ENTER)
    user.wait(lambda: "refused the login" in dialog.outcome.text())
    assert ("guess" in on_show(dialog), dialog.confirm.text()) == (False, "Save anyway")
    user.press(TAB, TAB, "secret", ENTER)
    user.wait(dialog.picture.isVisible)
    user.press(ENTER)
    user.wait(lambda: "already" in dialog.outcome.text())
    assert ("secret" in on_show(dialog), len(Cameras().all())) == (False, 1)
    dialog.name.setText("Door")
    user.click(dialog.confirm)
    user.wait(lambda: [each.address for each in Cameras().all()] == ["0", camera.url])


def test_a_saved_password_is_kept_unseen_and_for_its_own_host(user):
    dialog = opened(user, Cameras().add("Door", "rtsp://ada:s3cr%2Ft@127.0.0.1/one"))
    assert "s3cr" not in on_show(dialog) + dialog.password.text()
    dialog.address.setText("rtsp://127.0.0.1/two")
    assert dialog.typed == "rtsp://ada:s3cr%2Ft@127.0.0.1/two"
    dialog.address.setText("rtsp://camera.invalid/two")
    assert "s3cr" not in dialog.typed
    dialog.address.clear()
    user.press("Porch", ENTER)
    user.wait(lambda: Cameras().all()[0].name == "Porch")
    assert Cameras().all()[0].address == "rtsp://ada:s3cr%2Ft@127.0.0.1/one"


def test_a_webhook_is_tested_and_saved_in_settings_and_then_gets_the_cameras_events(launch, enrolled, camera):
    user = launch()
    user.go_to("Settings")
    row = user.window.findChild(SendingSettings).rows["webhook"]
    user.click(row.set_up)
    dialog = user.dialog(ReceiverDialog)
    with Hook() as hook:
        dialog.address.setText(hook.url)
        user.click(dialog.attempt)
        user.wait(lambda: "took a test event" in dialog.outcome.text())
        user.click(dialog.confirm)
        user.wait(row.test.isVisible)
        user.session.open(camera.url)
        user.wait(lambda: [body["event"] for body in hook.bodies] == ["test", "arrived"])
        assert "s3cret" not in on_show(row)
        user.go_to("Settings")
        user.click(row.turn_off)
        user.answer()
        user.wait(lambda: not row.test.isVisible())
        assert b"s3cret" not in Cameras().path.read_bytes()
