"""What release 0.1.0 wrote, made here by that release's own code."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from headturn import Recogniser

FIRST_RELEASE = "1526369"
WRITE = """if True:
    import sys, headturn
    assert headturn.__file__.startswith(sys.argv[1])
    with headturn.Recogniser("gallery") as recogniser:
        for name, photo in zip(["Gone", "Zoë 顔", "Zoë 顔", "Misspelt"], sys.argv[2:]):
            recogniser.enrol(name, photo)
        recogniser.remove("Gone")
        recogniser.rename("Misspelt", "O'Neil")
        recogniser.export_people("people.jsonl")
"""


@pytest.fixture(scope="module")
def written(orl, tmp_path_factory):
    command = ["git", "-C", Path(__file__).parents[1], "archive", "--format=zip", FIRST_RELEASE, "headturn"]
    archive = shutil.which("git") and subprocess.run(command, capture_output=True).stdout
    if not archive:
        pytest.skip(f"needs git, and a clone that has commit {FIRST_RELEASE}")
    folder = tmp_path_factory.mktemp("first-release")
    ZipFile(io.BytesIO(archive)).extractall(folder)
    photos = orl[6][0], orl[5][0], orl[5][1], orl[11][0]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    subprocess.run([sys.executable, "-c", WRITE, folder, *photos], cwd=folder, env=environment, check=True)
    return folder


def assert_whole(recogniser, orl):
    assert [(person.name, person.photos) for person in recogniser.people()] == [("O'Neil", 1), ("Zoë 顔", 2)]
    names = [recogniser.identify(orl[number][2])[0].name for number in (5, 11, 6)]
    assert names == ["Zoë 顔", "O'Neil", None]


def test_its_gallery_opens_whole_and_takes_changes(written, orl, tmp_path):
    with Recogniser(shutil.copytree(written / "gallery", tmp_path / "gallery")) as recogniser:
        assert_whole(recogniser, orl)
        assert recogniser.import_people(written / "people.jsonl").photos == 0  # it has them all
        recogniser.enrol("New", orl[12][0])
        assert len(recogniser.people()) == 3


def test_its_export_imports_whole(written, orl, tmp_path):
    with Recogniser(tmp_path / "gallery") as recogniser:
        recogniser.import_people(written / "people.jsonl")
        assert_whole(recogniser, orl)
