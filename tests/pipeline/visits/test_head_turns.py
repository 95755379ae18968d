"""What flat and solid faces do to visits."""

import pytest

from headturn.core.depth import DepthReading
from tests.visiting import Scripted


def stored(gallery):
    return [(visit.who, visit.solid) for visit in gallery.history.visits()]


@pytest.mark.parametrize(
    ("evidence", "solid"),
    [
        ({}, False),
        ({"flat": False}, True),
        ({"flat": True, "depth": DepthReading(900.0, False, 8.0)}, True),
        ({"depth": DepthReading(2500.0, False, 8.0)}, False),
    ],
)
def test_a_visit_records_whether_its_head_was_seen_solid(gallery, ada, evidence, solid):
    face = {"track": 1, "person": ada}
    (visit,) = Scripted(gallery, live=True).show(1, face | evidence).show(1, face).departures()
    assert (visit.as_json()["solid"], stored(gallery)) == (solid, [("Ada", solid)])


def test_a_visit_that_turns_out_flat_is_taken_back_until_the_track_shows_a_head(gallery, ada):
    face = {"track": 1, "person": ada}
    door = Scripted(gallery, live=True).show(1, face)
    door.log.tick()
    assert stored(gallery) == [("Ada", False)]
    door.show(1, face | {"flat": True}).show(1, face).log.tick()
    assert (door.story(), door.events[-1].as_json()["flat"]) == (["Ada arrived", "Ada left"], True)
    assert stored(gallery) == door.log.unsaved(live=True) == []
    door.show(1, face | {"flat": False}).log.close()
    assert stored(gallery) == [("Ada", True)]


@pytest.mark.parametrize("first", [{"track": 1}, {"track": 2, "flat": False}])
def test_a_picture_does_not_take_back_a_visit_that_something_else_began(gallery, ada, first):
    face = {"track": 2, "person": ada}
    door = Scripted(gallery, live=True).show(1, face | first).show(1, face).show(5, face | {"flat": True})
    assert [round(visit.seconds) for visit in door.departures()] == [2]
    assert len(stored(gallery)) == 1


@pytest.mark.parametrize("live", [True, False])
def test_asking_for_a_turn_counts_only_those_who_have_made_one(gallery, ada, live):
    face, stranger = {"track": 1, "person": ada}, {"track": 2, "look": 7}
    door = Scripted(gallery, live=live, ask_turn=True).show(2, face, stranger)
    assert (door.story(), door.log.awaiting_turn(door)) == ([], {1, 2})
    door.show(1, face | {"flat": False}, stranger).show(1, face | {"track": 3}, stranger)
    assert door.log.awaiting_turn(door) == {2}
    assert [(v.who, v.solid, round(v.seconds)) for v in door.departures()] == [("Ada", True, 4)]
