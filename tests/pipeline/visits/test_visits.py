"""From tracks to visits."""

import shutil
import time
from datetime import datetime

import pytest

from headturn.core.depth import DepthReading
from headturn.gallery import Gallery, NewPhoto
from headturn.gallery.history.records import Retention
from headturn.pipeline.visits import ledger, strangers
from headturn.pipeline.visits.timeline import Timeline
from tests.visiting import Scripted, enrol, probe_of


def stored(gallery):
    return [visit.who for visit in gallery.history.visits()]


def test_a_visit_starts_with_its_track_though_the_name_comes_later(gallery, ada):
    door = Scripted(gallery).show(1).show(2, {"track": 1}).show(1, {"track": 1, "person": ada})
    door.show(1, {"track": 1, "quality": 0.1}).show(4)
    arrived, left = (event.as_json() for event in door.events)
    assert arrived.items() >= {"event": "arrived", "name": "Ada", "stranger": None, "start": 1.0}.items()
    assert left.items() >= {"event": "left", "source": "door", "start": 1.0, "end": 4.95}.items()
    assert (left["best"]["frame"], len(left["best"]["box"]), "end" in arrived) == (20, 4, False)


@pytest.mark.parametrize(
    ("live", "absence_s", "away_s", "visits"),
    [(False, None, 2.8, 1), (False, None, 3.2, 2), (True, None, 29, 1), (True, None, 31, 2), (True, 5, 6, 2)],
)
def test_short_absences_are_joined(gallery, ada, live, absence_s, away_s, visits):
    door = Scripted(gallery, live=live, absence_s=absence_s).show(1, {"track": 1, "person": ada}).show(away_s)
    door.show(0.4, {"track": 2, "quality": 0.1}).show(1, {"track": 2, "person": ada})
    assert [visit.who for visit in door.departures()] == ["Ada"] * visits


def test_a_flash_makes_no_visit_and_nor_does_a_face_that_cannot_be_read(gallery, ada):
    door = Scripted(gallery).show(0.2, {"track": 1, "person": ada}, {"track": 2})
    assert door.show(3, {"track": 3, "quality": 0.05}).departures() == []


@pytest.mark.parametrize(("live", "visits"), [(True, 0), (False, 2)])
def test_at_a_camera_a_poster_or_a_flat_picture_makes_no_visit(gallery, ada, live, visits):
    door = Scripted(gallery, live=live).show(3, {"track": 1, "person": ada}, still=True)
    door.show(3, {"track": 2, "look": 7, "depth": DepthReading(900.0, True, 1.0)})
    assert len(door.departures()) == visits


def test_at_a_camera_a_stranger_arrives_at_once_and_a_late_name_takes_over(gallery, ada):
    gallery.history.set_retention(Retention(strangers=True))
    door = Scripted(gallery, live=True).show(0.8, {"track": 1})
    door.log.tick()
    assert (door.story(), stored(gallery)) == (["Stranger 1 arrived"], ["Stranger 1"])
    (visit,) = door.show(1, {"track": 1, "person": ada}).departures()
    assert door.story()[1:] == ["Stranger 1 left", "Ada arrived", "Ada left"]
    assert door.events[1].as_json()["became"] == "Ada"
    start = datetime.fromisoformat(visit.as_json()["start"])
    assert (start.utcoffset() is not None, start.timestamp()) == (True, pytest.approx(door.zero, abs=0.05))
    assert stored(gallery) == ["Ada"]
    assert b"JFIF" not in gallery.history.path.read_bytes()


def test_a_track_that_passes_to_someone_else_is_two_visits(gallery):
    ada, ben = enrol(gallery, "Ada", "Ben")
    door = Scripted(gallery).show(1, {"track": 1, "person": ada}).show(1, {"track": 1, "person": ben})
    assert [(visit.who, visit.start) for visit in door.departures()] == [("Ada", 0), ("Ben", 1)]


def test_strangers_keep_their_numbers_at_every_source_and_twins_in_one_picture_are_two(gallery):
    door = Scripted(gallery).show(1, {"track": 1, "look": 1}).show(4).show(1, {"track": 2, "look": 2}).show(4)
    Scripted(gallery, log=door.log).show(1, {"track": 1, "look": 1}, {"track": 2, "look": 1})
    assert [visit.stranger for visit in door.departures()] == [1, 2, 1, 3]


def test_a_silent_camera_lets_its_visitors_go(gallery, ada):
    door = Scripted(gallery, live=True).show(1, {"track": 1, "person": ada})
    door.log.tick()
    assert door.story() == ["Ada arrived"]
    later = time.time() + 3
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        door.log.tick()
    assert door.story() == ["Ada arrived", "Ada left"]


def test_a_visit_is_saved_while_it_goes_on_and_a_recordings_never(gallery, ada):
    door = Scripted(gallery, live=True)
    Scripted(gallery, log=door.log).show(1, {"track": 1, "person": ada})
    for seconds in (2, 4):
        door.show(2, {"track": 1, "person": ada}).log.tick()
        assert [visit.seconds for visit in gallery.history.visits()] == [pytest.approx(seconds, abs=0.1)]


def test_by_default_nothing_of_a_stranger_is_on_disk(gallery, ada):
    door = Scripted(gallery, live=True).show(1, {"track": 1, "look": 5})
    door.log.tick()
    assert not gallery.history.path.exists()
    door.show(1, {"track": 1, "look": 5}, {"track": 2, "person": ada}).departures()
    assert stored(gallery) == ["Ada"]
    everything = b"".join(path.read_bytes() for path in gallery.folder.iterdir())
    assert b"JFIF" not in everything
    assert probe_of(5).tobytes()[:16] not in everything


@pytest.mark.parametrize("kept", [False, True])
def test_a_stranger_who_is_named_takes_their_visits_along(gallery, kept):
    gallery.history.set_retention(Retention(strangers=kept))
    door = Scripted(gallery, live=True).show(1, {"track": 1}).show(31).show(1, {"track": 2})
    door.log.tick()
    assert stored(gallery) == ["Stranger 1"] * 2 * kept
    door.log.give_name(door.events[0].visit.visitor, *enrol(gallery, "Cy"))
    door.show(1, {"track": 2}).departures()
    assert (stored(gallery), door.log.unsaved(live=True)) == (["Cy", "Cy"], [])
    assert b"JFIF" not in gallery.history.path.read_bytes()


def test_edits_by_another_program_reach_visits_that_go_on(gallery):
    people = enrol(gallery, "Ada", "Ben", "Cy", "Di")
    faces = [{"track": person.id, "person": person} for person in people[:3]]
    door = Scripted(gallery, live=True).show(1, *faces)
    door.log.tick()
    other = Gallery()
    other.rename("Ada", "Adah"), other.remove("Ben"), other.merge("Cy", "Di")
    door.log.tick()
    door.show(1, *faces).departures()  # frames that were recognised before the edits
    assert sorted(stored(gallery)) == ["Adah", "Di"]
    assert door.story()[3:] == ["Ben left", "Cy left", "Adah left"]


def test_a_restored_gallery_never_gives_a_visit_to_whoever_has_the_id_now(gallery, ada, tmp_path):
    (zed,) = enrol(restored := Gallery(tmp_path), "Zed")
    door = Scripted(gallery, live=True).show(1, {"track": 1, "person": ada})
    shutil.copy(restored.path, gallery.path)
    door.show(1, {"track": 1, "person": zed})
    assert zed.id == ada.id
    assert [(visit.who, round(visit.seconds)) for visit in door.departures()] == [("Ada", 1), ("Zed", 1)]
    assert [(visit.who, round(visit.seconds)) for visit in gallery.history.visits()] == [("Zed", 1)]


def test_however_many_strangers_come_only_so_many_are_remembered(gallery, monkeypatch):
    monkeypatch.setattr(strangers, "MOST_GROUPS", 5)
    monkeypatch.setattr(ledger, "MOST_REMEMBERED", 8)
    door = Scripted(gallery, live=True, absence_s=0.1)
    for number in range(1, 31):
        door.show(0.7, {"track": number, "look": number}).log.tick()
    visits = door.departures()
    assert [visit.stranger for visit in door.log.unsaved(live=True)] == list(range(23, 31))
    assert [bool(door.log.best_view(visit.visitor)) for visit in visits] == [False] * 25 + [True] * 5


def test_seeking_and_replaying_make_no_duplicates(gallery, ada):
    door = Scripted(gallery)
    script = [(2, {"track": 1}), (2, {"track": 1, "person": ada}), (4,), (3, {"track": 2, "look": 9})]
    results = [result for part in script for result in door.results(*part)]
    timeline = Timeline(door.log, door, "learned", None)
    for start, stop in [(0, 30), (170, 200), (50, 70), (60, 61), (0, None), (100, None), (0, None)]:
        for result in results[start:stop]:
            timeline.add(result, result.frame.number)
        timeline.break_off(at_end=stop is None)
    lanes = [[(visit.who, visit.start, visit.end) for visit in lane] for lane in timeline.lanes()]
    assert lanes == [[("Ada", 0, 3.95)], [("Stranger 1", 8, 10.95)]]


def test_a_replay_names_a_stranger_who_has_been_enrolled_but_not_someones_double(gallery, ada):
    def play(door, *faces):
        door.number = 0
        for result in door.results(1, *faces):
            timeline.add(result, result.frame.number)
        timeline.break_off(at_end=True)
        return [visit.who for visit in timeline.visits()]

    door = Scripted(gallery)
    timeline = Timeline(door.log, door, "learned", None)
    faces = {"track": 1, "person": ada}, {"track": 2}
    assert play(door, *faces) == play(door, *faces) == ["Ada", "Stranger 1"]
    (twin,) = enrol(gallery, "Twin")
    assert play(door, faces[0], {"track": 2, "person": twin}) == ["Ada", "Twin"]


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    ("edit", "left"), [(lambda g: g.remove("Ben"), []), (lambda g: g.merge("Ben", "Ada"), ["Ada"])]
)
def test_a_visit_never_passes_to_someone_who_only_shares_a_photo(gallery, live, edit, left):
    _, ben, _ = enrol(gallery, "Ada", "Ben", "Cy")
    gallery.add("Ben", [NewPhoto(b"another")])
    gallery.add("Cy", [NewPhoto(b"a photo of Ben")])
    door = Scripted(gallery, live=live).show(1, {"track": 1, "person": ben})
    edit(gallery)
    door.log.tick()
    assert stored(gallery) + [visit.who for visit in door.log.unsaved(live=False)] == left
