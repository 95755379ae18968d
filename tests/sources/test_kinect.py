import subprocess
import sys
import time

import numpy as np
import pytest

from headturn.errors import HeadturnError
from headturn.sources import freenect, kinect, live
from headturn.sources.opening import open_source
from headturn.sources.source import State
from tests.recordings import scene, write_kinect
from tests.sources.checks import eventually, read_all, which

# fakenect cannot be rewound, so each replay is a process of its own.
REPLAY = """
import sys, numpy as np
from headturn.sources.opening import open_source
with open_source("kinect") as source:
    frames = list(source.frames())
np.savez(sys.argv[1], number=[f.number for f in frames], rgb=[f.rgb for f in frames],
         depth_mm=[f.depth.image_mm for f in frames])
"""


def under_fakenect(recording, script, *arguments):
    command = ["fakenect", recording, sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout


def assert_replayed(folder, colours, depths_mm):
    under_fakenect(write_kinect(folder, colours, depths_mm, fps=10), REPLAY, folder / "seen.npz")
    with np.load(folder / "seen.npz") as seen:
        assert seen["number"][-1] == len(colours) - 1
        for number, rgb, depth_mm in zip(seen["number"], seen["rgb"], seen["depth_mm"], strict=True):
            assert np.array_equal(rgb, colours[number])
            np.testing.assert_allclose(depth_mm, depths_mm[number], rtol=0.004)


@pytest.mark.kinect
def test_a_recording_comes_through_the_c_api(orl, folder):
    colours = [scene(photo) for photo in orl[5][:4]]
    depths_mm = [np.where(rgb[..., 0] > 100, 700 + 300 * n, 0) for n, rgb in enumerate(colours)]
    assert_replayed(folder, colours, depths_mm)


@pytest.mark.kinect
@pytest.mark.data
def test_a_recording_of_biwi_frames_comes_through_the_c_api(data, folder):
    frames = read_all(data / "biwi" / "01")
    assert_replayed(folder, [frame.rgb for frame in frames], [frame.depth.image_mm for frame in frames])


@pytest.mark.kinect
def test_a_missing_recording_is_a_message_and_not_an_exit(folder):
    script = "from headturn.sources.kinect import kinect_problem; print(kinect_problem())"
    assert "has no INDEX.txt" in under_fakenect(folder, script)


class StandInLibrary:
    """What fakenect cannot act out: registered depth, refusals and an unplug."""

    def __init__(self, colours):
        self.colours, self.events = colours, 0
        self.devices, self.usb_error, self.silent = 1, 0, False
        self.callbacks, self.calls = {}, []
        self.rgb, self.depth_mm = colours[0].copy(), np.full((480, 640), 900, np.uint16)

    def __getattr__(self, name):
        def call(*arguments):
            self.calls.append(name)
            if name.endswith("_callback"):
                self.callbacks[name.split("_")[2]] = arguments[1]
            return 0

        return call

    def freenect_num_devices(self, _context):
        return self.devices

    def freenect_open_device(self, *_):
        if self.usb_error:
            self.callbacks["log"](None, 1, f"Could not open camera: {self.usb_error}\n".encode())
        return -bool(self.usb_error)

    def freenect_get_depth_mode_count(self):
        return 6

    def freenect_get_depth_mode(self, number):
        return freenect.FrameMode(resolution=1, format=number)

    def freenect_process_events_timeout(self, *_):
        time.sleep(0.01)
        if self.devices and not self.silent:
            self.rgb[:] = self.colours[self.events % len(self.colours)]
            self.events += 1
            self.callbacks["depth"](None, self.depth_mm.ctypes.data, 0)
            self.callbacks["video"](None, self.rgb.ctypes.data, 0)
            self.rgb[:] = 0
        return self.devices - 1


@pytest.fixture
def library(monkeypatch, orl):
    library = StandInLibrary([scene(photo) for photo in orl[5][:2]])
    monkeypatch.setattr(freenect, "load_library", lambda: library)
    monkeypatch.setattr(live, "RETRY_S", 0.01)
    yield library
    assert library.calls.count("freenect_init") == library.calls.count("freenect_shutdown")


def test_registered_depth_is_used_where_offered_and_buffers_are_copied(library):
    assert kinect.kinect_problem() is None
    with open_source("kinect") as source:
        frame = next(source.frames())
    assert np.array_equal(frame.rgb, library.colours[which(frame.rgb, library.colours)])
    assert (frame.depth.image_mm == 900).all()
    assert frame.depth.camera == frame.intrinsics


def test_an_unplugged_kinect_comes_back(library):
    with open_source("kinect") as source:
        next(source.frames())
        library.devices = 0
        assert eventually(lambda: source.status.state == State.UNPLUGGED)
        library.devices = 1
        assert eventually(lambda: source.status.state == State.RUNNING)


def test_a_silent_kinect_is_noticed(library, monkeypatch):
    monkeypatch.setattr(kinect, "STALL_TIMEOUT_S", 0.05)
    library.silent = True
    with open_source("kinect") as source, pytest.raises(HeadturnError, match="stopped sending"):
        next(source.frames())


@pytest.mark.parametrize(
    ("devices", "usb_error", "message"),
    [
        (0, 0, "No Kinect is connected"),
        (1, -3, "udev"),
        (1, "LIBUSB_ERROR_ACCESS", "udev"),
        (1, -6, "is busy"),
    ],
)
def test_each_refusal_has_its_own_message(library, devices, usb_error, message):
    library.devices, library.usb_error = devices, usb_error
    assert message in kinect.kinect_problem()
    with open_source("kinect") as source, pytest.raises(HeadturnError, match=message):
        next(source.frames())


def test_a_missing_library_names_its_package(monkeypatch):
    monkeypatch.setattr("ctypes.util.find_library", lambda _: None)
    assert "apt install libfreenect" in kinect.kinect_problem()
    with pytest.raises(HeadturnError, match="needs libfreenect"):
        open_source("kinect")
