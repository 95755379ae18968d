import io

import numpy as np
import PIL.Image
import pytest

from headturn.errors import HeadturnError
from headturn.sources import images
from headturn.sources.images import load_frame
from headturn.sources.photo import load_photo


def png(image, **options):
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


@pytest.fixture
def face(faces):
    return PIL.Image.fromarray(faces[0][50:70, 50:73])


def test_plain_frames_are_decoded_exactly_without_the_slower_reader(faces, tmp_path, monkeypatch):
    monkeypatch.delattr(images, "load_photo")
    for rgb in faces[0], faces[1], faces[1][:33, :17]:
        (tmp_path / "a.png").write_bytes(png(PIL.Image.fromarray(rgb)))
        assert np.array_equal(load_frame(tmp_path / "a.png"), rgb)


def test_other_kinds_come_out_as_photos_do(face, tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    clear = png(face, transparency=face.getpixel((0, 0)))
    for data in png(face, exif=exif), clear, *(png(face.convert(mode)) for mode in ("L", "P", "RGBA")):
        (tmp_path / "a.png").write_bytes(data)
        assert np.array_equal(load_frame(tmp_path / "a.png"), load_photo(tmp_path / "a.png"))


def test_damage_never_gives_pixels_that_a_photo_would_not(face, tmp_path):
    def outcome(load):
        try:
            return load(tmp_path / "a.png").tobytes()
        except HeadturnError:
            return None

    data = png(face)
    for position in range(0, len(data), 3):
        for damaged in data[:position], data[:position] + bytes([data[position] ^ 16]) + data[position + 1 :]:
            (tmp_path / "a.png").write_bytes(damaged)
            assert outcome(load_frame) in (face.tobytes(), outcome(load_photo))
