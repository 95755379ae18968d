import queue
import sys
import threading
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

    def isOpened(self):
        return self.plugged_in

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
    monkeypatch.setattr(webcam, "_BACKEND", cv2.CAP_V4L2)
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


class MacPermission:
    """AVCaptureDevice's permission: 0 not asked yet, 2 denied, 3 granted."""

    def __init__(self):
        self.status, self.asked = 0, threading.Event()

    def authorizationStatusForMediaType_(self, _kind):
        return self.status

    def requestAccessForMediaType_completionHandler_(self, _kind, _handler):
        self.asked.set()


@pytest.fixture
def mac(camera, monkeypatch):
    """As in cap_avfoundation_mac.mm, a camera that is opened without permission stays shut."""
    permission = MacPermission()
    framework = SimpleNamespace(AVCaptureDevice=permission, AVMediaTypeVideo="vide")
    monkeypatch.setitem(sys.modules, "AVFoundation", framework)
    monkeypatch.setattr(webcam, "_BACKEND", cv2.CAP_AVFOUNDATION)

    def open_if_allowed(*arguments):
        camera.busy = permission.status != 3
        return camera.open(*arguments)

    monkeypatch.setattr(cv2, "VideoCapture", open_if_allowed)
    return permission


@pytest.mark.parametrize("answer", [3, 2, 0])
def test_a_macs_first_use_waits_for_the_users_answer_or_for_closing(mac, answer):
    with ThreadPoolExecutor() as pool, open_source("2") as source:
        first = pool.submit(next, source.frames(), None)
        assert mac.asked.wait(10)
        mac.status = answer
        if answer == 3:
            assert first.result(10).number >= 0
        elif answer == 2:
            assert "Privacy & Security" in str(first.exception(10))
    assert answer or first.result() is None


def test_a_macs_camera_is_given_time_to_warm_up(mac, camera, monkeypatch):
    mac.status = 3
    timeouts, grab = iter([False] * 3), camera.grab
    monkeypatch.setattr(camera, "grab", lambda: next(timeouts, True) and grab())
    with open_source("2") as source:
        next(source.frames())
        assert source.status.state == State.RUNNING


def test_directshow_ends_up_compressed_at_the_size_asked_for(camera, monkeypatch):
    def set_as_directshow(setting, value):  # cap_dshow.cpp: a new size restarts it with no FOURCC
        camera.settings[setting] = value
        if setting == cv2.CAP_PROP_FRAME_HEIGHT:
            camera.settings.pop(cv2.CAP_PROP_FOURCC, None)

    monkeypatch.setattr(webcam, "_BACKEND", cv2.CAP_DSHOW)
    monkeypatch.setattr(camera, "set", set_as_directshow)
    with open_source("2", resolution_wh=(1280, 720)) as source:
        next(source.frames())
    assert camera.settings[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")


def test_directshows_silence_is_a_lost_camera_and_not_damage(camera, faces, monkeypatch):
    monkeypatch.setattr(webcam, "_BACKEND", cv2.CAP_DSHOW)
    monkeypatch.setattr(webcam, "STALL_TIMEOUT_S", 0.05, raising=False)
    with open_source("2") as source:
        next(source.frames())
        camera.idle = None  # `grab` still succeeds, and `retrieve` times out
        assert eventually(lambda: source.status.state == State.BUSY)
        camera.idle = faces[0]
        assert eventually(lambda: source.status.state == State.RUNNING)
    assert source.skipped == 0
