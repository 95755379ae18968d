from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from headturn import Cameras, Watch
from headturn.pipeline.cameras import health
from headturn.pipeline.cameras.health import Health, HealthEvent
from headturn.sources import freezing
from headturn.sources.source import State, Status
from tests.receivers import wait_for
from tests.recordings import MjpegCamera, jpeg, swaying, write_video


@pytest.fixture
def camera(orl):
    return MjpegCamera(list(map(jpeg, swaying(orl[5][1]))), fps=15, login="user:s3cret")


@contextmanager
def story_of(watch):
    """What has happened so far, and at which camera."""
    story = []

    def listen():
        for event in watch.events():
            story.append((event.kind, (event if isinstance(event, HealthEvent) else event.visit).camera))

    with ThreadPoolExecutor(1) as thread:
        listening = thread.submit(listen)
        try:
            yield story
        finally:
            watch.stop()
        listening.result()


@pytest.mark.parametrize("form", [str, Path])
def test_one_source_needs_no_list(recogniser, orl, tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "door.mkv", swaying(orl[10][0]))
    events = [(event.kind, event.visit.source) for event in Watch(recogniser, form("door.mkv"))]
    assert events == [("arrived", "door.mkv"), ("left", "door.mkv")]


def test_a_camera_that_dies_or_freezes_is_offline(recogniser, camera, monkeypatch):
    monkeypatch.setattr(health, "GRACE_S", 0)
    monkeypatch.setattr(freezing, "FROZEN_S", 1.5)
    camera.jpegs = camera.jpegs[:1]
    with camera:
        Cameras(recogniser.gallery.folder).add("Door", camera.url)
    with story_of(watch := Watch(recogniser)) as story:
        wait_for(lambda: story)
        with camera:
            wait_for(lambda: watch.feeds[0].status.state == State.FROZEN and not watch.feeds[0].is_online)
            watch.stop()
    assert [kind for kind, _ in story if kind.endswith("line")] == ["offline", "online", "offline"]


def test_only_a_lasting_loss_is_news_and_it_is_told_once():
    up, down, camera = Status(State.RUNNING), Status(State.RECONNECTING), Health()
    seen = [Status(State.CONNECTING)] * 6 + [up, down, down, up] + [down] * 9 + [up, up]
    assert [second for second, status in enumerate(seen) if camera.observe(status, second)] == [13, 19]


def test_saved_cameras_and_the_recogniser_may_change_while_it_runs(recogniser, camera):
    cameras = Cameras(recogniser.gallery.folder)
    with camera:
        cameras.add("Door", camera.url)
        with story_of(watch := Watch(recogniser)) as story:
            wait_for(lambda: story == [("arrived", "Door")])
            (feed,) = watch.feeds
            cameras.change("Door", name="Porch")
            wait_for(lambda: story[1:] == [("left", "Door"), ("arrived", "Porch")])
            watch.options.recogniser = None
            wait_for(lambda: story[3:] == [("left", "Porch")])
            watch.options.recogniser = recogniser
            wait_for(lambda: story[4:] == [("arrived", "Porch")])
            cameras.change("Porch", ignore=[(0, 0, 1, 1)])
            wait_for(lambda: not feed.result.faces)
            assert (watch.feeds, len(camera.logins), np.ptp(feed.result.frame.rgb) > 0) == ([feed], 1, True)
            cameras.remove("Porch")
            cameras.add("Yard", camera.url)
            wait_for(lambda: set(story[5:]) == {("left", "Porch"), ("arrived", "Yard")})
