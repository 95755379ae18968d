import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

from headturn.errors import HeadturnError
from headturn.gallery import Gallery, NewPhoto, Person, StoredPhoto


def index(gallery):
    return [(photo_id, name) for photo_id, _, name, _ in gallery.listing()]


def crops(gallery, name):
    return [photo.crop for photo in gallery.photos(name)]


def test_a_gallery_that_does_not_exist_is_empty_and_is_not_created():
    with Gallery() as gallery:
        assert gallery.folder == Path(os.environ["HEADTURN_GALLERY"])
        assert gallery.people() == gallery.photos("Ada") == index(gallery) == []
        assert list(gallery.cached("a:1")) == []
        assert gallery.person("Ada") is gallery.photo(1) is None
        with pytest.raises(HeadturnError, match="Nobody called Ada"):
            gallery.remove("Ada")
    assert not gallery.folder.exists()
    with pytest.raises(HeadturnError, match="closed"):
        gallery.people()


def test_an_existing_name_gains_photos_but_no_duplicates(gallery):
    first = gallery.add(" Zoe\u0308", [NewPhoto(b"one"), NewPhoto(b"one")])
    again = gallery.add("ZOË", [NewPhoto(b"two"), NewPhoto(b"one", {"a:1": b"entry"})])
    assert gallery.people() == [again] == [Person(first.id, "Zoë", 2, first.added)]
    assert crops(gallery, "zoë") == [b"one", b"two"]
    assert list(gallery.cached("a:1")) == [(1, b"entry")]
    assert gallery.add("Ada", [NewPhoto(b"one")]).photos == 1
    assert [person.name for person in gallery.people()] == ["Ada", "Zoë"]


@pytest.mark.parametrize(("name", "photos"), [("", [NewPhoto(b"one")]), ("Ada", [])])
def test_enrolling_needs_a_name_and_a_photo(gallery, name, photos):
    with pytest.raises(HeadturnError):
        gallery.add(name, photos)
    assert gallery.person(name) is None
    assert not gallery.folder.exists()


def test_renaming_keeps_the_photos_and_never_merges_people(gallery):
    ada = gallery.add("ada", [NewPhoto(b"one")])
    gallery.add("Bo", [NewPhoto(b"two")])
    assert gallery.rename("ADA", "Ada").name == "Ada"
    with pytest.raises(HeadturnError, match="Bo is already enrolled"):
        gallery.rename("Ada", "bo")
    assert gallery.rename("Ada", "Cy").id == ada.id
    assert index(gallery) == [(1, "Cy"), (2, "Bo")]
    assert gallery.photo(1) == StoredPhoto(1, "Cy", b"one")


def test_ids_are_never_used_again_here_or_in_another_gallery(gallery):
    first = gallery.add("Ada", [NewPhoto(b"one")])
    gallery.remove("Ada")
    ids = {first.id, *(each.add("Ada", [NewPhoto(b"one")]).id for each in (gallery, Gallery()))}
    assert (index(gallery), len(ids)) == ([(2, "Ada")], 3)
    assert all(float(each) == each > 0 for each in ids)  # as a reader of JSON would hold it


def test_a_new_recipe_version_replaces_only_its_own_kind(gallery):
    gallery.add("Ada", [NewPhoto(crop, {"a:1": b"old", "b:1": b"other"}) for crop in (b"one", b"two")])
    gallery.put_cached("a:2", [(np.int64(2), b"new"), (99, b"of a removed photo")])
    assert list(gallery.cached("a:1")) == [(1, b"old")]
    assert list(gallery.cached("a:2")) == [(2, b"new")]
    assert list(gallery.cached("b:1", np.array([2, 99]))) == [(2, b"other")]
    assert list(gallery.cached("b:1", [])) == []


def test_streaming_the_cache_leaves_the_gallery_free_for_writers(gallery):
    gallery.add("Ada", [NewPhoto(b"%d" % n, {"a:1": b"%d" % n}) for n in range(450)])
    gallery.put_cached("b:1", gallery.cached("a:1"))
    assert list(gallery.cached("b:1")) == [(n + 1, b"%d" % n) for n in range(450)]


def test_the_revision_follows_people_and_not_the_cache(gallery):
    other = Gallery(gallery.folder)
    seen = [gallery.revision()]
    for change in (
        lambda: other.add("Ada", [NewPhoto(b"one")]),
        lambda: other.put_cached("a:1", [(1, b"entry")]),
        lambda: other.rename("Ada", "Bo"),
        lambda: other.remove("Bo"),
    ):
        change()
        seen.append(gallery.revision())
    assert seen[1] == seen[2]
    assert len(set(seen)) == 4


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_the_gallery_and_its_journal(gallery):
    modes = {}

    def photos():
        yield "Ada", NewPhoto(b"one")
        modes.update({path.name: path.stat().st_mode & 0o777 for path in gallery.folder.iterdir()})

    gallery.add_all(photos())
    assert modes == {"gallery.sqlite": 0o600, "gallery.sqlite-journal": 0o600}
    assert gallery.folder.stat().st_mode & 0o777 == 0o700
    gallery.path.chmod(0o644)
    gallery.rename("Ada", "Bo")
    assert gallery.path.stat().st_mode & 0o777 == 0o600


def test_removing_erases_names_photos_and_cache_from_every_file(gallery):
    chance = random.Random(1)
    numbers = list(range(150))

    def marked(number):
        return b"<%d>" % number * chance.randint(1, 3000)

    gallery.add_all((f"Old <{n}>", NewPhoto(marked(n), {"a:1": marked(n)})) for n in numbers)
    gallery.put_cached("a:2", [(n + 1, marked(n)) for n in numbers])
    chance.shuffle(numbers)
    for number in numbers[50:]:
        gallery.remove(gallery.rename(f"old <{number}>", f"{'x' * chance.randint(1, 80)}<{number}>").name)
    everything = b"".join(path.read_bytes() for path in gallery.folder.iterdir())
    assert {int(number) for number in set(re.findall(rb"<(\d+)>", everything))} == set(numbers[:50])
    assert list(gallery.folder.iterdir()) == [gallery.path]


def test_removing_erases_a_stale_copy_of_the_name_too(gallery):
    for name in ("Ada Lovelace", "Bo"):
        gallery.add(name, [NewPhoto(b"one")])
    with gallery.path.open("r+b") as file:
        file.seek(4096 + 2000)  # free space in the table of people, where rebalancing can leave a copy
        file.write(b"Ada Lovelace")
    gallery.remove("Ada Lovelace")
    assert b"ada lovelace" not in gallery.path.read_bytes().lower()
