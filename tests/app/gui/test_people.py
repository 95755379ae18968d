import threading

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QAbstractButton, QLabel

from headturn.gallery.records import NewPhoto
from headturn.gallery.store import Gallery
from headturn.outputs.sink import Sink


def test_ten_thousand_people_are_listed_and_searched_and_only_those_on_screen_are_read(launch, enrolled):
    with Gallery() as gallery:
        crop = gallery.photos("ORL 5")[0].crop
        gallery.add_all((f"Copy {number:05}", NewPhoto(crop)) for number in range(9_998))
    user = launch(ready=False)
    people = user.window.people
    user.select_person("Copy 09000")
    assert people.count.text() == "10,000 people"
    user.wait(lambda: len(user.session.thumbnails) > 10)
    people.search.setText("orl")
    assert people.names.stringList() == ["ORL 11", "ORL 5"]
    assert people.count.text() == "2 of 10,000 people"
    assert len(user.session.thumbnails) < 200


def test_changes_by_another_program_reach_a_paused_frame_and_all_that_is_remembered(launch, enrolled, video):
    user = launch(video)
    user.wait(lambda: user.viewer.ended)
    with Gallery() as gallery:
        gallery.remove("ORL 11")
        gallery.rename("ORL 5", "Five")
    user.wait_for_names("Five", "Unknown")
    assert user.window.people.names.stringList() == ["Five"]
    user.wait(lambda: [lane[0].name for lane in user.viewer.lanes() if lane[0].name] == ["Five"])
    assert "ORL" not in str(user.viewer.report.rows())
    user.wait(lambda: not any("ORL" in each.text() for each in user.window.findChildren(QLabel)))


def test_a_taken_name_is_refused_and_a_removal_can_be_called_off(launch, enrolled):
    user = launch()
    user.select_person("ORL 5")
    user.window.people.rename.trigger()
    user.answer("orl 11")
    assert "already enrolled" in user.banner("error")
    user.window.people.remove.trigger()
    user.qtbot.keyClick(user.dialog(), Qt.Key.Key_Return)
    assert user.close()
    with Gallery() as gallery:
        assert [person.name for person in gallery.people()] == ["ORL 11", "ORL 5"]


def test_an_export_brings_a_removed_person_back(launch, enrolled, video, tmp_path):
    user = launch(video)
    user.select_person("ORL 5")
    user.choose_file(user.window.commands.export_people, tmp_path / "people.jsonl")
    user.wait_for_toast("Exported 2 people")
    user.window.people.remove.trigger()
    user.answer()
    user.wait_for_names("Unknown", "ORL 11")
    user.drop(tmp_path / "people.jsonl")
    user.wait_for_toast("Added 1 person")
    user.wait_for_names("ORL 5", "ORL 11")


def test_a_change_made_while_the_last_frame_is_on_its_way_reaches_it(launch, enrolled, video, orl):
    with Gallery() as gallery:
        gallery.remove("ORL 5")
    at_last_frame, go_on = threading.Event(), threading.Event()

    class Holding(Sink):
        def write(self, result, source):
            if result.frame.number == 19:
                at_last_frame.set()
                go_on.wait()

    user = launch(video, csv=Holding())
    user.wait(at_last_frame.is_set)
    user.session.engine.recogniser.enrol("ORL 5", orl[5][0])
    user.wait(lambda: user.session.directory.has("ORL 5") and not user.session.tasks.unfinished)
    go_on.set()
    user.wait(lambda: user.viewer.ended)
    user.wait_for_names("ORL 5", "ORL 11")


def test_a_photo_can_be_added_to_someone(launch, enrolled, orl):
    user = launch()
    user.select_person("ORL 5")
    user.window.people.add_photo.trigger()
    user.choose_file(user.window.commands.enrol_photos, orl[5][2])
    naming = user.window.enrol.naming
    user.wait(naming.isVisible)
    assert naming.save.text() == "Add this photo"
    user.click(naming.save)
    user.wait(lambda: user.session.directory.find("ORL 5").photos == 2)


def test_the_window_fits_800_pixels(launch, video):
    user = launch(video)
    user.wait(lambda: user.viewer.result)
    user.session.preferences.set_advanced(True)
    for place in range(user.window.pages.count()):
        user.window.show_page(user.window.pages.widget(place))
        user.wait(lambda: user.window.minimumSizeHint().width() <= 800)


def test_no_label_reads_markup_and_every_button_has_a_name(launch):
    window = launch(ready=False).window
    assert {each.textFormat() for each in window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    buttons = [each for each in window.findChildren(QAbstractButton) if each.isVisible()]
    assert len(buttons) > 5
    assert all(each.accessibleName() for each in buttons)
