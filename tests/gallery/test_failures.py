"""Kills, full disks, damage and other writers never cost a gallery anything."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from headturn.errors import HeadturnError
from headturn.gallery import Gallery, NewPhoto, database

TWO_PHOTOS = [NewPhoto(bytes([n]) * 100, {"a:1": bytes([n])}) for n in range(2)]
PRELUDE = """
import itertools, sys
from headturn.errors import HeadturnError
from headturn.gallery import Gallery, NewPhoto, export_gallery
gallery, tag = Gallery(sys.argv[1]), sys.argv[2]
photos = [NewPhoto(bytes([n]) * 25_000, {"a:1": bytes([n]) * 60_000}) for n in range(2)]
"""
ENDLESS_CHANGES = """
print(flush=True)
for n in itertools.count():
    for change in (
        lambda: gallery.add(f"{tag} {n}", photos),
        lambda: gallery.rename(f"{tag} {n}", f"{tag} {n} renamed"),
        lambda: n % 4 and gallery.remove(f"{tag} {n} renamed"),
    ):
        change()
        print("+", end="", flush=True)
"""


def start(code, gallery, tag):
    command = [sys.executable, "-c", PRELUDE + code, gallery.folder, str(tag)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def names_after(changes, tag):
    rounds, step = divmod(changes, 3)
    kept = {f"{tag} {n} renamed" for n in range(0, rounds, 4)}
    return kept | [set(), {f"{tag} {rounds}"}, {f"{tag} {rounds} renamed"}][step]


def sql(gallery, script):
    with closing(sqlite3.connect(gallery.path)) as db:
        db.executescript(script)


def test_sixty_kills_at_random_moments_lose_nothing(tmp_path):
    chance = random.Random(8)
    for kill in range(60):
        if kill % 6 == 0:  # so that some kills hit a gallery's creation
            folder, earlier = tmp_path / str(kill), set()
        with Gallery(folder) as gallery:
            with start(ENDLESS_CHANGES, gallery, kill) as writer:
                assert writer.stdout.readline()
                time.sleep(chance.uniform(0, 0.04 if kill % 6 else 0.004))
                assert writer.poll() is None
                writer.kill()
                confirmed = len(writer.stdout.read())
            people = gallery.people()
            names = {person.name for person in people}
            assert names in [earlier | names_after(done, kill) for done in (confirmed, confirmed + 1)]
            assert all(len(gallery.photos(name)) == 2 for name in names)
            assert [entry[0] for _, entry in gallery.cached("a:1")] == [0, 1] * len(people)
            # A first write checks the whole file.
            earlier = names | {gallery.add(f"after {kill}", TWO_PHOTOS).name}
            assert list(folder.iterdir()) == [gallery.path]


def test_processes_and_threads_write_at_once(gallery):
    code = """for n in range(15):
        gallery.add(f"{tag} {n}", photos)
        gallery.add("Shared", [NewPhoto(f"{tag} {n}".encode())])
    """

    def write(tag):
        for n in range(15):
            gallery.add(f"{tag} {n}", TWO_PHOTOS)
            gallery.add("Shared", [NewPhoto(f"{tag} {n}".encode())])
            assert all(person.photos == 2 for person in gallery.people() if person.name != "Shared")

    with start(code, gallery, "a") as one, start(code, gallery, "b") as two, ThreadPoolExecutor(2) as pool:
        list(pool.map(write, "cd"))
    assert one.returncode == two.returncode == 0
    assert len(gallery.people()) == 61
    assert gallery.person("Shared").photos == 60


def test_a_gallery_that_stays_locked_is_reported(gallery, monkeypatch):
    gallery.add("Ada", TWO_PHOTOS)
    monkeypatch.setattr(database, "BUSY_LIMIT_S", 0)
    with closing(sqlite3.connect(gallery.path)) as db:
        db.execute("BEGIN IMMEDIATE")
        with pytest.raises(HeadturnError, match="Another program"):
            gallery.remove("Ada")
    assert gallery.remove("Ada").photos == 2


def test_a_full_disk_changes_nothing(gallery, monkeypatch):
    gallery.add("Ada", TWO_PHOTOS)
    before = gallery.path.read_bytes()
    monkeypatch.setattr(database, "_SETTINGS", (*database._SETTINGS, "max_page_count = 40"))
    with pytest.raises(HeadturnError, match="free some space"):
        gallery.add("Bo", [NewPhoto(b"fits"), NewPhoto(bytes(500_000))])
    assert gallery.path.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on file size to set")
def test_writes_that_the_system_refuses_part_way_change_nothing(gallery):
    gallery.add("Ada", TWO_PHOTOS)
    before = gallery.path.read_bytes()
    code = """if True:
    import resource
    def attempt(change, limit):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
        try:
            change()
        except HeadturnError as error:
            print(error)
    attempt(lambda: export_gallery(gallery, gallery.folder / "export"), 100)
    for limit in range(0, 200_000, 20_000):
        attempt(lambda: gallery.add("Bo", photos), limit)
    """
    with start(code, gallery, "") as writer:
        assert ["space" in line for line in writer.stdout] == [True] * 11
    assert [person.name for person in gallery.people()] == ["Ada"]
    assert {path: path.read_bytes() for path in gallery.folder.iterdir()} == {gallery.path: before}


def rewrite(change):
    return lambda gallery: gallery.path.write_bytes(change(gallery.path.read_bytes()))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (rewrite(lambda _: b"x"), "damaged"),
        (rewrite(lambda _: b"a shopping list\n" * 500), "damaged"),
        (rewrite(lambda content: content[: len(content) // 2]), "damaged"),
        (rewrite(lambda content: content[:4096] + bytes(4096) + content[8192:]), "damaged"),
        (lambda gallery: sql(gallery, "PRAGMA application_id = 0; PRAGMA user_version = 0"), "not a gallery"),
        (lambda gallery: sql(gallery, "DROP TABLE cache"), "damaged"),
        (lambda gallery: sql(gallery, "CREATE TRIGGER t INSERT ON people BEGIN SELECT 1; END"), "damaged"),
        (lambda gallery: sql(gallery, "PRAGMA user_version = 3"), "newer Headturn"),
    ],
)
def test_a_damaged_or_newer_gallery_is_reported_and_never_overwritten(gallery, harm, message):
    gallery.add("Ada", TWO_PHOTOS)
    harm(gallery)
    before = gallery.path.read_bytes()
    for use in (Gallery.people, lambda g: g.add("Bo", TWO_PHOTOS), lambda g: g.remove("Ada")):
        with pytest.raises(HeadturnError, match=message):
            use(Gallery(gallery.folder))
    assert gallery.path.read_bytes() == before


def test_damage_where_a_write_would_not_look_still_stops_it(gallery):
    gallery.add("Ada", [NewPhoto(b"x" * 25_000)])
    rewrite(lambda content: content[:-12288] + bytes(12288))(gallery)
    with pytest.raises(HeadturnError, match="damaged"):
        Gallery(gallery.folder).rename("Ada", "Bo")


def test_a_photo_whose_bytes_changed_is_reported_and_can_be_removed(gallery):
    gallery.add("Ada", [NewPhoto(b"the crop")])
    rewrite(lambda content: content.replace(b"the crop", b"the drop"))(gallery)
    with pytest.raises(HeadturnError, match="photo of Ada is damaged"):
        gallery.photos("Ada")
    assert gallery.remove("Ada").photos == 1


def test_a_file_in_place_of_the_folder_is_reported(gallery):
    gallery.folder.touch()
    with pytest.raises(HeadturnError, match="choose a folder"):
        gallery.add("Ada", TWO_PHOTOS)
