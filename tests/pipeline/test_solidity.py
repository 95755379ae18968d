"""Rendered heads that turn, against pictures of them that tilt."""

import numpy as np
import pytest

from headturn import Frame
from headturn.core.rotation import Pose
from headturn.pipeline.tracks import solidity
from tests.faces import head_of, view_of
from tests.prints import held_up, through_a_webcam

FPS = 10
ANGLES = [*range(0, 31, 5), *[30] * 5]


@pytest.fixture(scope="module", params=[5, 26])
def head(request, finder, orl):
    return head_of(finder, orl[request.param][1])


def turning(head, angles=ANGLES):
    return [view_of(head, Pose(angle, 0)) for angle in angles]


def tilting(head, bend=0.0):
    return [held_up(view_of(head, Pose(0, 0)), Pose(angle, 0), bend * angle / 30) for angle in ANGLES]


def watched(recogniser, images):
    random = np.random.default_rng(0)
    frames = (Frame(n, n / FPS, through_a_webcam(rgb, random)) for n, rgb in enumerate(images))
    return [face for result in recogniser.watch(frames, live=False) for face in result.faces]


def test_a_head_is_unknown_until_it_turns_and_then_solid_at_no_cost(recogniser, head, monkeypatch):
    compared, compare = [], solidity.compare
    monkeypatch.setattr(solidity, "compare", lambda *pair: compared.append(pair[1]) or compare(*pair))
    faces = watched(recogniser, turning(head, [0] * 4 + ANGLES))
    flats = [face.flat for face in faces]
    decided = flats.index(False)
    assert flats == [None] * decided + [False] * (len(flats) - decided)
    assert decided > 5
    assert compared[-1].face is faces[decided].face
    assert ("flat" in faces[0].as_json(), faces[-1].as_json()["flat"]) == (False, False)


@pytest.mark.parametrize("bend", [0, -2])
def test_a_tilted_or_bent_picture_is_flat_and_never_solid(recogniser, head, bend):
    faces = watched(recogniser, tilting(head, bend))
    assert {face.flat for face in faces} == {None, True}
    assert faces[-1].as_json()["flat"] is True


def test_swapping_a_head_and_its_picture_starts_afresh(recogniser, head):
    faces = watched(recogniser, turning(head) + tilting(head) + turning(head, [-25, -25, *range(-20, 11, 5)]))
    flats, swap = [face.flat for face in faces], len(ANGLES)
    assert len({face.track for face in faces}) == 1
    assert flats[swap - 1 : swap + 1] == [False, None]
    assert False not in flats[swap : 2 * swap]
    assert flats[2 * swap - 1 : 2 * swap + 1] == [True, None]
    assert flats[-1] is False


def test_two_photos_shown_by_turns_are_no_head(recogniser, head):
    assert {face.flat for face in watched(recogniser, turning(head, [0, 0, 22, 22] * 3))} == {None}
