"""A live Kinect v1: colour with depth, through the system's libfreenect."""

import ctypes
import os
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from headturn.core.depth import Depth
from headturn.errors import HeadturnError
from headturn.sources import freenect
from headturn.sources.frame import Frame
from headturn.sources.kinect_geometry import COLOUR_CAMERA, DEPTH_CAMERA, DEPTH_TO_COLOUR_MM, raw_to_mm
from headturn.sources.live import LiveSource, UnavailableError
from headturn.sources.source import State

STALL_TIMEOUT_S = 3.0
_POLL_MICROSECONDS = 100_000
_DEPTH_LIFE_FRAMES = 3  # older depth no longer lies where the face is
_HEIGHT, _WIDTH = 480, 640

_PROBLEMS = {
    State.UNPLUGGED: "No Kinect is connected; plug in its USB cable and its power supply.",
    State.DENIED: "The Kinect may not be used; install libfreenect's udev rules, join the group 'plugdev' "
    "and plug it in again.",
    State.BUSY: "The Kinect is busy; close other programs that use it.",
    State.RECONNECTING: "The Kinect stopped sending frames; check its USB cable and its power supply.",
}


def kinect_problem() -> str | None:
    """Why no Kinect can be used now, as a sentence with the fix; None if one can."""
    try:
        with _opened_device(freenect.load_library()):
            return None
    except HeadturnError as error:
        return str(error)


class Kinect(LiveSource):
    """Runs the timed event loop, because libfreenect's synchronous calls can hang on an unplug."""

    def __init__(self, keep_trying: bool = False) -> None:
        super().__init__("Kinect", keep_trying)
        self._library = freenect.load_library()

    def _capture(self) -> Generator[Frame]:
        library = self._library
        depth_mode = _best_depth_mode(library)
        inbox = _Inbox(registered=depth_mode.format == freenect.DEPTH_REGISTERED)
        with _opened_device(library) as (context, device), ExitStack() as streams:
            library.freenect_set_video_callback(device, inbox.colour_callback)
            library.freenect_set_depth_callback(device, inbox.depth_callback)
            video_mode = library.freenect_find_video_mode(freenect.RESOLUTION_640X480, freenect.VIDEO_RGB)
            _check(library.freenect_set_video_mode(device, video_mode))
            _check(library.freenect_set_depth_mode(device, depth_mode))
            _check(library.freenect_start_depth(device))
            streams.callback(library.freenect_stop_depth, device)
            _check(library.freenect_start_video(device))
            streams.callback(library.freenect_stop_video, device)
            last_frame_s = time.perf_counter()
            while not self.closed.is_set():
                timeout = freenect.Timeval(0, _POLL_MICROSECONDS)
                result = library.freenect_process_events_timeout(context, ctypes.pointer(timeout))
                if result < 0 and _recording():
                    return  # its end, which the library reports as it would an unplug
                _check(result)
                if frame := inbox.take():
                    last_frame_s = frame.arrived_s
                    yield frame
                elif time.perf_counter() - last_frame_s > STALL_TIMEOUT_S:
                    raise _unavailable(State.RECONNECTING)


class _Inbox:
    """Copies what the callbacks are shown, since the library reuses its buffers, and pairs the two up."""

    def __init__(self, registered: bool) -> None:
        self.colour_callback = freenect.FrameCallback(self._on_colour)
        self.depth_callback = freenect.FrameCallback(self._on_depth)
        self._registered = registered
        self._frame: Frame | None = None
        self._depth: Depth | None = None
        self._depth_age_frames = 0

    def take(self) -> Frame | None:
        frame, self._frame = self._frame, None
        return frame

    def _on_colour(self, _device: int, pixels: int, _timestamp: int) -> None:
        rgb = np.empty((_HEIGHT, _WIDTH, 3), np.uint8)
        ctypes.memmove(rgb.ctypes.data, pixels, rgb.nbytes)
        self._depth_age_frames += 1
        depth = self._depth if self._depth_age_frames <= _DEPTH_LIFE_FRAMES else None
        self._frame = Frame(0, 0.0, rgb, depth, COLOUR_CAMERA)

    def _on_depth(self, _device: int, pixels: int, _timestamp: int) -> None:
        image = np.empty((_HEIGHT, _WIDTH), np.uint16)
        ctypes.memmove(image.ctypes.data, pixels, image.nbytes)
        self._depth_age_frames = 0
        if self._registered:
            self._depth = Depth(image, COLOUR_CAMERA, COLOUR_CAMERA)
        else:
            self._depth = Depth(raw_to_mm(image), DEPTH_CAMERA, COLOUR_CAMERA, np.eye(3), DEPTH_TO_COLOUR_MM)


@contextmanager
def _opened_device(library: ctypes.CDLL) -> Iterator[tuple[ctypes.c_void_p, ctypes.c_void_p]]:
    recording = _recording()
    if recording and not (recording / "INDEX.txt").is_file():  # fakenect would end the whole process
        raise HeadturnError(f"{recording} has no INDEX.txt; give fakenect a folder from fakenect-record.")
    context, device = ctypes.c_void_p(), ctypes.c_void_p()
    log: deque[bytes] = deque(maxlen=16)
    log_callback = freenect.LogCallback(lambda _context, _level, text: log.append(text))
    _check(library.freenect_init(ctypes.pointer(context), None), State.UNPLUGGED)  # a machine without USB
    try:
        library.freenect_set_log_callback(context, log_callback)
        library.freenect_select_subdevices(context, freenect.DEVICE_CAMERA)
        if library.freenect_num_devices(context) < 1:
            raise _unavailable(State.UNPLUGGED)
        result = library.freenect_open_device(context, ctypes.pointer(device), 0)
        # It may return -1 whatever went wrong, and only log libusb's error.
        denied = any(line.rstrip().endswith(freenect.USB_ACCESS_DENIED) for line in log)
        _check(result, State.DENIED if denied else State.BUSY)
        try:
            yield context, device
        finally:
            library.freenect_close_device(device)
    finally:
        library.freenect_shutdown(context)


def _best_depth_mode(library: ctypes.CDLL) -> freenect.FrameMode:
    """Chosen from the list, because asking Debian's fakenect for registered depth aborts the process."""
    modes = map(library.freenect_get_depth_mode, range(library.freenect_get_depth_mode_count()))
    by_format: dict[int, freenect.FrameMode] = {
        mode.format: mode for mode in modes if mode.resolution == freenect.RESOLUTION_640X480
    }
    return by_format.get(freenect.DEPTH_REGISTERED) or by_format[freenect.DEPTH_11BIT]


def _recording() -> Path | None:
    """The folder that fakenect is replaying, if this process runs under it."""
    folder = os.environ.get("FAKENECT_PATH")
    return Path(folder) if folder else None


def _check(result: int, failure: State = State.RECONNECTING) -> None:
    if result < 0:
        raise _unavailable(failure)


def _unavailable(state: State) -> UnavailableError:
    return UnavailableError(state, _PROBLEMS[state])
