"""A recogniser among other recognisers, programs and galleries."""

import shutil

import cv2
import numpy as np
import pytest
from threadpoolctl import threadpool_info

from headturn import Frame, HeadturnError, Recogniser
from headturn.core.lattice import Cell
from tests.recordings import scene


def watching(recogniser, rgb, **options):
    frames = (Frame(number, number / 30, rgb) for number in range(1000))
    return recogniser.watch(frames, live=True, **options)


def next_names(results, count=4):
    return [next(results).faces[0].name for _ in range(count)]


@pytest.mark.parametrize("restore", [shutil.copy2, shutil.move])
def test_a_gallery_restored_from_elsewhere_puts_no_name_on_the_wrong_face(tmp_path, orl, restore):
    with Recogniser(tmp_path / "other") as other, Recogniser(tmp_path / "own") as own:
        other.enrol("Ben", orl[22][0])
        own.enrol("Ada", orl[5][0])
        results = watching(own, scene(orl[5][1]))
        assert next_names(results)[-1] == "Ada"
        restore(other.gallery.path, own.gallery.path)
        assert [own.identify(orl[person][1])[0].name for person in (5, 22)] == [None, "Ben"]
        assert set(next_names(results)) == {None}


@pytest.mark.parametrize("fast", [False, True])
def test_a_name_given_to_someone_else_leaves_its_old_track(recogniser, orl, fast):
    results = watching(recogniser, scene(orl[5][1]), fast=fast)
    assert next_names(results)[-1] == "ORL 5"
    recogniser.remove("ORL 5")
    recogniser.enrol("ORL 5", orl[22][0])
    assert set(next_names(results)) == {None}


def test_a_renamed_person_keeps_their_id_and_their_track(recogniser, orl):
    results = watching(recogniser, scene(orl[5][1]))
    next_names(results)
    (before,) = next(results).faces
    person = recogniser.rename("ORL 5", "Ada")
    (after,) = next(results).faces
    assert (after.name, after.person_id, after.track) == ("Ada", person.id, before.track)
    assert before.person_id == person.id


def test_thread_limits_hold_until_the_last_recogniser_closes(tmp_path):
    def limits():
        return cv2.getNumThreads(), max(
            p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"
        )

    cv2.setNumThreads(3)
    first, second = Recogniser(tmp_path), Recogniser(tmp_path)
    first.close()
    assert limits() == (1, 1)
    second.close()
    assert cv2.getNumThreads() == 3


def test_enrol_many_saves_only_what_the_caller_takes(tmp_path, orl):
    with Recogniser(tmp_path) as recogniser:
        outcomes = recogniser.enrol_many((f"ORL {person}", photos[0]) for person, photos in orl.items())
        next(outcomes)
        outcomes.close()
        assert len(recogniser.people()) == 1


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("image", [np.zeros((90, 90), np.uint8), np.zeros((90, 90, 3)), None])
def test_a_frame_that_is_not_rgb_bytes_is_refused(recogniser, image, live):
    with pytest.raises(HeadturnError, match="RGB bytes"):
        list(recogniser.watch([Frame(0, 0.0, image)], live=live))


def test_the_reported_cell_is_the_one_that_was_matched(recogniser, orl):
    (face,) = recogniser.identify(scene(orl[5][1], (1280, 480), centre_xy=(150, 240)))
    assert face.cell == Cell.nearest(face.face.pose) != Cell.nearest(face.pose)
