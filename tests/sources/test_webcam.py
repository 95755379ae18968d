import queue
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from headturn.errors import HeadturnError
from headturn.sources import live, webcam
from headturn.sources.opening import open_source
from headturn.sources.source import State
from tests.sources.checks import eventually


class StandInCamera:
    """Camera 2 as OpenCV shows it. It gives what is `waiting`, and after that `idle` or nothing."""

    def __init__(self):
        self.plugged_in, self.busy, self.idle = True, False, None
        self.waiting = queue.SimpleQueue()
        self.settings = {}
        self.handles = 0

    def open(self, _number, _backend):
        self.handles += 1
        return self

    def listed(self, _backend):
        return [SimpleNamespace(index=2, name="Desk caméra")] if self.plugged_in else []

    def set(self, setting, value):
        self.settings[setting] = value

    def grab(self):
        time.sleep(0.002)
        self.rgb = self.idle if self.waiting.empty() else self.waiting.get()
        return self.plugged_in and not self.busy

    def retrieve(self):
        return (False, None) if self.rgb is None else (True, self.rgb[..., ::-1].copy())

    def release(self):
        self.handles -= 1


@pytest.fixture
def camera(monkeypatch, tmp_path, faces):
    camera = StandInCamera()
    camera.idle = faces[0]
    monkeypatch.setattr(cv2, "VideoCapture", camera.open)
    monkeypatch.setattr(webcam, "enumerate_cameras", camera.listed)
    monkeypatch.setattr(webcam, "_DEVICE_FOLDER", tmp_path)
    monkeypatch.setattr(live, "RETRY_S", 0.01)
    yield camera
    assert camera.handles == 0


@pytest.mark.usefixtures("camera")
def test_cameras_are_listed_by_name():
    assert webcam.list_cameras() == [(2, "Desk caméra")]


def test_a_webcam_gives_rgb_and_is_asked_for_the_resolution(camera, faces):
    with open_source("2", resolution_wh=(1280, 720)) as source:
        assert source.status.state == State.CONNECTING
        assert np.array_equal(next(source.frames()).rgb, faces[0])
    assert (source.live, source.is_webcam, source.status.state) == (True, True, State.CLOSED)
    assert camera.settings.items() >= {(cv2.CAP_PROP_FRAME_WIDTH, 1280), (cv2.CAP_PROP_FRAME_HEIGHT, 720)}


def test_a_slow_reader_gets_the_newest_frame(camera, faces):
    with open_source("2") as source:
        frames = source.frames()
        next(frames)
        camera.idle = None
        for rgb in faces:
            camera.waiting.put(rgb)
        assert eventually(camera.waiting.empty)
        skipped = source.skipped
        assert eventually(lambda: source.skipped > skipped)
        newest = next(frames)
    assert np.array_equal(newest.rgb, faces[-1])
    assert source.dropped == newest.number - 1 >= 19


def test_an_unplugged_camera_is_a_state_and_comes_back(camera, caplog):
    with open_source("2") as source:
        frames = source.frames()
        before = next(frames)
        camera.plugged_in = False
        assert eventually(lambda: source.status.state == State.UNPLUGGED)
        camera.plugged_in = True
        assert eventually(lambda: source.status.state == State.RUNNING)
        after = next(frames)
    assert (after.number > before.number, after.time_s > before.time_s) == (True, True)
    assert len(caplog.records) == 1


@pytest.mark.parametrize(
    ("state", "message"),
    [(State.BUSY, "close other programs"), (State.DENIED, "group 'video'"), (State.UNPLUGGED, "plug it in")],
)
def test_each_first_failure_has_its_own_message(camera, monkeypatch, tmp_path, state, message):
    camera.busy, camera.plugged_in = True, state != State.UNPLUGGED
    if state == State.DENIED:
        (tmp_path / "video2").touch()
        monkeypatch.setattr("os.access", lambda *_: False)  # file modes do not bind root
    with open_source("2") as source:
        with pytest.raises(HeadturnError, match=message):
            next(source.frames())
        assert source.status.state == state


def test_closing_from_another_thread_ends_the_wait_for_a_busy_camera(camera):
    camera.busy = True
    with ThreadPoolExecutor() as pool, open_source("2", keep_trying=True) as source:
        reading = pool.submit(list, source.frames())
        assert eventually(lambda: source.status.state == State.BUSY)
    assert reading.result() == []


def test_starting_and_stopping_many_times_frees_the_camera(camera):
    for _ in range(50):
        with open_source("2") as source:
            next(source.frames())
        assert camera.handles == 0


def test_an_unexpected_error_reaches_the_reader(camera, monkeypatch):
    monkeypatch.setattr(camera, "grab", lambda: 1 / 0)
    with open_source("2") as source, pytest.raises(ZeroDivisionError):
        next(source.frames())
