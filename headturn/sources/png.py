"""Plain 8-bit RGB PNGs, such as Biwi's, in half of OpenCV's time and without holding the GIL."""

import struct

import deflate
import numba
import numpy as np

from headturn.core.arrays import Image
from headturn.sources.photo import MAX_MEGAPIXELS

_SIGNATURE_AND_HEADER = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR"
_PLAIN_RGB = bytes([8, 2, 0, 0, 0])  # bit depth, colour type, compression, filter method, no interlacing
_HARMLESS_CHUNKS = {b"IHDR", b"pHYs", b"sRGB", b"gAMA", b"cHRM", b"iCCP", b"sBIT", b"bKGD", b"tIME"}
_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)


def decode_plain_png(data: bytes) -> Image | None:
    """(height, width, 3) RGB; None for a damaged PNG, a PNG of another kind, or anything else."""
    if not data.startswith(_SIGNATURE_AND_HEADER) or data[24:29] != _PLAIN_RGB:
        return None
    width, height = struct.unpack_from(">II", data, 16)
    compressed = _compressed_rows(data)
    if not compressed or not 0 < width * height <= MAX_MEGAPIXELS * 1e6:
        return None
    size = height * (1 + 3 * width)
    try:
        rows = np.frombuffer(deflate.zlib_decompress(compressed, size), np.uint8)
    except deflate.DeflateError:
        return None
    if len(rows) != size:
        return None
    rgb = np.empty((height, width, 3), np.uint8)
    return rgb if _unfilter(rows.reshape(height, -1), rgb.reshape(height, -1)) else None


def _compressed_rows(data: bytes) -> bytes | None:
    pieces: list[memoryview] = []
    offset = 8
    while offset + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, offset)
        if kind == b"IEND":
            return b"".join(pieces)
        if kind == b"IDAT":
            pieces.append(memoryview(data)[offset + 8 : offset + 8 + length])
        elif kind not in _HARMLESS_CHUNKS:  # it may bring an orientation or transparency
            return None
        offset += length + 12
    return None


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def _predict(kind: int, left: int, above: int, corner: int) -> int:
    left, above, corner = numba.int64(left), numba.int64(above), numba.int64(corner)
    if kind == _SUB:
        return left
    if kind == _AVERAGE:
        return (left + above) >> 1
    # Paeth: the neighbour nearest to left + above - corner. Masks choose it; branches would be mispredicted.
    low, high, pivot = min(left, above), max(left, above), 3 * corner - left - above
    low_or_corner = low ^ ((low ^ corner) & ((pivot - high) >> 63))
    return high ^ ((high ^ low_or_corner) & ((low - pivot) >> 63))


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def _restore_row(kind: int, errors: Image, above: Image, row: Image) -> None:
    # Each pixel waits for its left neighbour, so the three channels go side by side, in registers.
    r = g = b = corner_r = corner_g = corner_b = 0
    for x in range(len(row) // 3):
        i = 3 * x
        above_r, above_g, above_b = above[i], above[i + 1], above[i + 2]
        r = (errors[i] + _predict(kind, r, above_r, corner_r)) & 255
        g = (errors[i + 1] + _predict(kind, g, above_g, corner_g)) & 255
        b = (errors[i + 2] + _predict(kind, b, above_b, corner_b)) & 255
        row[i], row[i + 1], row[i + 2] = r, g, b
        corner_r, corner_g, corner_b = above_r, above_g, above_b


# The signature makes it compile on import, so that no replay pays for that.
@numba.njit("b1(u1[:, ::1], u1[:, ::1])", nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _unfilter(filtered: Image, rows: Image) -> bool:
    """Undo the prediction that each row names in its first byte; False if it names none."""
    above = np.zeros(rows.shape[1], np.uint8)
    for y in range(len(rows)):
        kind, errors, row = filtered[y, 0], filtered[y, 1:], rows[y]
        # Passing each kind as a constant gives it a loop of its own.
        if kind == _PAETH:
            _restore_row(_PAETH, errors, above, row)
        elif kind == _AVERAGE:
            _restore_row(_AVERAGE, errors, above, row)
        elif kind == _SUB:
            _restore_row(_SUB, errors, above, row)
        elif kind in (_NONE, _UP):
            for i in range(len(row)):
                row[i] = errors[i] + (above[i] if kind == _UP else 0)
        else:
            return False
        above = row
    return True
