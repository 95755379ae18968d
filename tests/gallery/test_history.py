import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import pytest

from headturn import HeadturnError
from headturn.gallery import Gallery, NewPhoto
from headturn.gallery.history import store
from headturn.gallery.history.days import ONE_DAY, whole_days
from headturn.gallery.history.records import DAY_S, MOST_DAYS, Query, Retention, Stranger, Visit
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
        db.execute("PRAGMA user_version = 2")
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


def test_a_gallery_from_elsewhere_shows_only_its_own_peoples_visits_and_loses_none(visited, tmp_path):
    backup = shutil.copy(visited.path, tmp_path / "backup")
    enrol(other := Gallery(tmp_path / "other"), "Cy", "Xi", "Yu")
    shutil.copy(other.path, visited.path)
    assert [(visit.who, visit.source) for visit in visited.history.visits()] == [("Cy", "Cy's door")]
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
        history.save(
            [store.Saving(Visit("door", True, start, start, stranger), stranger, crop=b"face%d" % days)]
        )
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
    for column in ("who", "start", "source"):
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
        keep_visit(gallery, ada, datetime.fromisoformat(start).timestamp(), 60 * minutes)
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


@pytest.mark.parametrize(
    ("kept_days", "days_ago", "absent"),
    [(30, 5, ["Ada", "Ben"]), (30, 28, ["Ada"]), (30, 31, []), (0, 0, [])],
)
def test_nobody_is_absent_before_enrolling_or_on_a_day_not_kept_whole(gallery, kept_days, days_ago, absent):
    enrol(gallery, "Ada", at=NOW - 100 * DAY_S)
    enrol(gallery, "Ben", at=NOW - 10 * DAY_S)
    gallery.history.set_retention(Retention(kept_days))
    summary = gallery.history.summary(date.today() - days_ago * ONE_DAY)
    assert [(each.name, each.visits) for each in summary] == [(name, 0) for name in absent]


def test_a_history_of_format_1_opens_and_takes_changes(gallery, monkeypatch):
    gallery.folder.mkdir()
    for path, dump in (gallery.path, "format_1.sql"), (gallery.history.path, "history_format_1.sql"):
        with closing(sqlite3.connect(path)) as db:
            db.executescript(Path(__file__).with_name(dump).read_text(encoding="utf-8"))
    history, new_year = gallery.history, 1798761600
    monkeypatch.setattr(time, "time", lambda: new_year + DAY_S)
    assert history.retention() == Retention(90, strangers=True)
    assert [(v.who, v.source, v.start - new_year, v.seconds, v.solid) for v in history.visits()] == [
        ("Zoë", "Camera 0", 60, 12.5, True),
        ("李", "rtsp://door/live", 120, 3, False),
        ("Stranger 2", "Camera 0", 180, 4, False),
    ]
    assert history.crop_of(Stranger("5f1c0a9e3b7d2468", 2)) == b"face"
    keep_visit(gallery, gallery.person("Zoë"), new_year + 240)
    gallery.remove("李")
    assert (names(gallery), rows(gallery)) == (["Zoë", "Stranger 2", "Zoë"], 3)
