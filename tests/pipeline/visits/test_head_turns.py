"""What flat and solid faces do to visits."""

import pytest

from headturn.core.depth import DepthReading

FLAT, SOLID = {"depth": DepthReading(900.0, True, 1.0)}, {"depth": DepthReading(900.0, False, 8.0)}


def stored(gallery):
    return [(visit.who, visit.solid) for visit in gallery.history.visits()]


def test_a_visit_that_turns_out_flat_is_taken_back_until_the_track_shows_a_head(gallery, open_door, five):
    door = open_door().show(1, five)
    door.log.tick()
    assert stored(gallery) == [("ORL 5", False)]
    door.show(0.2, five, **FLAT).show(0.6, five).log.tick()
    assert (door.story(), door.events[-1].as_json()["flat"]) == (["ORL 5 arrived", "ORL 5 left"], True)
    assert stored(gallery) == door.log.unsaved() == []
    door.show(0.1, five, **SOLID).show(0.6, five).log.close()
    assert stored(gallery) == [("ORL 5", True)]


def test_a_picture_does_not_take_back_a_visit_that_an_earlier_track_began(gallery, open_door, five):
    door = open_door().show(1, five).wait(10).show(0.6, None, five).show(0.3, None, five, **FLAT)
    assert [round(visit.seconds) for visit in door.departures()] == [12]
    assert len(stored(gallery)) == 1


@pytest.mark.parametrize("live", [True, False])
def test_asking_for_a_turn_counts_only_those_who_have_made_one(open_door, five, stranger, live):
    door = open_door(live=live, ask_turn=True).show(1, five)
    assert (door.story(), len(door.log.awaiting_turn(door))) == ([], 1)
    door.show(0.1, five, **SOLID).show(0.9, five, stranger)
    assert len(door.log.awaiting_turn(door)) == 1
    assert [(v.who, v.solid, round(v.seconds)) for v in door.departures()] == [("ORL 5", True, 2)]
