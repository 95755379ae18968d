import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import PIL.Image
import pytest

from headturn.errors import HeadturnError
from headturn.sources.images import load_frame
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files
from tests.recordings import jpeg
from tests.sources.checks import difference

Turn = PIL.Image.Transpose
STORED_AS = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


@pytest.fixture(params=[load_photo, load_frame])
def load(request):
    return request.param


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".tiff"])
def test_every_orientation_is_read_upright(load, faces, folder, suffix):
    for orientation, turn in STORED_AS.items():
        exif = PIL.Image.Exif()
        exif[0x0112] = orientation
        path = folder / f"{orientation}{suffix}"
        PIL.Image.fromarray(faces[0]).transpose(turn).save(path, exif=exif, quality=90, speed=10)
        assert difference(load(path), faces[0]) < 3


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("RGB", "a.bmp"),
        ("RGB", "a.JPG"),
        ("RGBA", "a.png"),
        ("P", "a.png"),
        ("P", "a.gif"),
        ("CMYK", "a.jpg"),
        ("CMYK", "a.tif"),
        ("L", "a.pgm"),
        ("L", "a.jpg"),
        ("LA", "a.png"),
    ],
)
def test_every_mode_gives_plain_rgb(load, orl, folder, mode, name):
    face = load_photo(orl[5][0])
    PIL.Image.fromarray(face).convert(mode, palette=PIL.Image.Palette.ADAPTIVE).save(
        folder / name, quality=95
    )
    rgb = load(folder / name)
    assert difference(rgb, face) < 2
    assert (rgb.dtype, rgb.flags.c_contiguous, rgb.flags.writeable) == (np.uint8, True, True)


@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("a.png", np.uint16(257)),
        ("a.tif", np.uint16(257)),
        ("a.pgm", np.uint16(257)),
        ("a.tif", np.float32(1 / 255)),
    ],
)
def test_deep_greys_are_scaled_and_not_clipped(orl, folder, name, step):
    face = load_photo(orl[5][0])
    PIL.Image.fromarray(face[..., 0] * step).save(folder / name)
    assert np.array_equal(load_photo(folder / name), face)


def test_colour_hidden_under_transparency_stays_hidden(load, faces, folder):
    cut_out = PIL.Image.fromarray(faces[0])
    cut_out.putalpha(0)
    cut_out.save(folder / "a.png")
    assert (load(folder / "a.png") == 255).all()


def test_a_portrait_heic_is_read_upright(faces, folder):
    tags = PIL.Image.Exif()
    tags[274] = 6
    PIL.Image.fromarray(np.rot90(faces[0])).save(folder / "a.HEIC", exif=tags.tobytes(), quality=90)
    assert difference(load_photo(folder / "a.HEIC"), faces[0]) < 4


def test_content_counts_and_not_the_name(load, faces, folder):
    (folder / "a.png").write_bytes(jpeg(faces[0]))
    assert difference(load(folder / "a.png"), load_photo(io.BytesIO(jpeg(faces[0])))) < 0.1


def test_fifty_megapixels_are_read(faces, folder):
    PIL.Image.fromarray(faces[0]).resize((8256, 6192), PIL.Image.Resampling.NEAREST).save(folder / "a.jpg")
    assert difference(load_photo(folder / "a.jpg")[21::43, 21::43], faces[0]) < 2


def test_a_huge_photo_is_refused_before_it_is_decoded(faces, folder):
    buffer = io.BytesIO()
    PIL.Image.fromarray(faces[0]).save(buffer, "PNG")
    for side in (12_000, 60_000):
        header = b"IHDR" + struct.pack(">II", side, side) + buffer.getvalue()[24:29]
        data = (
            buffer.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + buffer.getvalue()[33:]
        )
        (folder / f"{side}.png").write_bytes(data)
    script = """
import pathlib, resource, sys
from headturn.errors import HeadturnError
from headturn.sources.photo import load_photo
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 100_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        load_photo(path)
    except HeadturnError as error:
        print(error)
"""
    result = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    assert (result.stdout.count("more than 120 megapixels"), result.stderr) == (2, "")


def test_each_bad_file_gets_its_own_message(load, faces, folder):
    (folder / "empty.jpg").touch()
    (folder / "cut.jpg").write_bytes(jpeg(faces[0])[:2000])
    for name, message in {"empty.jpg": "empty", "cut.jpg": "cut short", "gone.jpg": "not exist"}.items():
        with pytest.raises(HeadturnError, match=f"{name} .*{message}"):
            load(folder / name)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM"])
@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")
def test_randomly_damaged_photos_load_or_are_refused(load, faces, tmp_path, kind):
    random = np.random.default_rng(1)
    buffer = io.BytesIO()
    PIL.Image.fromarray(faces[0][40:72, 40:72]).save(buffer, kind)
    for _ in range(40):
        data = np.frombuffer(buffer.getvalue(), np.uint8).copy()
        data[random.integers(min(len(data), 300), size=2)] = random.integers(256, size=2)
        data.tofile(tmp_path / "a")
        try:
            rgb = load(tmp_path / "a")
        except HeadturnError:
            continue
        assert (rgb.shape[2], rgb.dtype) == (3, np.uint8)


def test_a_folder_gives_its_photos_in_natural_order(faces, folder):
    photos = ["2.JPG", "10.jpg", "Ada/1.heic", "download"]
    for name in [*photos, "._2.JPG", ".DS_Store", ".cache/1.jpg", "__MACOSX/1.jpg"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(jpeg(faces[0]))
    (folder / "notes.txt").write_text("P1 is not a photo")
    (folder / "Thumbs.db").write_bytes(bytes(100))
    assert photo_files(folder) == [folder / name for name in photos]


def test_a_format_that_is_not_read_is_reported_by_its_name(faces, folder):
    thumbnail = PIL.Image.fromarray(faces[0])
    thumbnail.save(folder / "a.NEF", "TIFF")
    thumbnail.save(folder / "b.tif", tiffinfo={50706: b"\1\4\0\0"})
    (folder / "c.jpg").write_bytes(b"\xff\x0a" + bytes(50))
    (folder / "d.jxl").touch()
    (folder / "e.dng").write_bytes(jpeg(faces[0]))
    *unread, converted = photo_files(folder)
    for path, kind in zip(unread, ("RAW.*NEF", "RAW.*DNG", "JPEG XL", "JPEG XL"), strict=True):
        with pytest.raises(HeadturnError, match=f"{kind}.*export it as a JPEG"):
            load_photo(path)
    assert load_photo(converted).shape == faces[0].shape
