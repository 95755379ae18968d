import os
import shutil

import pytest

from headturn import HeadturnError, Recogniser
from headturn.pipeline.enrolment.folders import named_photos


@pytest.fixture
def empty(tmp_path):
    with Recogniser(tmp_path / "empty") as recogniser:
        yield recogniser


@pytest.fixture
def arrange(orl, tmp_path):
    """Takes {file: (ORL's person, their photo, ...)}, and gives the folder."""

    def arranged(files):
        for file, (person, photo, *_) in files.items():
            (tmp_path / "photos" / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(orl[person][photo], tmp_path / "photos" / file)
        return tmp_path / "photos"

    return arranged


def names_in(folder, named):
    return {path.relative_to(folder).as_posix(): name for name, path in named}


LAYOUTS = {
    "classes of folders": {
        "A/Ada/x.jpg": (5, 0, "Ada"),
        "A/Ben/x.jpg": (6, 0, "Ben"),
        "B/Cy/x.jpg": (11, 0, "Cy"),
    },
    "a class of files": {
        "7b/Ada_1.jpg": (5, 0, "Ada"),
        "7b/Ada_2.jpg": (5, 1, "Ada"),
        "7b/Ben.jpg": (12, 0, "Ben"),
        "7b/Cy.jpg": (27, 0, "Cy"),
    },
    "a person's albums": {"Ada/Work/x.jpg": (5, 0, "Ada"), "Ada/Holiday/x.jpg": (5, 1, "Ada")},
    "a person's titled photos, one misfiled": {
        "Ada/beach.jpg": (5, 0, "Ada"),
        "Ada/party.jpg": (5, 1, "Ada"),
        "Ada/office.jpg": (12, 0, "Ada"),
    },
    "copies": {
        "Ada_1.jpg": (5, 0, "Ada"),
        "Ada_2.jpg": (5, 1, "Ada"),
        "Ben.jpg": (6, 0, "Ben"),
        "Ben (2).jpg": (6, 1, "Ben"),
    },
    "numbered people": {f"student_{n}.jpg": (p, 0, f"student_{n}") for n, p in enumerate((5, 6, 11, 12, 16))},
    "namesakes": {"Ben.jpg": (5, 0, "Ben"), "Ben (2).jpg": (22, 0, "Ben (2)")},
    "an odd one out": {"Ada 1.jpg": (5, 0, "Ada"), "Ada 2.jpg": (5, 1, "Ada"), "Ada 3.jpg": (12, 0, "Ada 3")},
}


@pytest.mark.parametrize("files", LAYOUTS.values(), ids=LAYOUTS)
def test_faces_settle_what_names_leave_open(empty, arrange, files):
    folder = arrange(files)
    assert names_in(folder, empty.name_photos(folder)) == {file: name for file, (_, _, name) in files.items()}


def test_numbered_photos_respect_who_is_enrolled(recogniser, arrange):
    recogniser.rename("ORL 6", "Ben")
    recogniser.rename("ORL 5", "Ada_1")
    folder = arrange({"Ben_7.jpg": (6, 1), "Ada_1.jpg": (5, 0), "Ada_2.jpg": (5, 1)})
    assert [name for name, _ in recogniser.name_photos(folder)] == ["Ada_1", "Ada_2", "Ben"]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        *(
            (f"{stem}.jpg", None)
            for stem in ("IMG_0042", "DSC01234", "PXL_20260101_101010123.MP", "image (3)")
        ),
        *(
            (f"{stem}.jpg", None)
            for stem in ("20260101_101010", "Screenshot 2026-01-01 at 10.10", "unknown_2")
        ),
        ("DCIM/100CANON/IMG_0001.JPG", None),
        *((f"{stem}.jpg", stem) for stem in ("Imogen", "Winston 2", "20231234", "J. R. Vidal", "李")),
        ("Cy.jpg.jpg", "Cy"),
        ("Ada/IMG_0042.jpg", "Ada"),
        ("Ada/2019/photos/1.jpg", "Ada"),
        ("2001/photo.jpg", "2001"),
        ("Photos/Ada.jpg", "Ada"),
    ],
)
def test_what_a_path_says(arrange, file, name):
    assert [found for found, _ in named_photos(arrange({file: (5, 0)}))] == [name]


def test_a_cameras_name_and_unknown_make_no_person(empty, arrange):
    folder = arrange({"IMG_0042.jpg": (5, 0), "Unknown/1.jpg": (6, 0)})
    camera, unknown = map(str, empty.enrol_many(empty.name_photos(folder)))
    assert ("does not say who" in camera, "stranger" in unknown, empty.people()) == (True, True, [])


@pytest.mark.skipif(os.name == "nt", reason="Windows lets only administrators make links")
def test_links_are_followed_once_and_recycle_bins_never(arrange):
    files = ("in/Ada/1.jpg", "away/1.jpg", "in/$RECYCLE.BIN/S-1/$R1.jpg", "in/#recycle/Cy.jpg", "Di.jpg")
    folder = arrange(dict.fromkeys(files, (5, 0))) / "in"
    for link, target in {"Ben": "../away", "A shortcut": "Ada", "Ada/loop": "..", "up": ".."}.items():
        (folder / link).symlink_to(target)
    assert names_in(folder, named_photos(folder)) == {"Ada/1.jpg": "Ada", "Ben/1.jpg": "Ben"}


def test_a_folder_without_photos_says_so(tmp_path):
    with pytest.raises(HeadturnError, match="holds no photos"):
        named_photos(tmp_path)
