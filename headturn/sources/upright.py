"""FFmpeg's decoded pictures as a player would show them."""

import struct

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from headturn.core.arrays import Image


class UprightRgb:
    """Converts the pictures of one stream to RGB, with square pixels and the right way up."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._pixel_aspect = stream.sample_aspect_ratio or 1
        # Reusing one halves the cost. It follows each picture's colour matrix and range, as OpenCV does not.
        self._reformatter = VideoReformatter()
        self._turn: tuple[bool, bool, bool] | None = None

    def __call__(self, picture: av.VideoFrame) -> Image:
        width = round(picture.width * self._pixel_aspect)
        converted = self._reformatter.reformat(picture, width=width, format="rgb24", threads=1)
        rgb: cv2.typing.MatLike = converted.to_ndarray()
        self._turn = self._turn or _display_turn(picture)
        transpose, flip_x, flip_y = self._turn
        if transpose:
            rgb = cv2.transpose(rgb)
        if flip_x or flip_y:
            rgb = cv2.flip(rgb, -1 if flip_x and flip_y else int(flip_x))
        return np.ascontiguousarray(rgb, np.uint8)


def _display_turn(picture: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether to transpose, then flip x, then flip y. `picture.rotation` takes a mirror for a half turn."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, False, False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))  # (x, y) is shown at (a x + c y, b x + d y)
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)
