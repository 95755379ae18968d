"""FFmpeg's decoded pictures as a player would show them."""

import struct

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from headturn.core.arrays import Image

# Colour matrices, by their numbers in ITU-T H.273.
_BT709, _YCGCO, _BT2020 = 1, 8, 9
_CONVERTIBLE = {0, 1, 2, 4, 5, 6, 7, 9}
_YCGCO_TO_RGB = np.array([[1, -1, 1, 0], [1, 1, 0, -128], [1, -1, -1, 256]], np.float32)


class UprightRgb:
    """Converts the pictures of one stream to RGB, with square pixels and the right way up."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._pixel_aspect = stream.sample_aspect_ratio or 1
        # Reusing one halves the cost. It follows each picture's colour matrix and range, as OpenCV does not.
        self._reformatter = VideoReformatter()
        self._turn: tuple[bool, bool, bool] | None = None

    def __call__(self, picture: av.VideoFrame) -> Image:
        width = round(picture.width * self._pixel_aspect)
        rgb = self._rgb(picture, width)
        self._turn = self._turn or _display_turn(picture)
        transpose, flip_x, flip_y = self._turn
        if transpose:
            rgb = cv2.transpose(rgb)
        if flip_x or flip_y:
            rgb = cv2.flip(rgb, -1 if flip_x and flip_y else int(flip_x))
        return np.ascontiguousarray(rgb, np.uint8)

    def _rgb(self, picture: av.VideoFrame, width: int) -> cv2.typing.MatLike:
        matrix = picture.colorspace
        if matrix not in _CONVERTIBLE:
            picture.colorspace = _BT2020 if matrix > _BT2020 else _BT709  # the nearest that FFmpeg has
        if matrix != _YCGCO:
            return self._reformatter.reformat(picture, width=width, format="rgb24", threads=1).to_ndarray()
        planes = self._reformatter.reformat(
            picture, width=width, format="yuv444p", dst_color_range=ColorRange.JPEG, threads=1
        )
        return cv2.transform(np.dstack(list(planes.to_ndarray())), _YCGCO_TO_RGB)


def _display_turn(picture: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether to transpose, then flip x, then flip y. `picture.rotation` takes a mirror for a half turn."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, False, False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))  # (x, y) is shown at (a x + c y, b x + d y)
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)
