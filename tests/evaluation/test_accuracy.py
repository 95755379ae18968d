"""The headline figures, with a little slack, on people whom nothing was fitted on."""

from itertools import islice

import pytest
from threadpoolctl import threadpool_limits

from headturn.evaluation.outcomes import Rates, mean, pose_error_deg
from headturn.evaluation.photo_sets import closed_set, open_set
from headturn.evaluation.splits import is_moderate
from headturn.sources.opening import open_source
from scripts.accuracy.lab import Lab
from scripts.accuracy.replays import biwi_outcomes, sweep_outcomes

pytestmark = pytest.mark.data


@pytest.fixture(scope="module")
def lab(data, tmp_path_factory):
    with threadpool_limits(1):
        yield Lab(data, tmp_path_factory.mktemp("lab"))


def first_people(split, count, strangers=0):
    people = {*split.people[:count], *(shot.person for shot in split.strangers[:strangers])}
    return split.only(lambda shot: shot.person in people)


def test_pointing04_is_named_at_any_angle_and_its_strangers_are_not(lab):
    learned, split = lab.contestant("learned"), lab.split("pointing04", True)
    halves = Rates.of(open_set(learned, split))
    assert Rates.of(closed_set(learned, split)).rank1 >= 0.985
    assert halves.named >= 0.94
    assert halves.strangers_named <= 0.01


def test_texture_ranks_moderate_turns(lab):
    split = lab.split("pointing04", True).only(is_moderate)
    assert Rates.of(closed_set(lab.contestant("texture"), split)).rank1 >= 0.93


def test_cfp_profiles_are_ranked_from_one_frontal_photo(lab):
    split = first_people(lab.split("cfp", True), 50)
    assert Rates.of(closed_set(lab.contestant("learned"), split)).rank1 >= 0.9


def test_lfw_is_named_and_its_strangers_are_not(lab):
    split = first_people(lab.split("lfw", True), 60, strangers=200)
    rates = Rates.of(open_set(lab.contestant("learned"), split))
    assert rates.named >= 0.93
    assert rates.strangers_named <= 0.01


def test_biwi_keeps_its_name_and_its_pose(lab):
    outcomes = biwi_outcomes(lab, "learned")
    assert Rates.of(outcomes).named >= 0.99
    assert Rates.of(outcomes).wrongly_named == 0
    assert mean(pose_error_deg([outcomes], offset_removed=False)) <= 4.5
    assert mean(pose_error_deg([outcomes], offset_removed=True)) <= 3.5


@pytest.mark.parametrize("start", [30, 40, 45])
def test_biwi_keeps_its_box_through_a_look_at_the_ceiling_whenever_the_searches_fall(recogniser, data, start):
    with open_source(str(data / "biwi/19")) as source:
        results = recogniser.watch(islice(source.frames(start), 120 - start), live=False)
        assert all(result.faces for result in results)


@pytest.mark.parametrize(("frames_a_photo", "fast"), [(1, False), (3, True)])
def test_no_name_crosses_a_cut(lab, frames_a_photo, fast):
    rates = Rates.of(sweep_outcomes(lab, "learned", frames_a_photo, held_out=True, fast=fast))
    assert rates.named >= 0.97
    assert rates.wrongly_named == rates.strangers_named == 0
