import re
import shutil

import numpy as np
import PIL.Image
import pytest
from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtWidgets import QApplication

from headturn.app.gui.enrol.batch_table import NAME, PHOTO, RESULT
from headturn.app.gui.enrol.camera_step import READY
from headturn.app.gui.images import to_qimage
from headturn.app.gui.state.draft import Step
from headturn.gallery.store import Gallery
from headturn.sources.photo import load_photo
from tests.app.gui.driving import LEFT
from tests.recordings import jpeg, scene


def test_a_newcomer_is_enrolled_recognised_renamed_and_removed(launch, camera, orl):
    user = launch()
    window = user.window
    user.wait(lambda: window.live.stage.placeholder.title.text() == "Welcome to Headturn")

    user.session.open(camera.url)
    user.wait_for_names("Unknown")
    user.wait(lambda: window.live.hint.isVisible() and "Click a face" in window.live.hint.text())
    user.click(window.live.tabs.buttons["why"])
    user.wait(window.live.why.enrol.isVisible)

    user.drop(orl[5][0])
    user.name_the_face("ORL 5")
    user.wait_for_names("ORL 5")
    user.wait(lambda: window.live.why.name.text() == "ORL 5")
    user.wait(lambda: window.live.why.comparison.explanation)
    assert window.live.why.comparison.explanation.views
    assert re.match(r"Similarity [01]\.\d\d; a name needs 0\.\d\d\.", window.live.why.reason.text())

    user.select_person("ORL 5")
    window.people.rename.trigger()
    user.answer("<b>顔</b> & co")
    user.wait_for_names("<b>顔</b> & co")

    user.wait(lambda: len(user.session.thumbnails))
    window.people.remove.trigger()
    user.answer()
    user.wait(lambda: not len(user.session.directory))
    assert user.names_on_screen() == ["Unknown"]
    assert not len(user.session.thumbnails)
    assert window.live.why.comparison.explanation is None
    user.wait(lambda: user.viewer.selected.match.photo_count == 0)
    assert user.names_on_screen() == ["Unknown"]


def test_the_face_that_is_clicked_in_a_group_photo_is_the_one_enrolled(launch, pair, video, tmp_path):
    (tmp_path / "group.jpg").write_bytes(jpeg(pair))
    user = launch()
    user.drop(tmp_path / "group.jpg")
    user.wait(user.window.enrol.group.isVisible)
    user.click_face(user.window.enrol.group, 1)
    user.name_the_face("ORL 11")
    user.click(user.window.enrol.done)
    user.drop(video)
    user.wait_for_names("Unknown", "ORL 11")
    assert max(user.viewer.result.faces, key=lambda face: face.box.x).name == "ORL 11"


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"not a photo", "not a photo"), (jpeg(np.full((200, 200, 3), 128, np.uint8)), "No face was found")],
    ids=["broken", "faceless"],
)
def test_a_bad_photo_is_explained_and_the_next_one_works(launch, orl, tmp_path, content, words):
    (tmp_path / "bad.jpg").write_bytes(content)
    user = launch()
    user.drop(tmp_path / "bad.jpg")
    assert words in user.banner("error")
    user.drop(orl[5][0])
    user.wait(lambda: user.session.draft.step == Step.NAME)
    assert not user.window.banners["error"].isVisible()


def test_a_pasted_photo_gives_a_head_that_turns_with_the_mouse(launch, orl, qtbot):
    user = launch(ready=False)
    QApplication.clipboard().setImage(to_qimage(load_photo(orl[5][0])))
    user.window.commands.paste.trigger()
    table, head = user.session.draft.turntable, user.window.enrol.naming.head
    user.wait(lambda: table.view_rgba is not None)
    QApplication.clipboard().clear()
    before = table.view_rgba
    qtbot.mousePress(head, LEFT, pos=QPoint(50, 100))
    qtbot.mouseMove(head, QPoint(500, 100))
    qtbot.mouseRelease(head, LEFT)
    assert head.pose.yaw < -45  # dragged to the right, it faces the right
    user.wait(lambda: not np.array_equal(table.view_rgba, before))


def test_the_camera_gives_guidance_and_takes_the_photo(launch, camera, orl):
    camera.jpegs = [jpeg(scene(orl[11][0], (320, 320), scale=0.8))]
    user = launch(camera.url)
    user.wait_for_names("Unknown")
    user.window.commands.enrol_camera.trigger()
    step = user.window.enrol.camera
    user.wait(lambda: step.guidance.text() == "Come closer")
    camera.jpegs = [jpeg(scene(orl[11][0], (320, 320)))]
    user.session.sources.retry()
    user.wait(lambda: step.guidance.text() == READY)
    user.click(step.capture)
    user.name_the_face("ORL 11")
    user.wait_for_names("ORL 11")
    assert user.window.live.isVisible()


def test_clicking_a_named_face_offers_to_add_the_view_to_them(launch, enrolled, camera):
    user = launch(camera.url)
    user.wait_for_names("ORL 5")
    stage = user.window.live.stage
    user.click_face(stage.view, 0)
    offers = {offer.text(): offer for offer in stage.menu.actions()}
    held, number = stage.view.marks, user.viewer.result.frame.number
    user.wait(lambda: user.viewer.result.frame.number > number + 2)
    assert stage.view.marks is held
    stage.menu.close()
    user.wait(lambda: stage.view.marks is not held)
    assert "Enrol this face…" in offers
    offers["Add this view to ORL 5…"].trigger()
    user.click(user.window.enrol.naming.save)
    user.wait(lambda: user.session.directory.find("ORL 5").photos == 2)


def test_a_folder_lists_each_files_result_and_a_group_in_it_can_be_settled(launch, orl, pair, tmp_path):
    PIL.Image.open(orl[6][0]).save(tmp_path / "ORL 6.png")
    (tmp_path / "Empty.jpg").touch()
    (tmp_path / "ORL 5.jpg").write_bytes(jpeg(pair))
    user = launch()
    user.drop(tmp_path)
    step = user.window.enrol.batch
    user.wait(step.isVisible)
    assert step.heading.text() == "Found 3 photos of 3 people"
    user.click(step.start)
    user.wait(lambda: step.heading.text() == "Enrolled 1 of 3 photos" and not user.session.batch.task)
    results = [step.table.rows.index(index, RESULT).data() for index in range(3)]
    assert "empty or not a photo" in results[0]
    assert results[1:] == ["It shows 2 faces; double-click to choose one.", "Enrolled ORL 6."]

    step.table.activated.emit(step.table.rows.index(1, RESULT))
    user.wait(user.window.enrol.group.isVisible)
    user.qtbot.keyClick(user.window.enrol.group, "1")
    user.click(user.window.enrol.naming.save)
    user.wait(lambda: step.isVisible() and user.session.directory.has("ORL 5"))
    assert step.heading.text() == "Enrolled 2 of 3 photos"


def test_a_folder_can_take_the_largest_face_of_each_photo(launch, orl, tmp_path):
    faces = [scene(orl[6][0], (240, 320), scale=1.2), scene(orl[5][0], (240, 320))]
    (tmp_path / "Ada.jpg").write_bytes(jpeg(np.hstack(faces)))
    user = launch()
    user.drop(tmp_path)
    step = user.window.enrol.batch
    user.click(step.start)
    user.wait(lambda: step.heading.text() == "Enrolled 0 of 1 photo" and step.largest.isEnabled())
    user.qtbot.mouseClick(step.largest, LEFT, pos=QPoint(8, step.largest.height() // 2))
    user.click(step.start)
    user.wait(lambda: user.session.directory.has("Ada"))
    assert [user.session.engine.recogniser.identify(orl[p][1])[0].name for p in (5, 6)] == ["Ada", None]


def test_a_folders_faces_show_and_its_names_are_edited_or_left_out_in_place(launch, orl, tmp_path, qtbot):
    files = {"Ada_1": orl[5][0], "Ada_2": orl[5][1], "IMG_0042": orl[6][0], "Oops": orl[11][0]}
    for stem, photo in files.items():
        shutil.copy(photo, tmp_path / f"{stem}.pgm")
    user = launch()
    user.drop(tmp_path)
    step, batch, directory = user.window.enrol.batch, user.session.batch, user.session.directory
    user.wait(lambda: len(batch.glimpses) == 4)
    assert all(batch.glimpses.of(row.path).thumbnail.std() > 10 for row in batch.rows)
    table = step.table
    assert [table.rows.index(row, NAME).data() for row in range(4)] == ["Ada", "Ada", "Type a name", "Oops"]

    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.rows.index(2, NAME)).center())
    qtbot.keyClicks(table.focusWidget(), "Ben")
    qtbot.keyClick(table.focusWidget(), Qt.Key.Key_Return)
    user.wait(lambda: batch.rows[2].name == "Ben")
    table.setCurrentIndex(table.rows.index(3, PHOTO))
    qtbot.keyClick(table, Qt.Key.Key_Space)
    assert step.heading.text() == "Found 3 photos of 2 people"
    user.click(step.start)
    user.wait(lambda: [(p.name, p.photos) for p in directory.search()] == [("Ada", 2), ("Ben", 1)])

    user.undo()
    user.wait(lambda: not len(directory) and step.start.isVisible())


def test_six_faces_of_one_photo_are_named_one_after_another(launch, orl, tmp_path):
    people = (5, 6, 11, 12, 16, 18, 22)
    group = np.hstack([scene(orl[number][0], (220, 300)) for number in people])
    (tmp_path / "group.jpg").write_bytes(jpeg(group))
    user = launch()
    page = user.window.enrol
    user.drop(tmp_path / "group.jpg")
    for place in (3, 0, 5, 1, 4, 2):
        user.wait(page.group.isVisible)
        user.click_face(page.group, place)
        user.wait(page.naming.isVisible)
        assert page.naming.photo.rgb is not None
        user.name_the_face(f"ORL {people[place]}")
    names = [f"ORL {number}" for number in people[:6]]
    assert [mark.text for mark in page.group.marks] == [*names, "7"]
    user.click(page.done)
    assert user.window.people.isVisible()
    assert [user.session.engine.recogniser.identify(orl[p][1])[0].name for p in people] == [*names, None]


@pytest.fixture
def importing(launch, orl, tmp_path):
    """A user whose import of 130 photos has saved its first few."""
    for number, photos in orl.items():
        shutil.copytree(photos[0].parent, tmp_path / f"ORL {number}")
    user = launch()
    user.drop(tmp_path)
    user.click(user.window.enrol.batch.start)
    user.wait(lambda: user.session.batch.tally["enrolled"])
    return user


def photos_saved():
    with Gallery() as gallery:
        return sum(len(gallery.photos(person.name)) for person in gallery.people())


def test_a_stopped_import_lists_just_what_it_saved_and_offers_to_go_on(importing):
    step, batch = importing.window.enrol.batch, importing.session.batch
    importing.click(step.stop)
    importing.wait(step.start.isVisible)
    assert step.heading.text().startswith("Stopped.")
    assert photos_saved() == batch.tally["enrolled"] < 130


def test_undo_during_an_import_does_not_take_back_an_older_change(importing):
    step, batch = importing.window.enrol.batch, importing.session.batch
    importing.click(step.stop)
    importing.wait(lambda: not batch.task and importing.window.commands.undo.isEnabled())
    saved = batch.tally["enrolled"]
    importing.click(step.start)
    importing.wait(lambda: batch.tally["enrolled"] > saved)
    assert batch.task
    assert not importing.window.commands.undo.isEnabled()


def test_closing_during_an_import_ends_its_threads_and_leaves_the_gallery_whole(importing):
    assert importing.close()
    assert 0 < photos_saved() < 130
