"""A track is one person: from frames in to visits out, on scenes composed from real faces."""

import numpy as np
import pytest

from headturn import Frame
from scripts.accuracy import scenes
from scripts.accuracy.tracking import play
from tests.recordings import scene


@pytest.fixture
def pair(orl):
    return ("Enrolled", orl[5][0], orl[5][1]), ("Stranger", orl[35][0])


def tracks(recogniser, images):
    frames = (Frame(number, number / 30, rgb) for number, rgb in enumerate(images))
    return list(recogniser.watch(frames, live=False))


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("seconds", [0, 3])
def test_no_visit_outlasts_a_dissolve_and_the_stranger_arrives(pair, seconds, backwards, fast):
    counts = play(scenes.dissolve(pair, seconds, backwards=backwards), fast=fast)
    assert (counts["wrong_s"], counts["wrong"], counts["mixed"], counts["groups"]) == (0, 0, 0, 1)
    assert counts["named"] >= 0.9 * counts["enrolled"]


@pytest.mark.parametrize("story", [scenes.hiding, scenes.crossing])
def test_a_name_does_not_pass_to_someone_who_hides_its_owner_or_takes_their_place(pair, story):
    counts = play(story(pair))
    assert (counts["wrong_s"], counts["wrong"], counts["mixed"], counts["groups"]) == (0, 0, 0, 1)


@pytest.mark.parametrize(("frames_gone", "track"), [(15, 1), (70, 2)])
def test_a_hidden_face_gets_its_track_back_for_a_while(recogniser, orl, frames_gone, track):
    there = scene(orl[35][0])
    results = tracks(recogniser, [there] * 5 + [_without(there)] * frames_gone + [there] * 12)
    assert [face.track for face in results[-1].faces] == [track]


def _without(rgb):
    return np.full_like(rgb, rgb[0, 0])


def test_a_settled_face_gets_the_cheapest_network_and_now_and_then_a_strong_one(espressif, recogniser, orl):
    results = tracks(recogniser, [scene(orl[5][1], centre_xy=(290 + step, 240)) for step in range(60)])
    assert {face.name for result in results for face in result.faces} == {"ORL 5"}
    looks = [set(result.faces[0].match.probe.vectors) for result in results]
    assert looks[0] == {"mbf", "sface", "mfn"}
    assert 50 < looks.count({"mfn"}) < 59
