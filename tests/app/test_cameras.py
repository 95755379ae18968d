"""The `cameras` commands, and `watch` at saved cameras."""

import signal
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from headturn import Cameras, HeadturnError
from headturn.pipeline.visits.log import VisitLog
from tests.receivers import Hook
from tests.recordings import MjpegCamera, jpeg, swaying, write_video

DOOR = "rtsp://user:s3cret@camera.invalid/live"


@pytest.fixture(scope="module")
def beside_a_screen(orl, tmp_path_factory):
    """ORL 5 on the left, and a stranger on the right."""
    frames = list(map(np.hstack, zip(swaying(orl[5][1]), swaying(orl[10][0]), strict=True)))
    return write_video(tmp_path_factory.mktemp("clips") / "room.mp4", frames)


def test_cameras_are_saved_listed_changed_and_wiped(headturn):
    told = [
        headturn("cameras", "add", "Front door", DOOR, "--ignore", "0.5,0,0.5,0.25"),
        headturn("cameras", "add", "Desk", "0"),
        headturn("cameras", "change", "desk", "--name", "Hall", "--ignore", "0,0,1,1"),
        headturn("cameras"),
    ]
    assert ([code for code, _, _ in told], "s3cret" in f"{told}{Cameras().all()}") == ([0] * 4, False)
    assert headturn("cameras", "--json")[1] == [
        {"name": "Front door", "source": "rtsp://camera.invalid/live", "ignore": [[0.5, 0, 0.5, 0.25]]},
        {"name": "Hall", "source": "0", "ignore": [[0, 0, 1, 1]]},
    ]
    assert sys.platform == "win32" or Cameras().path.stat().st_mode & 0o077 == 0
    assert headturn("cameras", "remove", "FRONT DOOR")[0] == 0
    assert b"s3cret" not in Cameras().path.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ["add", "door", "1"],
        ["add", DOOR, "Porch"],
        ["add", " ", "1"],
        ["add", "Porch", "ftp://user:s3cret@camera.invalid"],
        ["add", "Porch", "rtsp://user:s3cret@"],
        ["add", "Porch", "user:s3cret@camera.invalid"],
        *(["add", "Porch", "1", "--ignore", area] for area in ("0,0,1", "0.5,0,0.6,1", "0,0,nan,1", DOOR)),
        ["change", "Hall", "--name", "Door"],
        ["remove", DOOR],
        ["remove", "Porch"],
        ["add", "Back", "door", DOOR],
        [DOOR],
    ],
)
def test_a_mistake_is_explained_without_the_password_and_changes_nothing(headturn, arguments):
    before = [Cameras().add("Door", DOOR), Cameras().add("Hall", 0)]
    code, lines, messages = headturn("cameras", *arguments)
    assert (code > 0, lines, Cameras().all()) == (True, [], before)
    assert not any(word in messages for word in ("s3cret", "went wrong"))


@pytest.mark.parametrize(
    ("harm", "word"), [("PRAGMA user_version = 2", "newer"), ("UPDATE cameras SET ignored = '[1'", "damaged")]
)
def test_a_list_that_cannot_be_read_is_left_alone(headturn, harm, word):
    Cameras().add("Door", DOOR)
    with closing(sqlite3.connect(Cameras().path, autocommit=True)) as db:
        db.execute(harm)
    before = Cameras().path.read_bytes()
    for arguments in (["cameras"], ["cameras", "add", "Hall", "0"], ["cameras", "remove", "Door"], ["watch"]):
        code, _, messages = headturn(*arguments)
        assert (code, word in messages, Cameras().path.read_bytes()) == (1, True, before)


def test_cameras_that_are_added_at_once_are_all_kept():
    with ThreadPoolExecutor(6) as threads:
        added = list(threads.map(lambda number: Cameras().add(f"Door {number}", number), range(6)))
    assert set(Cameras().all()) == set(added)


def test_watch_alone_follows_saved_cameras_outside_their_areas(headturn, enrolled_gallery, beside_a_screen):
    def arrivals(*arguments):
        events = headturn("watch", *arguments, "--json", "--gallery", enrolled_gallery)[1]
        return [(event["name"], event["camera"]) for event in events if event["event"] == "arrived"]

    assert "No camera is saved" in headturn("watch")[2]
    Cameras(enrolled_gallery).add("Room", beside_a_screen, ["0.5,0,0.5,1"])
    assert arrivals() == [("ORL 5", "Room")]
    assert arrivals(beside_a_screen, "--ignore", "0,0,0.5,1") == [(None, None)]
    assert arrivals("room", "--ignore", "0,0,0.5,1") == []


def test_a_refused_login_is_offline_and_is_not_tried_again(headturn, orl):
    with MjpegCamera(list(map(jpeg, swaying(orl[5][1]))), login="user:right") as camera, Hook() as hook:
        Cameras().add("Door", camera.url.replace("right", "s3cret"))
        code, events, messages = headturn("watch", "--json", "--webhook", hook.url)
    assert (code, [(event["event"], event["camera"]) for event in events]) == (1, [("offline", "Door")])
    assert (hook.bodies, len(camera.logins), "s3cret" in f"{events}{messages}") == (events, 1, False)


def test_a_full_disk_is_told_each_time_and_in_the_exit_code(headturn, orl, monkeypatch):
    is_full = [True, True, False, True, False]

    def tick(_):
        if not is_full:
            signal.raise_signal(signal.SIGINT)
        elif is_full.pop(0):
            raise HeadturnError("The disk is full.")

    monkeypatch.setattr(VisitLog, "tick", tick)
    with MjpegCamera(list(map(jpeg, swaying(orl[5][1])))) as camera:
        code, _, messages = headturn("watch", camera.url)
    assert (code, messages.count("The disk is full.")) == (1, 2)
