"""Files that Headturn 0.1 and 0.2 wrote. They are frozen with words for crops, and get real faces here."""

import base64
import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

from headturn import HeadturnError, Recogniser
from headturn.gallery import Gallery, NewPhoto, database, import_gallery
from headturn.gallery.history.days import day_of
from headturn.gallery.history.records import DAY_S, Retention
from headturn.sources.photo import load_photo
from tests.recordings import jpeg

FROZEN = Path(__file__).with_name("frozen")
NEW_YEAR = 1798761600
PEOPLE = [("O'Neil", 1), ("Stranger 1", 1), ("Zoë 顔", 2), ("\u3164", 1)]  # two would be refused today
VISITS = [
    ("Zoë 顔", "Camera 0", 60, 12.5, True),
    ("Zoë 顔", "rtsp://door/live", 120, 12.5, False),
    ("O'Neil", "Camera 0", 180, 12.5, False),
    ("Stranger 2", "Camera 0", 300, 4, False),
]
# How those releases cut each ORL photo's crop.
CUTS = {
    b"photo 1": (5, 0, [[1.91, 0.0, 56.16], [0.0, 1.91, -6.49]]),
    b"photo 2": (5, 1, [[1.97, 0.07, 35.11], [-0.07, 1.97, -6.31]]),
    b"photo 3": (11, 0, [[1.77, 0.01, 48.1], [-0.01, 1.77, 10.04]]),
    b"photo 4": (12, 0, [[1.78, 0.0, 51.2], [0.0, 1.78, 4.44]]),
    b"photo 5": (16, 0, [[1.71, 0.08, 45.94], [-0.08, 1.71, 27.31]]),
}


@pytest.fixture(scope="module")
def crops(orl):
    return {
        word: jpeg(cv2.warpAffine(load_photo(orl[person][photo]), np.array(matrix), (256, 256)))
        for word, (person, photo, matrix) in CUTS.items()
    }


@pytest.fixture
def thaw(crops, tmp_path, monkeypatch):
    def thaw(release="0.2", folder=tmp_path / "old"):
        folder.mkdir()
        for name, dump in ("gallery", f"gallery_{release}.sql"), ("visits", f"history_{release}.sql"):
            if (FROZEN / dump).exists():
                script = (FROZEN / dump).read_text("utf-8")
                for word, crop in crops.items():
                    was, now = (hashlib.sha256(each).hexdigest() for each in (word, crop))
                    script = script.replace(was.upper(), now).replace(was[:24], now[:24])
                    script = script.replace(word.hex().upper(), crop.hex())
                with closing(sqlite3.connect(folder / f"{name}.sqlite")) as db:
                    db.executescript(script)
        return folder

    monkeypatch.setattr(time, "time", lambda: NEW_YEAR + DAY_S)
    return thaw


@pytest.fixture
def export(crops, tmp_path):
    """Both releases wrote the same bytes."""
    header, *lines = map(json.loads, (FROZEN / "export.jsonl").read_bytes().splitlines())
    for line in lines:
        crop = crops[base64.b64decode(line["crop"])]
        line["crop"] = base64.b64encode(crop).decode()
        line["sha256"] = hashlib.sha256(line["name"].encode() + b"\n" + crop).hexdigest()
    (tmp_path / "people.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in (header, *lines)))
    return tmp_path / "people.jsonl"


def contents(gallery):
    visits = [(v.who, v.source, v.start - NEW_YEAR, v.seconds, v.solid) for v in gallery.history.visits()]
    return [(person.name, person.photos) for person in gallery.people()], visits


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def names_given(recogniser, orl):
    return [recogniser.identify(orl[number][2])[0].name for number in (5, 11, 6)]


@pytest.mark.parametrize(("release", "visits"), [("0.1", []), ("0.2", VISITS)])
def test_a_gallery_opens_whole_names_people_and_takes_changes(thaw, export, orl, release, visits):
    with Recogniser(thaw(release)) as recogniser:
        assert dict(recogniser.gallery.cached("learned:1"))[2] == b"stale"
        assert contents(recogniser.gallery) == (PEOPLE, visits)
        assert names_given(recogniser, orl) == ["Zoë 顔", "O'Neil", None]
        assert recogniser.import_people(export).photos == 0
        assert recogniser.rename("Stranger 1", "Twelve").added.timestamp() == NEW_YEAR
        assert recogniser.remove("\u3164").photos == 1
        assert recogniser.gallery.photo_ids(recogniser.enrol("New", orl[6][0]).person.name) == (7,)


def test_an_export_imports_whole_and_its_people_get_their_visits_back(thaw, export, orl):
    folder = thaw()
    (folder / "gallery.sqlite").unlink()
    with Recogniser(folder) as recogniser:
        assert contents(recogniser.gallery) == ([], VISITS[3:])
        recogniser.import_people(export)
        assert contents(recogniser.gallery) == (PEOPLE, VISITS)
        assert names_given(recogniser, orl) == ["Zoë 顔", "O'Neil", None]


def test_a_history_keeps_its_choices_its_pictures_and_its_attendance(thaw):
    gallery = Gallery(thaw())
    history = gallery.history
    assert history.retention() == Retention(90, strangers=True)
    assert [history.crop_of(visit) for visit in history.visits()] == [None, None, None, b"face"]
    summary = history.summary(day_of(NEW_YEAR + 60))
    assert [len(each) for each in (summary.came, summary.absent, summary.strangers)] == [2, 2, 1]
    gallery.remove("Zoë 顔")
    assert contents(gallery)[1] == VISITS[2:]


def test_a_backup_of_the_old_gallery_has_the_same_people_as_the_upgraded_one(thaw, tmp_path):
    gallery = Gallery(thaw())
    backup = shutil.copy(gallery.path, tmp_path)
    ids = gallery.roster().people.keys()
    gallery.rename("O'Neil", "Neil")
    gallery.add("Zoë 顔", [NewPhoto(b"another")])
    shutil.copy(backup, gallery.path)
    assert (gallery.roster().people.keys(), contents(gallery)) == (ids, (PEOPLE, VISITS))


def test_visits_find_someone_whom_the_history_knew_under_another_name(thaw):
    gallery = Gallery(thaw())
    with closing(sqlite3.connect(gallery.path)) as db, db:
        db.execute("UPDATE people SET name = 'Misspelt', key = 'misspelt' WHERE id = 4")  # an older backup
    assert contents(gallery)[1][2][0] == "Misspelt"


@pytest.mark.parametrize("obstacle", ["query_only = ON", "max_page_count = 1"], ids=["read-only", "full"])
def test_files_that_cannot_be_written_open_whole_and_stay_as_they_are(thaw, monkeypatch, obstacle):
    folder = thaw()
    before = files_in(folder)
    with monkeypatch.context() as patch, Gallery(folder) as gallery:
        patch.setattr(database, "_SETTINGS", (*database._SETTINGS, obstacle))
        assert contents(gallery) == contents(gallery) == (PEOPLE, VISITS)
        ids = gallery.roster().people.keys()
        with pytest.raises(HeadturnError, match="space"):
            gallery.add("Ada", [NewPhoto(bytes(500_000))])
    assert files_in(folder)["visits.sqlite"] == before["visits.sqlite"]
    assert obstacle != "query_only = ON" or files_in(folder) == before
    assert Gallery(folder).roster().people.keys() == ids


def test_threads_that_open_it_at_once_upgrade_it_once(thaw):
    folder = thaw()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: contents(Gallery(folder)), range(4))) == [(PEOPLE, VISITS)] * 4


DIES_AT_A_STATEMENT = """if True:
    import itertools, os, sqlite3, sys
    from headturn.gallery import Gallery
    connect = sqlite3.connect
    for last, folder in zip(itertools.count(1, 9), sys.argv[1:]):
        if os.fork():
            print(os.waitstatus_to_exitcode(os.wait()[1]))
            continue
        count = itertools.count()
        def dying(*arguments, **options):
            db = connect(*arguments, **options)
            db.execute("PRAGMA cache_size = 1")  # so that the file itself is half rewritten
            db.set_trace_callback(lambda sql: sql[0] not in "PSW" and next(count) == last and os._exit(9))
            return db
        sqlite3.connect = dying
        Gallery(folder).history.retention()
        os._exit(0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_an_upgrade_that_is_killed_at_any_point_loses_nothing(thaw, tmp_path):
    folders = [thaw(folder=tmp_path / str(number)) for number in range(10)]
    ended = subprocess.run([sys.executable, "-u", "-c", DIES_AT_A_STATEMENT, *folders], capture_output=True)
    codes = ended.stdout.split()
    assert (codes.count(b"9") > 5, codes[-1]) == (True, b"0")
    assert [contents(Gallery(folder)) for folder in folders] == [(PEOPLE, VISITS)] * 10


def test_an_old_export_imports_twice_without_change(export, gallery):
    assert [import_gallery(gallery, export).photos for _ in range(2)] == [5, 0]
