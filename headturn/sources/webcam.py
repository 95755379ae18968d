"""Webcams, through OpenCV."""

import os
import sys
import time
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from headturn.sources.frame import Frame
from headturn.sources.live import LiveSource, UnavailableError
from headturn.sources.mac_permission import camera_is_allowed
from headturn.sources.source import State

WARM_UP_S = 10.0
STALL_TIMEOUT_S = 3.0

# One backend for listing and opening, because each numbers the cameras its own way.
_BACKEND = {"linux": cv2.CAP_V4L2, "win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(
    sys.platform, cv2.CAP_ANY
)
_DEVICE_FOLDER = Path("/dev") if sys.platform == "linux" else None

# OpenCV would wait 10 s for a silent camera, and print a warning at every try to open a busy one.
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3")
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)


class Camera(NamedTuple):
    number: int  # as text, this is its SOURCE
    name: str


def list_cameras() -> list[Camera]:
    """The cameras plugged in now. None of them is switched on."""
    return sorted(
        Camera(found.index, found.name or f"Camera {found.index}") for found in enumerate_cameras(_BACKEND)
    )


class Webcam(LiveSource):
    is_webcam = True

    def __init__(
        self, number: int, resolution_wh: tuple[int, int] | None = None, keep_trying: bool = False
    ) -> None:
        super().__init__(f"Camera {number}", keep_trying)
        self._number = number
        self._resolution_wh = resolution_wh

    def _capture(self) -> Generator[Frame]:
        if _BACKEND == cv2.CAP_AVFOUNDATION and not camera_is_allowed(self.closed):
            raise UnavailableError(
                State.DENIED,
                f"{self.label} may not be used; allow it in System Settings, under Privacy & Security.",
            )
        capture = cv2.VideoCapture(self._number, _BACKEND)
        try:
            if self._resolution_wh:
                _ask_for(capture, *self._resolution_wh)
            yield from self._frames_until_silent(capture)
        finally:
            capture.release()
        raise self._diagnosis()

    def _frames_until_silent(self, capture: cv2.VideoCapture) -> Generator[Frame]:
        deadline_s = time.monotonic() + WARM_UP_S
        while capture.isOpened() and time.monotonic() < deadline_s and not self.closed.is_set():
            if not capture.grab():
                if _BACKEND != cv2.CAP_AVFOUNDATION:  # which gives up after 1 s, even on a warming camera
                    return
            elif frame := _retrieve(capture):
                yield frame
                deadline_s = time.monotonic() + STALL_TIMEOUT_S
            elif _BACKEND != cv2.CAP_DSHOW:  # which waits here, not in `grab`, so this was only silence
                self._skip(f"{self.label} sent damaged data.")

    def _diagnosis(self) -> UnavailableError:
        """OpenCV does not say why a camera failed, so ask the system."""
        device = _DEVICE_FOLDER / f"video{self._number}" if _DEVICE_FOLDER else None
        if device and device.exists() and not os.access(device, os.R_OK | os.W_OK):
            state, problem = (
                State.DENIED,
                "may not be used; add yourself to the group 'video' and log in again",
            )
        elif self._number not in (camera.number for camera in list_cameras()):
            state, problem = State.UNPLUGGED, "is not connected; plug it in, or choose another source"
        else:
            state, problem = State.BUSY, "is busy; close other programs that use it"
            if not device:
                problem += ", and allow camera access in the system's privacy settings"
        return UnavailableError(state, f"{self.label} {problem}.")


def _ask_for(capture: cv2.VideoCapture, width: int, height: int) -> None:
    # Uncompressed, USB 2 carries large frames at only a few a second. The format comes first since it
    # decides which sizes there are, and last since DirectShow forgets it when the size is set.
    compressed = cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")
    size = (cv2.CAP_PROP_FRAME_WIDTH, width), (cv2.CAP_PROP_FRAME_HEIGHT, height)
    for setting, value in (compressed, *size, compressed):
        capture.set(setting, value)


def _retrieve(capture: cv2.VideoCapture) -> Frame | None:
    try:
        decoded, bgr = capture.retrieve()
    except cv2.error:  # an empty MJPEG frame
        return None
    return Frame(0, 0.0, np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)) if decoded else None
