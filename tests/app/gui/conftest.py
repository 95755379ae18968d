import shutil

import numpy as np
import pytest
from PyQt6 import sip

from headturn import Recogniser, Settings
from headturn.app.gui.launch import build_window
from headturn.app.gui.state import source_selector
from headturn.folders import gallery_folder
from tests.app.gui.driving import User
from tests.recordings import MjpegCamera, jpeg, scene, swaying, write_video


@pytest.fixture(autouse=True)
def _no_real_camera(monkeypatch):
    monkeypatch.setattr(source_selector, "list_cameras", list)


@pytest.fixture
def launch(qtbot):
    """Opens a window, and gives the user in front of it."""
    users = []

    def launch(source=None, *, settings=None, demo=False, csv=None, ready=True):
        window = build_window(settings or Settings(), sinks=[csv] if csv else [])
        users.append(User(qtbot, window))
        window.resize(1280, 720)
        window.show()
        window.session.start(source and str(source), demo=demo)
        if ready:
            users[-1].wait(lambda: window.session.engine.recogniser)
        return users[-1]

    yield launch
    ended = [user.close() for user in users]
    for user in users:
        sip.delete(user.window)  # now, and not on whichever thread next collects garbage
    assert all(ended)


@pytest.fixture(scope="session")
def _two_enrolled(orl, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    with Recogniser(folder) as enrolling:
        for number in (5, 11):
            enrolling.enrol(f"ORL {number}", orl[number][0])
    return folder


@pytest.fixture
def enrolled(_two_enrolled):
    """The user's gallery, holding ORL 5 and ORL 11."""
    return shutil.copytree(_two_enrolled, gallery_folder())


@pytest.fixture(scope="session")
def pair(orl):
    """ORL 5 on the left and ORL 11 on the right, in photos that they were not enrolled from."""
    return np.hstack([scene(orl[number][1], (240, 320)) for number in (5, 11)])


@pytest.fixture(scope="session")
def video(pair, tmp_path_factory):
    frames = [np.roll(pair, shift, axis=0) for shift in range(20)]
    return write_video(tmp_path_factory.mktemp("video") / "pair.mp4", frames)


@pytest.fixture
def camera(orl):
    """A network camera with a password, in front of ORL 5."""
    with MjpegCamera(list(map(jpeg, swaying(orl[5][1]))), fps=15, login="user:secret") as serving:
        yield serving
