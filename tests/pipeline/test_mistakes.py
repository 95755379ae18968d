"""Slips at enrolment: what is refused, and putting right what got in."""

import numpy as np
import pytest

from headturn import HeadturnError
from headturn.core.rotation import Pose
from headturn.pipeline.enrolment.outcomes import SomeoneElse
from headturn.sources.photo import load_photo
from tests.faces import draw_mask, head_of, view_of
from tests.recordings import scene


def name_on(recogniser, photo):
    return recogniser.identify(photo)[0].name


def test_someone_elses_photo_is_refused_under_an_existing_name(recogniser, orl):
    before = recogniser.gallery.path.read_bytes()
    with pytest.raises(SomeoneElse, match=r"does not look like ORL 5;.*--force"):
        recogniser.enrol("orl 5", orl[22][0])
    with pytest.raises(SomeoneElse, match="but like ORL 6") as refusal:
        recogniser.enrol("ORL 5", orl[6][1])
    assert recogniser.gallery.photo(refusal.value.photo_id).name == "ORL 5"
    assert recogniser.gallery.path.read_bytes() == before


def test_a_group_with_no_usable_face_is_told_why_and_not_asked_to_choose(recogniser, orl):
    small = np.hstack([scene(orl[person][0], (80, 120), scale=0.35) for person in (10, 22)])
    assert len(recogniser.identify(small)) == 2
    with pytest.raises(HeadturnError, match="pixels tall"):
        recogniser.enrol("New", small)


def test_a_misfiled_photo_is_refused_within_one_batch(recogniser, orl):
    first, misfiled, third = recogniser.enrol_many(("New", p) for p in (orl[22][0], orl[10][0], orl[22][1]))
    assert (first.person.photos, type(misfiled), third.person.photos) == (1, SomeoneElse, 2)


def test_a_mask_and_a_turned_head_of_the_right_person_go_in(recogniser, finder, orl):
    masked = load_photo(orl[5][1])
    draw_mask(masked, finder.find(masked)[0])
    assert recogniser.enrol("ORL 5", masked).person.photos == 2
    assert recogniser.enrol("ORL 6", view_of(head_of(finder, orl[6][2]), Pose(50, 0))).person.photos == 2


def test_a_forced_photo_is_pointed_out_and_can_be_moved_removed_and_brought_back(recogniser, orl):
    recogniser.enrol("ORL 5", orl[22][0], force=True)
    right, wrong = recogniser.photos("ORL 5")
    assert (right.problem, "other photos" in wrong.problem) == (None, True)
    recogniser.remove_photo("ORL 5", wrong.id)
    assert name_on(recogniser, orl[22][1]) is None
    added = recogniser.enrol("ORL 5", orl[22][0], force=True)
    moved = recogniser.move_photo("ORL 5", recogniser.photos("ORL 5")[1].id, "Right")
    assert [name_on(recogniser, orl[person][1]) for person in (5, 22)] == ["ORL 5", "Right"]
    recogniser.undo(added.change, moved)
    assert name_on(recogniser, orl[22][1]) is None


def test_merging_a_duplicate_gives_the_name_back(recogniser, orl):
    assert recogniser.enrol("Again", orl[5][0]).lookalike == "ORL 5"
    assert name_on(recogniser, orl[5][1]) is None
    merged = recogniser.merge("Again", "ORL 5")
    assert name_on(recogniser, orl[5][1]) == "ORL 5"
    recogniser.undo(merged)
    assert name_on(recogniser, orl[5][1]) is None
