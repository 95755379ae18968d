"""Biwi's run-length depth files: width, height, then runs of (empty count, full count, millimetres)."""

import struct
from pathlib import Path

import numba
import numpy as np

from headturn.core.depth import DepthImage
from headturn.errors import HeadturnError

MAX_SIDE_PX = 2048  # Biwi's are 640x480; a false header can claim no more than 8 MB


def read_depth(path: Path) -> DepthImage | None:
    """(height, width) millimetres, 0 for background; None if the file is missing."""
    try:
        with path.open("rb") as file:
            width, height = struct.unpack("<ii", file.read(8).ljust(8, b"\0"))
            if 0 < width <= MAX_SIDE_PX and 0 < height <= MAX_SIDE_PX:
                # At worst every pixel is a run of its own, five words long.
                size = min(path.stat().st_size, 10 * width * height + 8)
                data = bytearray(file.read(size))
                depth_mm = np.zeros((height, width), np.uint16)
                if _fill_runs(np.frombuffer(data, "<u2", len(data) // 2), depth_mm.ravel()):
                    return depth_mm
    except FileNotFoundError:
        return None
    except OSError as error:
        raise HeadturnError(f"{path} cannot be read ({error.strerror}); check its permissions.") from None
    raise HeadturnError(f"{path} has a false size or false run lengths; restore it from the data set.")


@numba.njit("b1(u2[::1], u2[::1])", nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _fill_runs(words: DepthImage, pixels: DepthImage) -> bool:
    """False unless the runs fill the image exactly. Read unsigned, a negative count is just too long."""
    word = pixel = 0
    while pixel < len(pixels):
        if word + 4 > len(words):
            return False
        pixel += words[word] + 65536 * words[word + 1]
        full = words[word + 2] + 65536 * words[word + 3]
        word += 4
        if pixel + full > len(pixels) or word + full > len(words):
            return False
        run, target = words[word : word + full], pixels[pixel : pixel + full]
        for i in range(full):
            target[i] = run[i]
        pixel += full
        word += full
    return True
