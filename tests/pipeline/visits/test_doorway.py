import csv
from collections import defaultdict

import pytest

from headturn import Recogniser
from headturn.core.face import Box

PEOPLE = ["p1", "p2", "p3", "p4", "p5", "p7", "p9", "p10"]
FPS = 30


@pytest.mark.data
def test_each_person_at_the_doorway_has_one_visit_or_a_group_of_their_own(data, tmp_path):
    doorway, enrolled = data / "doorway", PEOPLE[::2]
    labels, first_s = defaultdict(dict), {}
    with (doorway / "faces.csv").open() as table:
        for frame, person, *box in list(csv.reader(table))[1:]:
            labels[int(frame)][person] = Box(*map(float, box))
            first_s.setdefault(person, int(frame) / FPS)
    with Recogniser(tmp_path) as recogniser:
        for person in enrolled:
            recogniser.enrol(person, doorway / "people" / f"{person}.png", "centre")
        visits = [event.visit for event in recogniser.visits(doorway / "doorway.mp4") if event.kind == "left"]
    named = sorted((visit.name, visit.start) for visit in visits if visit.name)
    assert named == [(person, pytest.approx(first_s[person], abs=0.5)) for person in sorted(enrolled)]
    groups = defaultdict(set)
    for visit in (visit for visit in visits if visit.stranger):
        shown = labels[visit.best.frame]
        groups[visit.stranger] |= {person for person in shown if shown[person].overlap(visit.best.box) > 0.5}
    assert max(map(len, groups.values())) == 1
    assert set().union(*groups.values()) & set(PEOPLE) == set(PEOPLE[1::2])
