"""No output destroys anything, and a video survives the end of its writer."""

import os
import shutil
import signal
import subprocess
import sys

import av
import pytest

from headturn import HeadturnError
from headturn.evaluation.report.page import write_report
from tests.recordings import MjpegCamera, jpeg, scene, write_images, write_video


@pytest.fixture(scope="module")
def frames(orl):
    return [scene(orl[5][1], (240, 320))] * 3


@pytest.fixture
def clip(frames, tmp_path):
    return write_video(tmp_path / "clip.mp4", frames)


@pytest.fixture
def commands(clip, enrolled_gallery, orl, tmp_path, monkeypatch):
    """For each kind of output, the arguments that write it to a path."""
    monkeypatch.setenv("HEADTURN_GALLERY", str(enrolled_gallery))
    for person in (5, 6):
        (tmp_path / "set" / str(person)).mkdir(parents=True)
        for photo in orl[person][:2]:
            shutil.copy(photo, tmp_path / "set" / str(person))
    return {
        "a.csv": lambda path: ["replay", clip, "--csv", path],
        "a.mp4": lambda path: ["replay", clip, "--video", path],
        "a.jsonl": lambda path: ["export", path],
        "index.html": lambda path: ["evaluate", "folders", tmp_path / "set", "--report", path.parent],
    }


EVERY_OUTPUT = pytest.mark.parametrize("name", ["a.csv", "a.mp4", "a.jsonl", "index.html"])


@EVERY_OUTPUT
def test_another_file_needs_force_and_an_earlier_output_does_not(headturn, commands, clip, tmp_path, name):
    path = shutil.copy(clip, tmp_path / name)
    code, lines, messages = headturn(*commands[name](path))
    assert (code > 0, lines, "--force" in messages) == (True, [], True)
    assert path.read_bytes() == clip.read_bytes()
    assert headturn(*commands[name](path), "--force")[0] == 0
    assert path.read_bytes() != clip.read_bytes()
    assert headturn(*commands[name](path))[0] == 0


@EVERY_OUTPUT
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_not_even_force_replaces_the_gallery(headturn, commands, enrolled_gallery, tmp_path, name, link):
    gallery = enrolled_gallery / "gallery.sqlite"
    before = gallery.read_bytes()
    link(gallery, tmp_path / name)
    code, _, messages = headturn(*commands[name](tmp_path / name), "--force")
    assert (code > 0, "belongs to a gallery" in messages) == (True, True)
    assert gallery.read_bytes() == before


def test_not_even_force_replaces_a_source_or_another_output(headturn, clip, frames, tmp_path):
    folder = write_images(tmp_path / "frames", frames)
    os.link(clip, tmp_path / "link.mp4")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for arguments in (
        [clip, "--video", tmp_path / "link.mp4"],
        [folder, "--csv", folder / "1.png"],
        [clip, "--csv", tmp_path / "both.mp4", "--video", tmp_path / "both.mp4"],
    ):
        code, _, messages = headturn("replay", *arguments, "--force")
        assert (code, "also a source or another output" in messages) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_mistyped_source_or_gallery_leaves_the_earlier_outputs(headturn, commands, clip, tmp_path):
    outputs = ["--csv", tmp_path / "a.csv", "--video", tmp_path / "a.mp4"]
    assert headturn("replay", clip, *outputs)[0] == headturn("export", tmp_path / "a.jsonl")[0] == 0
    before = {path: path.read_bytes() for path in tmp_path.glob("a.*")}
    assert headturn("replay", tmp_path / "typo.mp4", *outputs)[0] == 1
    code, _, messages = headturn("export", tmp_path / "a.jsonl", "--gallery", tmp_path / "typo", "--force")
    assert (code, "no gallery" in messages) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.glob("a.*")} == before


def test_python_follows_the_same_rule(recogniser, orl, tmp_path):
    photo = shutil.copy(orl[5][0], tmp_path / "index.html")
    for write in (lambda: recogniser.export_people(photo), lambda: write_report([], tmp_path)):
        with pytest.raises(HeadturnError, match="--force"):
            write()
    assert photo.read_bytes() == orl[5][0].read_bytes()
    assert recogniser.export_people(photo, force=True).people == 8
    for person in recogniser.people():
        recogniser.remove(person.name)
    with pytest.raises(HeadturnError, match="gallery is empty"):
        recogniser.export_people(photo)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize(("name", "most_lost"), [("SIGTERM", 0), ("SIGHUP", 0), ("SIGKILL", 30)])
def test_a_video_holds_the_frames_so_far_after_a_signal(frames, tmp_path, name, most_lost):
    with MjpegCamera([jpeg(frames[0])], fps=30) as camera:
        arguments = ["replay", camera.url, "--json", "--video", tmp_path / "a.mp4"]
        with subprocess.Popen([sys.executable, "-m", "headturn", *arguments], stdout=subprocess.PIPE) as run:
            for _ in range(45):
                run.stdout.readline()
            run.send_signal(signal.Signals[name])
            run.communicate()
    with av.open(str(tmp_path / "a.mp4")) as video:
        assert len(list(video.decode(video=0))) >= 45 - most_lost
