"""`watch`, `visits` and `history`, on real faces."""

import csv
import json
import signal
import subprocess
import sys
import time
from datetime import date, timedelta

import pytest

from headturn import HeadturnError, Watch
from headturn.gallery import Gallery
from headturn.gallery.history.days import start_of
from tests.receivers import Broker, Hook, Listener, wait_for
from tests.recordings import MjpegCamera, jpeg, swaying, write_video
from tests.visiting import enrol, keep_visit

STRANGER = 10
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")


@pytest.fixture(scope="module")
def clips(orl, tmp_path_factory):
    """ORL 5 and then a stranger; and another photo of that stranger."""
    folder = tmp_path_factory.mktemp("clips")
    both = swaying(orl[5][1]) + swaying(orl[STRANGER][0])
    return write_video(folder / "both.mp4", both), write_video(folder / "one.mp4", swaying(orl[STRANGER][1]))


def test_watch_prints_and_posts_the_events_of_all_sources(headturn, enrolled_gallery, clips, tmp_path):
    with Hook() as hook:
        sources = *clips, tmp_path / "typo.mp4"
        code, events, messages = headturn(
            "watch", *sources, "--json", "--webhook", hook.url, "--gallery", enrolled_gallery
        )
    assert (code, messages.count("typo.mp4"), hook.bodies) == (1, 1, events)
    for kind in ("arrived", "left"):
        told = {(e["name"], e["stranger"], e["source"]) for e in events if e["event"] == kind}
        assert told == {("ORL 5", None, str(clips[0])), *((None, 1, str(clip)) for clip in clips)}
    assert len(events) == 6
    assert not Gallery(enrolled_gallery).history.path.exists()


def test_python_gets_the_same_events_and_can_name_a_stranger(recogniser, clips):
    watch = Watch(recogniser, [clips[0]])
    stranger = next(event.visit for event in list(watch) if event.visit.stranger)
    assert watch.name(stranger, "Ten").person.name == "Ten"
    assert [(e.kind, e.visit.name) for e in recogniser.visits(clips[1])] == [
        ("arrived", "Ten"),
        ("left", "Ten"),
    ]
    with pytest.raises(HeadturnError, match="No file"):
        list(recogniser.visits("typo.mp4"))


@on_posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_service_that_is_ended_keeps_its_visits_and_goes_offline(enrolled_gallery, orl, tmp_path, name):
    history = Gallery(enrolled_gallery).history
    with (
        MjpegCamera(list(map(jpeg, swaying(orl[5][1]))), fps=15, login="user:s3cret") as camera,
        Broker(tmp_path) as broker,
        Listener(broker) as listener,
    ):
        arguments = ["watch", camera.url, "--json", "--mqtt", broker.url, "--gallery", enrolled_gallery]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-m", "headturn", *arguments], **pipes) as service:
            try:
                wait_for(lambda: listener.events and list(history.visits()), 120)
            finally:
                service.send_signal(signal.Signals[name])
            output, messages = service.communicate()
        wait_for(lambda: listener.latest["headturn/status"] == "offline")
    expected = (0, ["arrived", "left"]) if name == "SIGTERM" else (-signal.SIGKILL, ["arrived"])
    assert (service.returncode, [json.loads(line)["event"] for line in output.splitlines()]) == expected
    assert [event["event"] for event in listener.events] == expected[1]
    assert [visit.name for visit in history.visits()] == ["ORL 5"]
    assert "kept for 30 days" in messages
    assert "s3cret" not in output + messages + history.path.read_text("latin-1")


def test_replay_says_to_use_watch_for_two_cameras(headturn):
    code, _, messages = headturn("replay", "rtsp://user:s3cret@camera.invalid", "clip.mp4")
    assert (code, "headturn watch" in messages, "s3cret" in messages) == (2, True, False)


@pytest.fixture
def yesterday():
    """=Ada came twice yesterday, Ben came just now, and Cy never."""
    gallery, day = Gallery(), date.today() - timedelta(days=1)
    ada, ben, _ = enrol(gallery, "=Ada", "Ben", "Cy", at=start_of(day))
    for hour in (9, 17):
        keep_visit(gallery, ada, start_of(day) + hour * 3600, 60)
    keep_visit(gallery, ben, time.time(), 0)
    return day


def test_visits_are_listed_summarised_and_exported(headturn, yesterday, tmp_path):
    def names(*arguments):
        return [line["name"] for line in headturn("visits", "--json", *arguments)[1]]

    assert names() == ["=Ada", "=Ada", "Ben"]
    assert names("--since", "today") == names("--person", "ben") == ["Ben"]
    assert names("--since", yesterday, "--until", yesterday) == ["=Ada", "=Ada"]
    assert names("--until", f"{yesterday}T12:00") == ["=Ada"]
    assert names("--summary") == ["Ben", "=Ada", "Cy"]
    headline, came, *absent = headturn("visits", "--summary", "--until", "yesterday")[1]
    assert headline.startswith("1 of 3 came")
    assert came.endswith("2 min 00 s  =Ada  (2 visits)")
    assert [line.split()[1:] for line in absent] == [["did", "not", "come", name] for name in ("Ben", "Cy")]
    assert headturn("visits", "--csv", tmp_path / "a.csv")[0] == 0
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as table:
        assert [row["name"] for row in csv.DictReader(table)] == ["'=Ada", "'=Ada", "Ben"]
    assert headturn("visits", "--csv", Gallery().history.path, "--force")[0] == 1
    assert [headturn("visits", "--since", text)[0] for text in ("01/02/2027", "0001-01-01")] == [2, 2]
    assert headturn("visits", "--person", "Nobody")[0] == 1


def test_attendance_is_put_right_by_command(headturn, yesterday, tmp_path):
    first, second, _ = headturn("visits", "--json")[1]
    assert headturn("visits", "add", "cy", f"{yesterday}T22:00", "23:30")[0] == 0
    assert "Ben  (door, changed by hand)" in headturn("visits", "reassign", first["id"], "Ben")[1][0]
    code, _, messages = headturn("visits", "delete", second["id"])
    assert (code, "--force" in messages) == (1, True)
    assert headturn("visits", "--gallery", tmp_path, "delete", second["id"], "--force")[0] == 2
    assert headturn("visits", "delete", second["id"], "--force")[0] == 0
    assert [headturn("visits", "add", "Cy", text)[0] for text in ("9 am", "2999-01-01T09:00")] == [2, 1]
    sheet = tmp_path / "sheet.csv"
    headturn("visits", "--summary", "--since", yesterday - timedelta(1), "--until", yesterday, "--csv", sheet)
    with sheet.open(encoding="utf-8-sig") as table:
        assert [(row["name"], row["attendance"], row["by_hand"]) for row in csv.DictReader(table)] == [
            ("", "not watched", ""),
            ("Ben", "present", "True"),
            ("Cy", "present", "True"),
            ("'=Ada", "absent", "False"),
        ]


def test_a_visit_that_ends_on_another_day_says_which(headturn, yesterday):
    keep_visit(Gallery(), Gallery().person("Cy"), start_of(yesterday) - 6 * 3600, 28 * 3600)
    assert f" to {yesterday} " in headturn("visits", "--person", "Cy")[1][0]


def test_listing_under_a_wrong_clock_changes_nothing(headturn, yesterday, monkeypatch):
    before, in_a_year = Gallery().history.path.read_bytes(), time.time() + 365 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: in_a_year)
    assert headturn("visits")[0] == headturn("visits", "--summary")[0] == 0
    assert Gallery().history.path.read_bytes() == before


def test_the_history_is_erased_only_when_that_is_meant(headturn, yesterday):
    assert "90 days" in headturn("history", "--keep-days", "90", "--keep-strangers")[1][0]
    for arguments in (["--clear"], ["--keep-days", "0"]):
        code, _, messages = headturn("history", *arguments)
        assert (code, "--force" in messages, len(headturn("visits")[1])) == (1, True, 3)
    assert headturn("history", "--clear", "--force")[0] == 0
    assert headturn("visits")[1] == []
    assert "one picture of each" in headturn("history")[1][0]
