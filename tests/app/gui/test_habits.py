import os
import signal
import subprocess
import sys
import threading

import pytest
from PyQt6.QtCore import QSettings

from headturn import HeadturnError, Settings
from headturn.app.gui.launch import run_window
from headturn.app.gui.remembered import load_choices
from headturn.app.gui.state.preferences import Choices
from headturn.app.gui.theme import DARK, colours
from headturn.gallery.store import Gallery
from headturn.pipeline import template_index


def test_the_source_and_the_settings_are_remembered_but_not_the_command_lines(launch, enrolled, video):
    user = launch(video)
    user.wait(lambda: user.viewer.ended)
    settings = user.window.settings
    settings.segments["strictness"].buttons["strict"].click()
    settings.segments["theme"].buttons["dark"].click()
    user.wait(lambda: user.viewer.result)
    assert (user.viewer.position, user.session.engine.recogniser.settings.strictness) == (19, "strict")
    assert user.close()

    again = launch(settings=Settings(paper=True))
    again.wait(lambda: again.viewer.result)
    assert again.viewer.source.label == str(video)
    assert again.session.engine.recogniser.settings == Settings("pixels", "strict", paper=True)
    assert colours() == DARK
    assert again.close()
    assert load_choices().descriptor == "learned"


def test_settings_that_make_no_sense_fall_back_to_the_defaults(qapp):
    stored = QSettings()
    for name, value in {
        "strictness": "severe",
        "mirror": "perhaps",
        "source": ["a", "b"],
        "mesh": True,
    }.items():
        stored.setValue(name, value)
    assert load_choices() == Choices(mesh=True)


def test_the_demo_leaves_the_gallery_and_the_remembered_source_alone(launch, enrolled, video):
    before = (enrolled / "gallery.sqlite").read_bytes()
    user = launch(video)
    user.wait(lambda: user.viewer.ended)
    user.window.commands.demo.trigger()
    assert "AT&T" in user.banner("demo")
    user.wait(lambda: len(user.session.directory) == 10 and user.viewer.result)
    user.wait_for_names("ORL 5")
    demo_gallery = user.session.directory.gallery.folder
    user.click(user.window.banners["demo"].links[0])
    user.wait_for_names("ORL 5", "ORL 11")
    assert user.close()
    assert (enrolled / "gallery.sqlite").read_bytes() == before
    assert load_choices().source == str(video)
    assert not demo_gallery.exists()


def test_a_rebuild_can_be_stopped_and_resumed_without_redoing_its_work(launch, enrolled, monkeypatch):
    go_on, rebuilt = threading.Event(), []

    def read_crop_slowly(finder, crop, read=template_index.read_crop):
        rebuilt.append(crop)
        go_on.wait()
        return read(finder, crop)

    monkeypatch.setattr(template_index, "read_crop", read_crop_slowly)
    user = launch(settings=Settings("pixels"), ready=False)
    user.wait(lambda: rebuilt)
    user.click(user.window.task_bar.stop)
    go_on.set()
    assert "stopped" in user.banner("engine")
    user.click(user.window.banners["engine"].links[0])
    user.wait(lambda: user.session.engine.recogniser)
    assert len(rebuilt) == len(user.session.engine.recogniser.refresh()) == 2


def test_a_damaged_gallery_is_reported_once_and_left_as_it_is(launch):
    path = Gallery().path
    path.parent.mkdir()
    path.write_bytes(b"damaged" * 1000)
    user = launch(ready=False)
    assert "damaged" in user.banner("engine")
    assert list(user.session.notices.standing) == ["engine"]
    assert path.read_bytes() == b"damaged" * 1000


def test_the_csv_never_overwrites_the_source(video):
    with pytest.raises(HeadturnError, match="also a source"):
        run_window(Settings(), source=str(video), csv=video)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize(("number", "is_silent"), [(signal.SIGINT, False), (signal.SIGTERM, True)])
def test_a_signal_closes_the_window_cleanly(enrolled, camera, tmp_path, qtbot, number, is_silent):
    table = tmp_path / "shown.csv"
    command = [sys.executable, "-m", "headturn", "gui", camera.url, "--csv", table]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as window:
        try:
            qtbot.waitUntil(lambda: table.exists() and b"ORL 5" in table.read_bytes(), timeout=60_000)
            if is_silent:
                camera.stalled.set()
            window.send_signal(number)
            errors = window.communicate(timeout=60)[1]
        finally:
            window.kill()
    assert window.returncode == 0
    assert "Traceback" not in errors
    assert table.read_bytes().endswith(b"\r\n")
