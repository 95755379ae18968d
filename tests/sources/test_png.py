import io
import struct
import zlib

import numpy as np
import PIL.Image

from headturn.sources.png import decode_plain_png


def png(width, height, filtered_rows):
    compressed = zlib.compress(filtered_rows.tobytes())
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    chunks = (header, b"IDAT" + compressed[:9], b"IDAT" + compressed[9:], b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def test_every_mix_of_filters_decodes_as_in_pillow():
    random = np.random.default_rng(0)
    for _ in range(200):
        width, height = random.integers(1, 40, 2)
        # Small errors make the ties that Paeth's rule must break in a set order.
        rows = random.integers(random.choice([3, 256]), size=(height, 1 + 3 * width), dtype=np.uint8)
        rows[:, 0] = random.integers(5, size=height)
        data = png(width, height, rows)
        assert np.array_equal(decode_plain_png(data), PIL.Image.open(io.BytesIO(data)))


def test_false_sizes_and_unknown_filters_are_declined():
    rows = np.zeros((4, 13), np.uint8)
    for data in (
        png(4, 5, rows),
        png(4, 3, rows),
        png(0, 4, rows),
        png(2**31, 2**31, rows),
        png(4, 4, rows + 5),
    ):
        assert decode_plain_png(data) is None


def test_damage_never_gives_wrong_pixels(faces):
    face = faces[0][50:70, 50:70]
    data = png(20, 20, np.pad(face.reshape(20, -1), ((0, 0), (1, 0))))
    for position in range(len(data)):
        assert decode_plain_png(data[:position]) is None or position >= len(data) - 4
        rgb = decode_plain_png(data[:position] + bytes([data[position] ^ 16]) + data[position + 1 :])
        assert rgb is None or np.array_equal(rgb, face)
