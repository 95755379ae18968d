import cv2
import numpy as np
import pytest

from headturn import Frame, Recogniser, Settings
from headturn.core.rotation import Pose
from headturn.sources.photo import load_photo
from tests.faces import ENROLLED, STRANGERS, head_of, name_of, view_of
from tests.recordings import scene, write_biwi


def as_frames(images):
    return (Frame(number, number / 30, np.ascontiguousarray(rgb)) for number, rgb in enumerate(images))


def watch(recogniser, images, *, live=False, **options):
    return list(recogniser.watch(as_frames(images), live=live, **options))


def names(results):
    """For each frame, the names given in it."""
    return [{face.name for face in result.faces} - {None} for result in results]


def sweep(finder, photo, yaws):
    head = head_of(finder, photo)
    return [view_of(head, Pose(yaw, 0)) for yaw in yaws]


@pytest.mark.parametrize("fast", [False, True])
def test_a_name_gained_face_on_holds_through_a_full_profile(recogniser, finder, orl, fast):
    results = watch(recogniser, sweep(finder, orl[26][1], [*range(0, 88, 3), *range(87, -1, -3)]), fast=fast)
    assert names(results) == [{"ORL 26"}] * len(results)
    assert {face.track for result in results for face in result.faces} == {1}


def test_a_name_holds_through_blur(recogniser, orl):
    sharp = scene(orl[6][1])
    blurred = [cv2.GaussianBlur(sharp, (0, 0), sigma) for sigma in (2, 4, 6, 9, 12, 12, 9, 4)]
    assert names(watch(recogniser, [sharp] * 3 + blurred)) == [{"ORL 6"}] * 11


def test_a_name_and_its_track_come_through_a_brief_occlusion(recogniser, orl):
    images = [scene(orl[6][1]) for _ in range(36)]
    for step, rgb in enumerate(images[3:33]):
        rgb[100:380, 100 + 12 * step : 190 + 12 * step] = (200, 160, 140)
    results = watch(recogniser, images)
    assert all(face.name == "ORL 6" and face.track == 1 for result in results for face in result.faces)
    assert np.mean([len(result.faces) for result in results]) > 0.7
    assert results[-1].faces


@pytest.mark.parametrize("descriptor", ["learned", "texture"])
@pytest.mark.parametrize("fast", [False, True])
def test_a_name_never_passes_to_whoever_takes_the_same_place(enrolled_gallery, orl, descriptor, fast):
    order = [person for pair in zip(ENROLLED, STRANGERS * 2, strict=False) for person in pair] + list(
        ENROLLED
    )
    shown = [person for person in order for _ in range(5)]
    with Recogniser(enrolled_gallery, Settings(descriptor)) as recogniser:
        called = names(watch(recogniser, [scene(orl[person][0]) for person in shown], fast=fast))
    assert called == [{name_of(person)} if person in ENROLLED else set() for person in shown]


@pytest.mark.parametrize("fast", [False, True])
def test_a_name_never_passes_to_someone_crossing_in_front(recogniser, orl, fast):
    crosser = cv2.resize(load_photo(orl[35][0]), None, fx=2.2, fy=2.2)
    height, width = crosser.shape[:2]
    images = [scene(orl[5][1]) for _ in range(54)]
    for step, rgb in enumerate(images):
        rgb[120 : 120 + height, 8 * step : 8 * step + width] = crosser
    results = watch(recogniser, images, fast=fast)
    for step, result in enumerate(results):
        on_crosser = [face for face in result.faces if abs(face.box.centre[0] - 8 * step - width / 2) < 30]
        assert [face.name for face in on_crosser] in ([], [None]), step
    assert names(results)[0] == names(results)[-1] == {"ORL 5"}


def test_a_name_does_not_survive_a_slow_dissolve_into_a_stranger(recogniser, orl):
    known, stranger = scene(orl[5][0]), scene(orl[35][0])
    images = [cv2.addWeighted(known, 1 - share, stranger, share, 0) for share in np.linspace(0, 1, 30)]
    called = names(watch(recogniser, images + [stranger] * 3))
    assert (called[0], called[-1]) == ({"ORL 5"}, set())


def test_a_track_with_a_poor_start_is_named_within_a_fifth_of_a_second_of_its_clearing(recogniser, orl):
    sharp = scene(orl[11][1])
    called = names(watch(recogniser, [cv2.GaussianBlur(sharp, (0, 0), 14)] * 4 + [sharp] * 6))
    assert (called[0], called[-1]) == (set(), {"ORL 11"})


def test_a_newcomer_is_named_within_half_a_second_beside_the_others(recogniser, orl):
    def room(*people):
        walls = [scene(orl[person][1], (320, 480), scale=1.2) for person in people]
        return np.hstack(walls + [np.full_like(walls[0], (70, 80, 90))] * (3 - len(people)))

    results = watch(recogniser, [room(5, 35)] * 5 + [room(5, 35, 16)] * 15)
    assert [
        (face.track is not None, face.name) for face in sorted(results[-1].faces, key=lambda f: f.box.x)
    ] == [
        (True, "ORL 5"),
        (True, None),
        (True, "ORL 16"),
    ]


def test_many_threads_one_thread_and_live_give_the_same_results(recogniser, finder, orl, monkeypatch):
    images = sweep(finder, orl[26][1], range(0, 60, 4)) + sweep(finder, orl[35][1], range(60, 0, -4))

    def run(threads, live):
        monkeypatch.setenv("HEADTURN_THREADS", threads)
        return [result.as_json() for result in watch(recogniser, images, live=live)]

    assert run("4", False) == run("1", False) == run("2", True)


def test_every_frame_is_described_unless_fast_is_asked_for(recogniser, orl):
    images = [scene(orl[5][1], centre_xy=(300 + step, 240)) for step in range(30)]
    every, fast = (
        {id(r.faces[0].match) for r in results}
        for results in [watch(recogniser, images), watch(recogniser, images, fast=True)]
    )
    assert len(every) == 30
    assert len(fast) < 8


def test_someone_removed_during_a_video_is_unknown_from_the_next_frame(recogniser, orl):
    results = recogniser.watch(as_frames([scene(orl[5][1])] * 12), live=True, fast=True)
    assert [next(results).faces[0].name for _ in range(6)] == ["ORL 5"] * 6
    recogniser.remove("ORL 5")
    assert all("ORL 5" not in (face.name, face.best) for result in results for face in result.faces)


def test_watching_strangers_stores_nothing(recogniser, orl):
    def files():
        return {path: path.read_bytes() for path in recogniser.gallery.folder.iterdir()}

    before = files()
    assert len(watch(recogniser, [scene(orl[person][0]) for person in STRANGERS])) == len(STRANGERS)
    assert files() == before


def test_without_tracking_each_frame_is_a_photo(recogniser, orl):
    images = [scene(orl[person][2]) for person in (5, 35, 6)]
    scores = [result.faces[0].score for result in watch(recogniser, images, tracking=False)]
    assert scores == [recogniser.identify(rgb)[0].score for rgb in images]


def test_a_photo_held_up_to_a_depth_camera_is_flagged(recogniser, orl, tmp_path):
    folder = write_biwi(tmp_path / "01", [scene(orl[5][1])], depths_mm=[np.full((480, 640), 800)])
    (result,) = recogniser.replay(folder)
    face = result.faces[0].as_json()
    assert (face["flat"], face["distance_mm"]) == (True, pytest.approx(790, abs=15))
