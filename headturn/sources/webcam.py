"""Webcams, through OpenCV."""

import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cv2_enumerate_cameras import enumerate_cameras

from headturn.sources.frame import Frame
from headturn.sources.live import LiveSource, UnavailableError
from headturn.sources.source import State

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

    def _capture(self) -> Generator[Frame, None, None]:
        capture = cv2.VideoCapture(self._number, _BACKEND)
        try:
            if self._resolution_wh:
                # Uncompressed, USB 2 carries large frames at only a few a second.
                capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
                capture.set(cv2.CAP_PROP_FRAME_WIDTH, self._resolution_wh[0])
                capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self._resolution_wh[1])
            while capture.grab() and not self.closed.is_set():
                if frame := _retrieve(capture):
                    yield frame
                else:
                    self._skip(f"{self.label} sent damaged data.")
        finally:
            capture.release()
        raise self._diagnosis()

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


def _retrieve(capture: cv2.VideoCapture) -> Frame | None:
    try:
        decoded, bgr = capture.retrieve()
    except cv2.error:  # an empty MJPEG frame
        return None
    return Frame(0, 0.0, np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8)) if decoded else None
