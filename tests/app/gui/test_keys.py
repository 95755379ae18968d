"""No key press erases anything."""

import shutil
import time

import pytest
from PyQt6.QtCore import Qt

from headturn.gallery.store import Gallery
from tests.visiting import keep_visit

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def stored():
    with Gallery() as gallery:
        return {p.name: p.photos for p in gallery.people()}, len(list(gallery.history.visits()))


@pytest.fixture
def user(launch, orl, tmp_path):
    """They have just enrolled a folder, which Undo would take back, and Ben has visited since."""
    for stem, photo in {"Ada_1": orl[5][0], "Ada_2": orl[5][1], "Ben O": orl[6][0]}.items():
        shutil.copy(photo, tmp_path / f"{stem}.pgm")
    user = launch()
    user.take_the_keyboard()
    user.drop(tmp_path)
    user.click(user.window.enrol.batch.start)
    user.wait(lambda: user.window.commands.undo.isEnabled() and len(user.session.directory) == 2)
    with Gallery() as gallery:
        keep_visit(gallery, gallery.person("Ben O"), time.time())
    return user


def test_typing_on_the_people_page_searches_and_no_key_on_any_page_erases(user):
    people = user.window.people
    user.window.enrol.batch.table.setFocus()
    user.go_to("People")
    user.press("Ben O")
    assert people.names.stringList() == ["Ben O"]
    user.press(Key.Key_Return, "Ada")  # the list has the focus now
    assert people.names.stringList() == ["Ada"]
    keys = [
        Key.Key_Space,
        Key.Key_Return,
        Key.Key_Delete,
        Key.Key_Space,
        Key.Key_Delete,
        Key.Key_Return,
        "b o",
    ]
    user.press(Key.Key_Return, Key.Key_Return)
    user.wait(lambda: user.session.album.selected)
    user.press(*keys)
    user.press(Key.Key_Escape, *keys)
    for title in ("Live", "Enrol", "People", "Visits", "Files", "Settings", "Enrol"):
        user.go_to(title)
        user.press(*keys)
    assert user.close()
    assert stored() == ({"Ada": 2, "Ben O": 1}, 1)


def test_an_undo_that_erases_says_what_and_asks(user):
    user.go_to("Live")
    user.press(Key.Key_Z, held=CONTROL)
    assert "2 people with all their visits, and 3 photos" in user.dialog().text.text()
    user.press(Key.Key_Space)
    assert stored() == ({"Ada": 2, "Ben O": 1}, 1)
    user.go_to("People")
    user.undo()
    user.wait(lambda: stored() == ({}, 0))
