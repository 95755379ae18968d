"""Telling a camera that repeats one picture from one that looks at a still scene."""

import zlib
from collections import deque

import cv2
import numpy as np

from headturn.core.arrays import Image

FROZEN_S = 6.0  # an encoder takes a few key frames to settle on a frozen input, and 15 s are promised
_THUMBNAIL_WH = 32, 24
_SAMPLED_ROWS = 240
_MOVEMENT_LEVELS = 8  # in the mean of a thumbnail's cell; an encoder's own flicker stays below


class FreezeDetector:
    """A sensor's noise makes every picture differ, but an encoder repeats a still scene between key frames.

    So a camera is frozen only when its key frames are identical, and nothing moves between them.
    """

    def __init__(self) -> None:
        self._thumbnail: cv2.typing.MatLike | None = None
        self._key_checksum: int | None = None
        self._changed_s: float | None = None
        self._intervals_s: deque[float] = deque(
            maxlen=2
        )  # some cameras renew their picture only now and then
        self._has_repeated = False

    def is_frozen(self, pixels: Image, time_s: float, *, is_key: bool) -> bool:
        """Take the next picture, in colour or as its luma."""
        step = max(len(pixels) // _SAMPLED_ROWS, 1)
        sample = np.ascontiguousarray(pixels[::step, ::step])
        thumbnail = cv2.resize(sample, _THUMBNAIL_WH, interpolation=cv2.INTER_AREA)
        checksum = zlib.crc32(sample.data) if is_key else self._key_checksum
        is_blank = not np.ptp(thumbnail, axis=(0, 1)).any()  # darkness clips the noise away
        if (
            self._changed_s is None
            or is_blank
            or checksum != self._key_checksum
            or self._has_moved(thumbnail)
        ):
            if self._changed_s is not None:
                self._intervals_s.append(time_s - self._changed_s)
            self._thumbnail, self._key_checksum, self._changed_s = thumbnail, checksum, time_s
            self._has_repeated = False
        elif is_key:
            self._has_repeated = True
        patience_s = max(FROZEN_S, 2 * min(self._intervals_s, default=0))
        return self._has_repeated and time_s - self._changed_s >= patience_s

    def _has_moved(self, thumbnail: cv2.typing.MatLike) -> bool:
        return (
            self._thumbnail is None or cv2.norm(thumbnail, self._thumbnail, cv2.NORM_INF) > _MOVEMENT_LEVELS
        )
