import math
from dataclasses import replace

import pytest

from headturn.core.decision import Calibration, Reason
from headturn.core.dictionary import Candidate, Match
from headturn.core.face import Face
from headturn.core.pose import generic_face
from headturn.core.rotation import Pose
from headturn.pipeline.settings import FALSE_NAME_RATES

FACE = Face(generic_face() * 150)


@pytest.fixture(params=["learned", "texture", "pixels"])
def calibration(request):
    return Calibration.of(request.param)


def match_of(*similarities, people=100, cohort=0.0):
    candidates = [Candidate(i, f"person {i}", i, i, value) for i, value in enumerate(similarities)]
    return Match(candidates, 0.5, people, cohort, people - 1)


def test_a_larger_gallery_asks_for_more(calibration):
    thresholds = [calibration.threshold(match_of(people=n), FACE, 0.005) for n in (100, 1000, 10_000)]
    assert thresholds[0] < thresholds[1] < thresholds[2] < 1


def test_the_presets_are_ordered(calibration):
    strict, balanced, lenient = (
        calibration.threshold(match_of(), FACE, rate) for rate in FALSE_NAME_RATES.values()
    )
    assert strict > balanced > lenient


def test_a_face_that_resembles_everyone_needs_more(calibration):
    in_a_room = math.tanh(calibration.room_cohorts[0])
    plain, shared_room = (calibration.threshold(match_of(cohort=c), FACE, 0.005) for c in (0, in_a_room))
    assert shared_room > plain


def test_two_near_equals_give_no_name(calibration):
    assert calibration.decide(match_of(0.98, 0.1), FACE, 0.005).named.person_id == 0
    assert calibration.decide(match_of(0.98, 0.979), FACE, 0.005).reason is Reason.RIVAL


def test_two_poor_faces_need_more_but_one_does_not():
    def threshold(quality, photo_quality):
        match = Match([Candidate(0, "Ada", 0, 0, 0.5, photo_quality)], 0.5, 100, 0, 99)
        return Calibration.of("learned").threshold(match, replace(FACE, quality=quality), 0.005)

    assert threshold(0.4, 0.4) > threshold(1, 1) + 0.1
    assert max(threshold(0.4, 1), threshold(1, 0.4)) <= threshold(1, 1)


def test_two_turned_faces_need_more_but_one_does_not():
    def threshold(yaw, photo_turn_deg):
        match = Match([Candidate(0, "Ada", 0, 0, 0.5, turn_deg=photo_turn_deg)], 0.5, 100, 0, 99)
        return Calibration.of("learned").threshold(match, replace(FACE, pose=Pose(yaw, 0)), 0.005)

    assert threshold(60, 45) > threshold(60, 0)
    assert threshold(0, 45) == threshold(0, 0)


def test_an_unfit_photo_names_nobody(calibration):
    match = Match([Candidate(0, "Ada", 0, 0, 0.999, quality=0.1)], 0.5, 100, 0, 99)
    assert calibration.decide(match, FACE, 0.03).named is None
