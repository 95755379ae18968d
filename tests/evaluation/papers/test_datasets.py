import shutil

import numpy as np
import pytest
from scipy.io import savemat

from headturn.errors import HeadturnError
from headturn.evaluation.papers.datasets import list_photos, load_faces


@pytest.mark.parametrize(
    ("dataset", "name", "first_person"),
    [
        ("orl", "s{0}/{1}.pgm", "s1"),
        ("orl", "att_faces/s{0}/{1}.pgm", "s1"),
        ("georgia_tech", "s{0:02}_{1:02}.jpg", "s01"),
        ("georgia_tech", "gt_db/s{0:02}/{1:02}.jpg", "s01"),
        ("yale_b", "yaleB{0:02}/yaleB{0:02}_P00A+{1:03}E-10.pgm", "yaleB01"),
        ("ar", "M-{0:03}-{1:02}.bmp", "M-001"),
        ("fei", "originalimages_part{0}/{0}-{1:02}.jpg", "1"),
        ("feret", "{0:05}/{0:05}_9308{1:02}_fa.ppm", "00001"),
        ("folders", "Person {0}/day {1}/photo.png", "Person 1"),
    ],
)
def test_each_layout_is_grouped_by_person_in_natural_order(lay_out, dataset, name, first_person):
    folder = lay_out(name.format)
    shutil.copy(folder / name.format(1, 1), folder / "overview.png")
    people = list_photos(dataset, folder)
    assert next(iter(people)) == first_person
    assert list(people.values()) == [[folder / name.format(p, n) for n in range(1, 11)] for p in (1, 2, 3)]


def test_ar_keeps_men_and_women_of_the_same_number_apart(lay_out):
    folder = lay_out(lambda person, photo: f"{'MW'[person % 2]}-{person // 2:03}-{photo:02}.bmp", photos=2)
    assert list(list_photos("ar", folder)) == ["M-001", "W-000", "W-001"]


def test_yale_b_skips_ambient_and_spoilt_images(lay_out):
    folder = lay_out("yaleB{0:02}/yaleB{0:02}_P00A+{1:03}E+00.pgm".format, photos=1)
    [photo] = (folder / "yaleB01").iterdir()
    for name in ("yaleB01_P00_Ambient.pgm", "yaleB01_P00A+095E+00.pgm.bad"):
        shutil.copy(photo, photo.with_name(name))
    assert list_photos("yale_b", folder)["yaleB01"] == [photo]


@pytest.mark.parametrize("white", [1, 255])
def test_pie_images_come_out_upright_at_either_scale(lay_out, white):
    folder = lay_out("s{}/{}.pgm".format, photos=4)
    faces = load_faces("orl", folder, (64, 64))
    by_columns = np.stack([image.ravel(order="F") for image in faces.images]) / 255 * white
    savemat(folder / "Pose09_64x64.mat", {"fea": by_columns, "gnd": faces.owners[:, None] + 1})
    pie = load_faces("pie", folder, (64, 64))
    np.testing.assert_array_equal(pie.images, faces.images)
    assert list(pie.owners) == [0] * 4 + [1] * 4 + [2] * 4
    assert list(pie.positions) == [0, 1, 2, 3] * 3


@pytest.mark.parametrize(
    "contents",
    [
        b"",
        b"not a MATLAB file" * 20,
        {"fea": np.ones((2, 16))},
        {"fea": np.ones((2, 15)), "gnd": [1, 2]},
        {"fea": np.ones((2, 16)), "gnd": [1, 2, 3]},
        {"fea": np.full((2, 16), np.nan), "gnd": [1, 2]},
    ],
    ids=["empty", "text", "no labels", "not square", "too many labels", "not numbers"],
)
def test_an_unusable_pie_file_is_explained(tmp_path, contents):
    file = tmp_path / "Pose05_64x64.mat"
    if isinstance(contents, bytes):
        file.write_bytes(contents)
    else:
        savemat(file, contents)
    with pytest.raises(HeadturnError, match="is not a PIE file"):
        load_faces("pie", file, (8, 8))


@pytest.mark.parametrize(
    ("dataset", "hint"), [("ar", "M-001-01.bmp"), ("orl", "s1/1.pgm"), ("pie", "Pose09_64x64.mat")]
)
def test_the_wrong_folder_is_answered_with_the_expected_layout(lay_out, dataset, hint):
    with pytest.raises(HeadturnError, match=hint):
        load_faces(dataset, lay_out("holiday {} {}.jpg".format, photos=1), (8, 8))
