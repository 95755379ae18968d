import math
from itertools import pairwise

import numpy as np
import pytest

from headturn.core.decision import Reason, decide
from headturn.core.dictionary import Candidate, Match
from headturn.core.evidence import Cohort, Measure, Pool, Probe, Traits
from headturn.pipeline.settings import FALSE_NAME_RATES

CLEAR = Traits(0.99)


@pytest.fixture(params=["mbf+sface", "mbf", "sface", "mfn", "texture", "pixels"])
def networks(request):
    return request.param


def probe_of(networks, traits=CLEAR, vector=(1.0, 0.0)):
    names = networks.split("+")
    return Probe(dict.fromkeys(names, np.array(vector)), traits, Measure(dict.fromkeys(names, 1)))


def match_of(networks, *similarities, people=100, cohort=0.0, face=CLEAR, photo=CLEAR):
    candidates = [
        Candidate(i, f"person {i}", i, i, value, *photo) for i, value in enumerate(similarities or [0])
    ]
    return Match(probe_of(networks, face), candidates, 0.5, people, Cohort(cohort, people - 1))


def threshold(networks="mbf+sface", rate=0.005, **options):
    return decide(match_of(networks, **options), rate).threshold


def test_a_larger_gallery_asks_for_more(networks):
    thresholds = [threshold(networks, people=people) for people in (100, 1000, 10_000)]
    assert thresholds[0] < thresholds[1] < thresholds[2] < 1


def test_the_presets_are_ordered(networks):
    strict, balanced, lenient = (threshold(networks, rate) for rate in FALSE_NAME_RATES.values())
    assert strict > balanced > lenient


def test_a_face_that_resembles_everyone_needs_more(networks):
    in_a_room = math.tanh(probe_of(networks).calibration.room_cohorts[0])
    assert threshold(networks, cohort=in_a_room) > threshold(networks)


def test_two_near_equals_give_no_name(networks):
    assert decide(match_of(networks, 0.98, 0.1), 0.005).named.person_id == 0
    assert decide(match_of(networks, 0.98, 0.979), 0.005).reason is Reason.RIVAL


@pytest.mark.parametrize("traits", [Traits(0.4), Traits(0.99, turn_deg=60), Traits(0.99, youth=1)])
def test_two_poor_turned_or_young_faces_need_more_than_one_does(traits):
    assert threshold(face=traits, photo=traits) > threshold(face=traits)


def test_evidence_rises_with_the_similarity(networks):
    odds = match_of(networks).odds(Candidate(0, "", 0, 0, 0, 0.99))
    assert all(low <= high for low, high in pairwise(map(odds.evidence, np.linspace(-1, 1, 200))))
    assert odds.evidence(odds.similarity_for(5)) == pytest.approx(5, abs=0.05)


def test_unlike_faces_are_two_people_only_if_both_can_be_read():
    def evidence(traits):
        return probe_of("mfn").evidence(probe_of("mfn", traits, (0.0, 1.0)), same_visit=True)

    assert evidence(CLEAR) < -5
    assert abs(evidence(Traits(0.002))) < 2


def test_probes_of_different_descriptors_say_nothing():
    assert probe_of("sface").evidence(probe_of("texture")) == 0


def test_good_views_count_for_more_in_a_pool():
    pool = Pool()
    pool.add(probe_of("sface"))
    assert pool.add(probe_of("sface", Traits(0.05), (0.0, 1.0))).vectors["sface"][0] > 0.99
