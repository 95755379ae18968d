import sqlite3
from contextlib import closing

import pytest

from headturn.errors import HeadturnError
from headturn.gallery import NewPhoto


@pytest.fixture
def gallery(gallery):
    gallery.add("Ada", [NewPhoto(b"first of Ada"), NewPhoto(b"second of Ada", {"a:1": b"its entry"})])
    gallery.add("Bo", [NewPhoto(b"first of Bo"), NewPhoto(b"first of Ada")])
    gallery.add("Cy", [NewPhoto(b"only of Cy")])
    return gallery


def owners(gallery):
    return {person.name: gallery.photo_ids(person.name) for person in gallery.people()}


EDITS = {
    "add": (lambda g: g.add_photo("ada", NewPhoto(b"third")), {"Ada": (1, 2, 6), "Bo": (3, 4), "Cy": (5,)}),
    "enrol": (
        lambda g: g.add_photo("Di", NewPhoto(b"x")),
        {"Ada": (1, 2), "Bo": (3, 4), "Cy": (5,), "Di": (6,)},
    ),
    "rename": (lambda g: g.change_name("Cy", "Di"), {"Ada": (1, 2), "Bo": (3, 4), "Di": (5,)}),
    "remove photo": (lambda g: g.remove_photo("Ada", 2), {"Ada": (1,), "Bo": (3, 4), "Cy": (5,)}),
    "move": (lambda g: g.move_photo("Ada", 2, "Cy"), {"Ada": (1,), "Bo": (3, 4), "Cy": (2, 5)}),
    "move a double": (lambda g: g.move_photo("Bo", 4, "Ada"), {"Ada": (1, 2), "Bo": (3,), "Cy": (5,)}),
    "move to new": (
        lambda g: g.move_photo("Ada", 2, "Di"),
        {"Ada": (1,), "Bo": (3, 4), "Cy": (5,), "Di": (2,)},
    ),
    "move the last": (lambda g: g.move_photo("Cy", 5, "Bo"), {"Ada": (1, 2), "Bo": (3, 4, 5)}),
    "merge": (lambda g: g.merge("Bo", "Ada"), {"Ada": (1, 2, 3), "Cy": (5,)}),
}


@pytest.mark.parametrize(("edit", "expected"), EDITS.values(), ids=EDITS)
def test_each_edit_is_undone_exactly_and_only_once(gallery, edit, expected):
    before, revision = (gallery.people(), gallery.listing()), gallery.revision()
    change = edit(gallery)
    assert owners(gallery) == expected
    assert gallery.revision() != revision
    gallery.undo(change)
    assert (gallery.people(), gallery.listing()) == before
    with pytest.raises(HeadturnError, match="changed since"):
        gallery.undo(change)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda g: g.remove_photo("Cy", 5), "only photo"),
        (lambda g: g.remove_photo("Ada", 3), "has no photo 3"),
        (lambda g: g.remove_photo("Ada", 2**70), "has no photo"),
        (lambda g: g.merge("Ada", "ADA"), "Both names"),
        (lambda g: g.merge("Ada", "Di"), "Nobody called Di"),
        (lambda g: g.move_photo("Ada", 1, "Unknown"), "stranger"),
        (lambda g: g.rename("Ada", " unknown"), "stranger"),
    ],
)
def test_a_mistaken_edit_says_why_and_changes_nothing(gallery, edit, cause):
    before = gallery.path.read_bytes()
    with pytest.raises(HeadturnError, match=cause):
        edit(gallery)
    assert gallery.path.read_bytes() == before


def test_many_changes_are_undone_together_or_not_at_all(gallery):
    before = owners(gallery)
    made = [gallery.add_photo(name, NewPhoto(b"%d" % n)) for n, name in enumerate(["Di", "Cy", "Di", "Ed"])]
    later = gallery.remove_photo("Di", 6)
    with pytest.raises(HeadturnError, match="Di has been changed"):
        gallery.undo(*made)
    assert gallery.person("Ed")
    gallery.undo(later)
    gallery.undo(*made)
    assert owners(gallery) == before


def test_undoing_never_brings_back_someone_who_was_removed(gallery):
    change = gallery.remove_photo("Ada", 2)
    gallery.remove("Ada")
    with pytest.raises(HeadturnError):
        gallery.undo(change)
    assert b"second of Ada" not in gallery.path.read_bytes()


def test_a_removed_photo_and_a_merged_name_leave_the_file(gallery):
    gallery.rename("Cy", "Cyrus the Great")
    gallery.remove_photo("Ada", 2)
    gallery.merge("Cyrus the Great", "Bo")
    content = gallery.path.read_bytes()
    assert not [trace for trace in (b"second of Ada", b"its entry", b"yrus the") if trace in content]


def test_a_damaged_photo_can_be_removed(gallery):
    with closing(sqlite3.connect(gallery.path)) as db, db:
        db.execute("UPDATE photos SET crop = 'rot' WHERE id = 2")
    gallery.remove_photo("Ada", 2)
    assert [photo.id for photo in gallery.photos("Ada")] == [1]


def test_an_older_gallerys_unknown_can_be_renamed(gallery):
    gallery.add("Unknown", [NewPhoto(b"x")])
    assert gallery.rename("unknown", "Di").photos == 1


def test_a_name_that_was_freed_and_given_again_goes_back_to_its_first_owner(gallery):
    before = owners(gallery)
    gallery.undo(gallery.change_name("Cy", "Di"), gallery.add_photo("Cy", NewPhoto(b"a newcomer")))
    assert owners(gallery) == before
