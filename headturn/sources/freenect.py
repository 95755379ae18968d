"""The part of libfreenect's C API that Headturn uses, as libfreenect.h declares it."""

import ctypes
import ctypes.util
from ctypes import POINTER, c_char_p, c_int, c_int8, c_int16, c_int32, c_long, c_uint32, c_void_p

from headturn.errors import HeadturnError

DEVICE_CAMERA = 2
RESOLUTION_640X480 = 1
VIDEO_RGB = 0
DEPTH_11BIT = 0
DEPTH_REGISTERED = 4
USB_ACCESS_DENIED = (b": -3", b": LIBUSB_ERROR_ACCESS")  # how the log's line ends in 0.5, and from 0.6

FrameCallback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_uint32)  # device, pixels, timestamp
LogCallback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p)  # context, level, text


class FrameMode(ctypes.Structure):
    _fields_ = (
        ("reserved", c_uint32),
        ("resolution", c_int32),
        ("format", c_int32),
        ("bytes", c_int32),
        ("width", c_int16),
        ("height", c_int16),
        ("data_bits_per_pixel", c_int8),
        ("padding_bits_per_pixel", c_int8),
        ("framerate", c_int8),
        ("is_valid", c_int8),
    )


class Timeval(ctypes.Structure):
    _fields_ = (("seconds", c_long), ("microseconds", c_long))


_SIGNATURES: dict[str, tuple[type | None, list[type]]] = {
    "init": (c_int, [POINTER(c_void_p), c_void_p]),
    "shutdown": (c_int, [c_void_p]),
    "set_log_callback": (None, [c_void_p, LogCallback]),
    "select_subdevices": (None, [c_void_p, c_int]),
    "num_devices": (c_int, [c_void_p]),
    "open_device": (c_int, [c_void_p, POINTER(c_void_p), c_int]),
    "close_device": (c_int, [c_void_p]),
    "find_video_mode": (FrameMode, [c_int, c_int]),
    "get_depth_mode_count": (c_int, []),
    "get_depth_mode": (FrameMode, [c_int]),
    "set_video_mode": (c_int, [c_void_p, FrameMode]),
    "set_depth_mode": (c_int, [c_void_p, FrameMode]),
    "set_video_callback": (None, [c_void_p, FrameCallback]),
    "set_depth_callback": (None, [c_void_p, FrameCallback]),
    "start_video": (c_int, [c_void_p]),
    "start_depth": (c_int, [c_void_p]),
    "stop_video": (c_int, [c_void_p]),
    "stop_depth": (c_int, [c_void_p]),
    "process_events_timeout": (c_int, [c_void_p, POINTER(Timeval)]),
}


def load_library() -> ctypes.CDLL:
    # On Linux this is a soname, not a path, which lets `fakenect` put its own library in place.
    name = ctypes.util.find_library("freenect")
    if name is None:
        raise HeadturnError(
            "A Kinect needs libfreenect; install it (Debian and Ubuntu: sudo apt install libfreenect-bin)."
        )
    library = ctypes.CDLL(name)
    for short_name, (result, arguments) in _SIGNATURES.items():
        function = getattr(library, f"freenect_{short_name}")
        function.restype, function.argtypes = result, arguments
    return library
