"""Biwi's run-length depth files: width, height, then runs of (empty count, full count, millimetres)."""

import struct
from pathlib import Path

import numpy as np

from headturn.core.depth import DepthImage
from headturn.errors import HeadturnError

MAX_SIDE_PX = 2048  # Biwi's are 640x480; a false header can claim no more than 8 MB
_COUNTS = struct.Struct("<II")


def read_depth(path: Path) -> DepthImage | None:
    """(height, width) millimetres, 0 for background; None if the file is missing."""
    try:
        with path.open("rb") as file:
            width, height = struct.unpack("<ii", file.read(8).ljust(8, b"\0"))
            if 0 < width <= MAX_SIDE_PX and 0 < height <= MAX_SIDE_PX:
                # At worst every pixel is a run of its own, five words long.
                size = min(path.stat().st_size, 10 * width * height + 8)
                depth_mm = np.zeros((height, width), "<u2")
                if _fill_runs(memoryview(file.read(size)), depth_mm.data.cast("B")):
                    return depth_mm
    except FileNotFoundError:
        return None
    except OSError as error:
        raise HeadturnError(f"{path} cannot be read ({error.strerror}); check its permissions.") from None
    raise HeadturnError(f"{path} has a false size or false run lengths; restore it from the data set.")


def _fill_runs(runs: memoryview, image: memoryview) -> bool:
    """False unless the runs fill the image exactly. Read unsigned, a negative count is just too long."""
    read = filled = 0
    try:
        while filled < len(image):
            empty, full = _COUNTS.unpack_from(runs, read)
            start, first = read + _COUNTS.size, filled + 2 * empty
            read, filled = start + 2 * full, first + 2 * full
            image[first:filled] = runs[start:read]
    except struct.error, ValueError:
        return False
    return filled == len(image)
