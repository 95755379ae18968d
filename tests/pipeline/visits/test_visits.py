"""From frames to visits."""

import shutil
import time
from datetime import datetime

import cv2
import numpy as np
import pytest

from headturn import HeadturnError, Recogniser
from headturn.gallery import Gallery, database
from headturn.gallery.history import ledger
from headturn.gallery.history.days import day_of
from headturn.gallery.history.records import DAY_S, Retention
from headturn.pipeline.enrolment.outcomes import SomeoneElse
from headturn.sources.photo import load_photo
from tests.prints import through_a_webcam
from tests.visiting import keep_visit


def stored(gallery):
    return [visit.who for visit in gallery.history.visits()]


def test_a_visit_runs_from_first_sight_to_last_and_a_flash_makes_none(open_door, five, orl):
    door = open_door(live=False, fps=20).show(0.5, five).wait(4)
    arrived, left = (event.as_json() for event in door.events)
    assert arrived.items() >= {"event": "arrived", "name": "ORL 5", "stranger": None, "start": 0}.items()
    assert left.items() >= {"event": "left", "source": "door", "camera": None, "end": 0.45}.items()
    assert (len(left["best"]["box"]), "end" in arrived) == (4, False)
    assert len(door.show(0.1, orl[11][0]).departures()) == 1


@pytest.mark.parametrize(
    ("options", "away_s", "visits"),
    [
        ({"live": False}, 2.5, 1),
        ({"live": False}, 3.2, 2),
        ({}, 29.5, 1),
        ({}, 31, 2),
        ({"absence_s": 5}, 6, 2),
    ],
)
def test_short_absences_are_joined(open_door, five, options, away_s, visits):
    door = open_door(**options).show(0.6, five).wait(away_s).show(1, five)
    assert [visit.who for visit in door.departures()] == ["ORL 5"] * visits


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("fps", [1, 1 / 60])
def test_one_frame_of_a_slow_camera_is_a_visit(open_door, orl, live, fps):
    door = open_door(live=live, fps=fps).show(1 / fps, orl[5][0])
    door.log.tick()
    door.show(8 / fps)
    assert [visit.who for visit in door.departures()] == ["ORL 5"]


def room_with_a_photo(orl, shift_px, *, plain=False):
    """A framed photo of ORL 5, on a wall with other things on it, seen by a camera that has slid."""
    clutter = np.random.default_rng(1).integers(40, 200, (20, 30, 3), np.uint8)
    wall = cv2.resize(
        clutter * (not plain) + 110 * np.uint8(plain), (600, 400), interpolation=cv2.INTER_NEAREST
    )
    wall[100:268, 220:358] = cv2.resize(load_photo(orl[5][0]), (138, 168))
    return np.ascontiguousarray(wall[20:380, 20 + shift_px : 560 + shift_px])


@pytest.mark.parametrize(
    ("shifts_px", "plain", "fps"),
    [
        ([0] * 6 + [3] * 6, False, 10),
        ([0] * 6 + [3] * 6, True, 10),
        ([0, 4, 8, 4] * 3, False, 10),
        ([0] * 5, False, 1 / 60),
    ],
    ids=["nudged", "nudged, with a plain wall", "shaking", "slow"],
)
def test_a_photo_on_the_wall_never_arrives(open_door, orl, shifts_px, plain, fps):
    noise = np.random.default_rng(0)
    frames = [through_a_webcam(room_with_a_photo(orl, each, plain=plain), noise) for each in shifts_px]
    assert [visit.who for visit in open_door(live=False, fps=fps).play(frames[:3]).departures()][:1] == [
        "ORL 5"
    ]
    assert open_door(fps=fps).play(frames).departures() == []


def test_someone_who_moves_against_the_wall_arrives(open_door, orl):
    frames = [room_with_a_photo(orl, 0) for _ in range(8)]
    for number, frame in enumerate(frames):
        frame[80:248, 200:360] = np.roll(frame[80:248, 200:360], 3 * number, axis=1)
    assert open_door().play(frames).story() == ["ORL 5 arrived"]


@pytest.mark.parametrize("leap_s", [15 * 3600, -3600, 10])
def test_a_leap_of_the_wall_clock_makes_two_short_visits(gallery, open_door, five, leap_s):
    door = open_door().show(1, five)
    first, door.zero = door.zero, door.zero + leap_s
    door.show(1, five).departures()
    times = sorted((round(visit.start - first), round(visit.seconds)) for visit in gallery.history.visits())
    assert times == sorted([(0, 1), (leap_s + 1, 1)])


@pytest.mark.parametrize("ticks", [True, False])
def test_a_camera_that_falls_silent_lets_its_visitors_go(open_door, five, ticks):
    """As at a suspend on Windows, whose steady clock runs on."""
    door = open_door().show(1, five)
    door.steady_s += 15 * 3600
    door.log.tick() if ticks else door.show(0.1, five)
    assert (door.story(), round(door.events[1].visit.seconds)) == (["ORL 5 arrived", "ORL 5 left"], 1)


def test_a_stranger_arrives_at_once_and_a_late_name_takes_over(recogniser, gallery, open_door, stranger):
    gallery.history.set_retention(Retention(strangers=True))
    door = open_door(camera="Front door").show(0.8, stranger)
    door.log.tick()
    assert (door.story(), stored(gallery)) == (["Stranger 1 arrived"], ["Stranger 1"])
    assert list(map(str, door.log.strangers_in_view(door).values())) == ["Stranger 1"]
    recogniser.enrol("Ten", stranger)
    (visit,) = door.show(1, stranger).departures()
    assert door.story()[1:] == ["Stranger 1 left", "Ten arrived", "Ten left"]
    assert door.events[1].as_json()["became"] == "Ten"
    start = datetime.fromisoformat(visit.as_json()["start"])
    assert (start.utcoffset() is not None, start.timestamp()) == (True, pytest.approx(door.zero, abs=0.05))
    assert [(each.who, each.camera, each.by_hand) for each in gallery.history.visits()] == [
        ("Ten", "Front door", False)
    ]
    assert b"JFIF" not in gallery.history.path.read_bytes()


def test_a_stranger_keeps_their_number_and_twins_in_one_picture_are_two(open_door, stranger, orl):
    door = open_door(live=False).show(0.6, stranger).wait(4).show(1, orl[22][0]).wait(4)
    assert [visit.stranger for visit in door.show(1, stranger, stranger).departures()] == [1, 2, 1, 3]


def test_a_visit_is_saved_as_it_goes_on_but_nothing_of_a_stranger_or_a_recording(
    gallery, open_door, five, stranger
):
    open_door(live=False).show(0.5, five).departures()
    assert not gallery.history.path.exists()
    door = open_door(fps=4)
    for seconds in (3, 6):
        door.show(3, five, stranger).log.tick()
        assert [(v.who, round(v.seconds)) for v in gallery.history.visits()] == [("ORL 5", seconds)]
    assert len(door.departures()) == 2
    assert b"JFIF" not in gallery.history.path.read_bytes()


@pytest.mark.parametrize("kept", [False, True])
def test_naming_enrols_the_face_of_the_chosen_visit_and_can_insist(recogniser, gallery, open_door, orl, kept):
    gallery.history.set_retention(Retention(strangers=kept))
    door = open_door().show(0.8, orl[10][0]).wait(31).show(1.2, orl[10][1])
    door.log.tick()
    first, second = gallery.history.visits() if kept else door.log.unsaved()
    assert first.visitor == second.visitor
    crops = [gallery.history.crop_of(visit) for visit in (first, second)]
    with pytest.raises(SomeoneElse):
        door.log.name_stranger(recogniser, first, "ORL 5")
    door.log.name_stranger(recogniser, first, "ORL 5", force=True)
    assert gallery.photos("ORL 5")[-1].crop == crops[0] != crops[1]
    door.show(0.3, orl[10][1]).departures()
    assert [(visit.who, visit.by_hand) for visit in gallery.history.visits()] == [("ORL 5", True)] * 2
    assert door.log.unsaved() == []
    assert b"JFIF" not in gallery.history.path.read_bytes()


def test_someone_under_two_names_is_present_once_they_are_merged(recogniser, gallery, open_door, orl):
    recogniser.enrol("Five again", orl[5][0])
    door = open_door().show(1, orl[5][0])
    assert [visit.who for visit in door.departures()] == ["Stranger 1"]
    assert stored(gallery) == []
    merged = Gallery(gallery.folder).merge("Five again", "ORL 5")
    door.log.tick()
    assert (stored(gallery), door.log.unsaved()) == (["ORL 5"], [])
    gallery.undo(merged)
    assert stored(gallery) == []


def test_edits_by_another_program_reach_visits_that_go_on(gallery, open_door, five, orl):
    door, other = open_door().show(1, five, orl[11][1]), Gallery(gallery.folder)
    other.rename("ORL 5", "Five"), other.remove("ORL 11")
    door.log.tick(), door.show(0.1, five)
    assert [visit.who for visit in door.log.present()] == ["Five"]
    other.merge("Five", "ORL 6")
    door.log.tick(), door.show(0.1)
    assert (door.story()[2:], stored(gallery)) == (["ORL 11 left", "Five left"], ["ORL 6"])


def test_a_swapped_gallery_never_gives_a_visit_to_its_own_people(
    recogniser, gallery, open_door, five, orl, tmp_path
):
    with Recogniser(tmp_path / "other") as other:
        other.enrol("Zed", orl[10][0])
    door, backup = open_door().show(1, five), shutil.copy(gallery.path, tmp_path)
    door.log.tick()
    shutil.copy(other.gallery.path, gallery.path)
    recogniser.refresh()
    door.show(1.5, None, orl[10][0]).departures()
    assert stored(gallery) == ["Zed"]
    shutil.copy(backup, gallery.path)
    assert stored(gallery) == ["ORL 5"]


def test_two_programs_at_one_camera_store_each_visit_once(gallery, open_door, five, stranger):
    gallery.history.set_retention(Retention(strangers=True))
    zero = time.time()
    for camera, late_s in ("Front door", 0), (None, 0.4):
        door = open_door(camera=camera)
        door.zero = zero + late_s
        door.show(1, five, stranger).departures()
    assert sorted((visit.who, visit.camera) for visit in gallery.history.visits()) == [
        ("ORL 5", "Front door"),
        ("Stranger 1", "Front door"),
    ]


def test_a_visit_that_is_put_right_just_after_it_does_not_come_back(gallery, open_door, five, stranger):
    door = open_door().show(1, five, stranger).wait(5)
    door.log.tick()
    door.log.correct(*gallery.history.visits(), None)
    door.log.correct(*door.log.unsaved(), "ORL 6")
    door.departures()
    assert [(visit.who, visit.by_hand) for visit in gallery.history.visits()] == [("ORL 6", True)]


def test_only_time_that_was_watched_with_the_history_on_makes_anyone_absent(gallery, open_door):
    def absent(door):
        door.show(1).departures()
        return len(gallery.history.summary(day_of(door.zero)).absent)

    assert [absent(open_door(live=False)), absent(open_door(keep=False)), absent(open_door())] == [0, 0, 8]


def test_a_run_that_keeps_nothing_still_erases_what_has_expired(gallery, open_door):
    keep_visit(gallery, gallery.person("ORL 5"), time.time() - 31 * DAY_S)
    open_door(keep=False).log.tick()
    assert not gallery.history.would_erase(Retention(0))


def test_a_full_disk_fails_every_tick_each_time_and_loses_nothing_if_it_is_freed(
    gallery, open_door, five, orl
):
    def while_full(step):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(database, "_SETTINGS", (*database._SETTINGS, "query_only = ON"))
            with pytest.raises(HeadturnError, match="free space"):
                step()

    door = open_door().show(0.6, five)
    while_full(door.log.tick), while_full(door.log.tick)
    door.log.tick()
    assert stored(gallery) == ["ORL 5"]
    door.show(1.2, five, orl[11][1])
    while_full(door.log.tick), while_full(door.log.close)


def test_however_many_strangers_come_only_so_many_are_remembered(open_door, stranger, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_REMEMBERED", 2)
    monkeypatch.setattr(ledger, "MOST_PICTURES", 1)
    door = open_door(absence_s=3)
    for _ in range(3):
        door.show(0.7, stranger).wait(4)
    assert len(door.departures()) == 3
    assert [bool(visit.best) for visit in door.log.unsaved()] == [False, True]
