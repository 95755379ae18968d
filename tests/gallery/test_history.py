import os
import random
import shutil
import sqlite3
import struct
import time
from contextlib import closing
from datetime import date, datetime

import pytest

from headturn import HeadturnError
from headturn.gallery import Gallery, NewPhoto
from headturn.gallery.history import store
from headturn.gallery.history.days import ONE_DAY, start_of, whole_days
from headturn.gallery.history.records import DAY_S, MOST_DAYS, Query, Retention, Span, Stranger, View, Visit
from headturn.gallery.history.search import Order
from tests.visiting import enrol, keep_visit

NOW = time.time()


def names(gallery):
    return [visit.who for visit in gallery.history.visits()]


def rows(gallery):
    with closing(sqlite3.connect(gallery.history.path)) as db:
        return db.execute("SELECT count(*) FROM visits").fetchone()[0]


@pytest.fixture
def visited(gallery):
    """Ada came, then Ben, then Cy."""
    for number, person in enumerate(enrol(gallery, "Ada", "Ben", "Cy")):
        keep_visit(gallery, person, NOW - 100 + number, 30 - number, f"{person.name}'s door")
    return gallery


def test_the_file_is_private_and_has_a_version(visited):
    assert os.name == "nt" or visited.history.path.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(visited.history.path)) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(HeadturnError, match=r"history .* newer Headturn"):
        names(visited)


def test_removing_erases_and_a_namesake_inherits_nothing(visited):
    visited.remove("Ben")
    enrol(visited, "Ben")
    assert names(visited) == ["Ada", "Cy"]
    assert b"Ben" not in visited.history.path.read_bytes()


def test_someone_with_the_same_photo_inherits_nothing(visited):
    visited.add("Double", [NewPhoto(b"a photo of Ben")])
    visited.remove("Ben")
    assert (names(visited), rows(visited)) == (["Ada", "Cy"], 2)


def test_visits_follow_renames_merges_and_their_undoing(visited):
    visited.add("Ada", [NewPhoto(b"another")])
    visited.rename("Ada", "Adah")
    visited.move_photo("Adah", visited.photo_ids("Adah")[0], "Cy")
    merged = visited.merge("Ben", "Adah")
    assert names(visited) == ["Adah", "Adah", "Cy"]
    visited.undo(merged)
    assert names(visited) == ["Adah", "Ben", "Cy"]
    visited.merge("Ben", "Adah")
    visited.remove_photo("Adah", visited.photo_ids("Adah")[0])
    assert names(visited) == ["Adah", "Adah", "Cy"]
    visited.remove("Adah")
    assert (names(visited), rows(visited)) == (["Cy"], 1)


def test_a_merge_keeps_the_visits_of_someone_whose_photo_others_have_too(visited):
    visited.add("Cy", [NewPhoto(b"a photo of Ben")])
    merged = visited.merge("Ben", "Ada")
    assert names(visited) == ["Ada", "Ada", "Cy"]
    visited.undo(merged)
    assert names(visited) == ["Ada", "Ben", "Cy"]


def test_a_gallery_from_elsewhere_shows_none_of_the_visits_and_loses_none(visited, tmp_path):
    backup = shutil.copy(visited.path, tmp_path / "backup")
    enrol(other := Gallery(tmp_path / "other"), "Cy", "Xi", "Yu")
    shutil.copy(other.path, visited.path)
    assert names(visited) == []
    visited.remove("Xi")
    shutil.copy(backup, visited.path)
    assert names(visited) == ["Ada", "Ben", "Cy"]


def test_a_damaged_history_does_not_keep_anyone_from_being_removed(visited, caplog):
    visited.history.path.write_bytes(b"not a database" * 100)
    visited.remove("Ben")
    assert visited.person("Ben") is None
    assert "could not be erased" in caplog.text


def test_visits_expire_and_strangers_sooner(gallery):
    (ada,), history = enrol(gallery, "Ada"), gallery.history
    history.set_retention(Retention(strangers=True))
    for days in (31, 29, 8, 6):
        start, stranger = NOW - days * DAY_S, Stranger("run", days)
        keep_visit(gallery, ada, start)
        history.save([Visit("door", True, start, start, stranger, best=View(0, (), 0, 0, b"face%d" % days))])
    assert names(gallery) == ["Ada", "Ada", "Ada", "Stranger 6"]
    history.expire()
    assert (rows(gallery), history.path.read_bytes().count(b"face")) == (4, 1)
    history.set_retention(Retention(7))
    assert (rows(gallery), history.path.read_bytes().count(b"face")) == (1, 0)
    history.set_retention(Retention(0))
    keep_visit(gallery, ada, NOW)
    assert rows(gallery) == 0


def test_searching_sorting_and_reading_in_batches(visited, monkeypatch):
    history = visited.history
    for column in ("who", "start", "where"):
        assert [visit.who for visit in history.first(2, Query(), Order(column, True))] == ["Cy", "Ben"]
    assert [visit.who for visit in history.first(1, Query(), Order("seconds"))] == ["Cy"]
    assert [visit.who for visit in history.visits(Query(text="BE"))] == ["Ben"]
    assert [visit.who for visit in history.visits(Query(NOW - 99.5, NOW - 98.5))] == ["Ada", "Ben"]
    keep_visit(visited, visited.person("Cy"), NOW - 99)
    monkeypatch.setattr(store, "_BATCH", 1)
    assert names(visited) == ["Ada", "Ben", "Cy", "Cy"]


@pytest.fixture
def berlin(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("Windows cannot change the time zone of one process")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_times_are_right_across_midnight_and_a_daylight_saving_change(gallery, berlin):
    ada, _ = enrol(gallery, "Ada", "Ben", at=datetime(2025, 10, 1).timestamp())
    gallery.history.set_retention(Retention(MOST_DAYS))
    for start, minutes in [
        ("2025-10-25T23:50+02:00", 20),
        ("2025-10-26T02:45+02:00", 30),  # the clocks go back in the middle of it
        ("2025-10-26T02:50+02:00", 5),  # at a second camera
        ("2025-10-26T23:30+01:00", 10),  # in the day's 25th hour
    ]:
        keep_visit(gallery, ada, datetime.fromisoformat(start).timestamp(), 60 * minutes, f"door {minutes}")
    gallery.history.save([], watched=[Span(start_of(date(2025, 10, 25)), start_of(date(2025, 10, 28)))])
    saturday, sunday, monday = (date(2025, 10, day) for day in (25, 26, 27))
    over_the_change = list(gallery.history.visits(whole_days(sunday, sunday)))[1].as_json()
    assert (over_the_change["end"], over_the_change["seconds"]) == ("2025-10-26T02:15:00.000+01:00", 1800)
    days = [[each.as_json() for each in gallery.history.summary(day)] for day in (saturday, sunday, monday)]
    assert [[each["seconds"] / 60 for each in day] for day in days] == [[10, 0], [50, 0], [0, 0]]
    assert (days[1][0]["first"], days[1][0]["last"]) == (
        "2025-10-26T00:00:00.000+02:00",
        "2025-10-26T23:40:00.000+01:00",
    )
    assert (days[1][1]["name"], days[1][1]["first"]) == ("Ben", None)


@pytest.fixture
def month(gallery):
    """A camera has run for 40 days, but for the fifth day ago. Ada came every day, and Ben never."""
    (ada,) = enrol(gallery, "Ada", at=NOW - 100 * DAY_S)
    enrol(gallery, "Ben", at=NOW - 10 * DAY_S)
    gallery.history.set_retention(Retention(60))
    starts = [start_of(date.today() - days * ONE_DAY) for days in range(40) if days != 5]
    visits = [Visit("door", True, start + 1, start + 2, ada.id) for start in starts]
    gallery.history.save(visits, watched=[Span(start, min(start + DAY_S - 9000, NOW)) for start in starts])
    return gallery.history


def absences(history, *days_ago):
    days = [history.summary(date.today() - days * ONE_DAY) for days in days_ago]
    return [day.gap or [each.name for each in day.absent] for day in days]


def test_nobody_is_absent_before_enrolling_or_on_a_day_without_a_camera(month):
    month.add("Ada", start_of(date.today() - 5 * ONE_DAY) + 60)
    assert absences(month, 0, 5, 20, 50, 61) == [["Ben"], "not watched", [], "not watched", "not kept whole"]


@pytest.mark.parametrize(
    ("erase", "today"),
    [
        (lambda history: [history.set_retention(Retention(days)) for days in (3, 90)], ["Ben"]),
        (lambda history: [history.set_retention(Retention(days)) for days in (0, 90)], "not kept whole"),
        (lambda history: history.clear(), "not kept whole"),
    ],
    ids=["shorter, then longer", "off and on", "cleared"],
)
def test_nobody_is_absent_on_a_day_that_was_erased(month, erase, today):
    erase(month)
    month.save([], watched=[Span(NOW, NOW + 1)])
    assert absences(month, 0, 3, 4, 9) == [today, *["not kept whole"] * 3]


def test_a_wrong_clock_erases_nothing_and_a_long_holiday_does_a_day_later(visited, monkeypatch):
    def rows_after(*days):
        for each in days:
            monkeypatch.setattr(time, "time", lambda each=each: NOW + each * DAY_S)
            names(visited), visited.history.expire(), visited.history.set_retention(Retention(29))
        return rows(visited)

    assert rows_after(365, 365.5, 0, 366.1, 3650, -9000, 0.1) == 3
    assert names(visited) == ["Ada", "Ben", "Cy"]
    assert (rows_after(1.2, 40, 40.5), names(visited)) == (3, [])
    assert rows_after(41.1) == 0


def test_a_shorter_rule_holds_at_once_after_a_weekend(visited, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW + 3 * DAY_S)
    visited.history.set_retention(Retention(2))
    assert rows(visited) == 0


def test_no_time_of_an_erased_visit_stays_in_the_file(gallery):
    chance, people = random.Random(3), enrol(gallery, *map(str, range(20)))
    visits = [Visit("door", True, at := NOW - chance.uniform(0, 9e5), at, p.id) for p in people * 60]
    gallery.history.save(visits)
    for person in people:
        gallery.remove(person.name)
        content = gallery.history.path.read_bytes()
        assert not [v for v in visits if v.visitor == person.id and struct.pack(">d", v.start) in content]


def test_visits_are_added_reassigned_and_deleted_by_hand(visited):
    history = visited.history
    ada, ben, _ = history.visits()
    added = history.add("cy", datetime.fromtimestamp(NOW - 900), NOW - 840)
    assert (added.who, round(added.seconds), added.source, added.by_hand) == ("Cy", 60, "", True)
    assert history.reassign(ada, "Ben").as_json() == ada.as_json() | {"name": "Ben", "by_hand": True}
    assert history.delete(ben.id).who == "Ben"
    assert [(v.who, v.by_hand) for v in history.visits()] == [("Cy", True), ("Ben", True), ("Cy", False)]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda history: history.add("Di", NOW), "Nobody called Di"),
        (lambda history: history.add("Ada", NOW, NOW - 1), "ends before"),
        (lambda history: history.add("Ada", float("nan")), "check its times"),
        (lambda history: history.add("Ada", NOW + DAY_S), "not come yet"),
        (lambda history: history.add("Ada", NOW - 31 * DAY_S), "kept for 30 days"),
        (lambda history: history.reassign(1, "Di"), "Nobody called Di"),
        (lambda history: history.reassign(4, "Ada"), "no such visit"),
        (lambda history: history.delete(2**70), "no such visit"),
    ],
)
def test_a_mistaken_correction_says_why_and_changes_nothing(visited, edit, cause):
    before = visited.history.path.read_bytes()
    with pytest.raises(HeadturnError, match=cause):
        edit(visited.history)
    assert visited.history.path.read_bytes() == before
