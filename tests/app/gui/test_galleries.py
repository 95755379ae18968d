"""The window never confuses one gallery with another."""

import shutil

import pytest

from headturn import Recogniser
from headturn.app.gui.state import files
from headturn.gallery.store import Gallery


@pytest.mark.parametrize("demo_first", [False, True])
def test_work_that_waits_for_one_gallery_never_runs_against_another(launch, enrolled, tmp_path, demo_first):
    user = launch(demo=demo_first, ready=False)
    files.export_people(user.session, tmp_path / "backup.jsonl")
    user.session.demo.leave() if demo_first else user.session.start_demo()
    user.wait(lambda: user.session.engine.recogniser and not user.session.tasks.unfinished)
    assert not (tmp_path / "backup.jsonl").exists()
    assert "was not done" in user.banner("warning")


def test_a_gallery_that_is_swapped_for_another_puts_no_name_on_the_wrong_face(
    launch, enrolled, video, orl, tmp_path
):
    with Recogniser(tmp_path / "other") as other:
        other.enrol("Eleven", orl[11][0])
        other.enrol("Other", next(photos[0] for number, photos in orl.items() if number not in (5, 11)))
    with Gallery() as own, Gallery(tmp_path / "other") as restored:
        assert own.revision() == restored.revision()
    user = launch(video)
    user.wait(lambda: user.viewer.ended)
    shutil.copy(restored.path, own.path)
    user.wait(lambda: user.names_on_screen() == ["Unknown", "Eleven"])
    assert user.window.people.names.stringList() == ["Eleven", "Other"]
    assert {row[4] for row in user.viewer.report.rows()} == {None, "Eleven"}


def test_an_export_replaces_another_file_only_when_told_to(launch, enrolled, video, orl, tmp_path):
    user = launch(video)
    user.wait(lambda: user.viewer.ended)
    commands = user.window.commands
    for command, toast in ((commands.export_results, "Saved"), (commands.export_people, "Exported")):
        photo = shutil.copy(orl[5][0], tmp_path / "photo.pgm")
        user.choose_file(command, photo)
        assert "left alone" in user.banner("file")
        assert photo.read_bytes() == orl[5][0].read_bytes()
        user.click(user.window.banners["file"].links[0])
        user.wait_for_toast(toast)
        assert b"ORL 5" in photo.read_bytes()
    user.choose_file(commands.export_results, enrolled / "gallery.sqlite")
    assert "belongs to a gallery" in user.banner("error")


def test_an_export_never_offers_to_replace_the_recording_that_is_showing(launch, enrolled, video):
    user = launch(video)
    user.wait(lambda: user.viewer.ended)
    commands, notices = user.window.commands, user.session.notices
    for command in (commands.export_results, commands.export_timeline, commands.export_people):
        user.choose_file(command, video)
        user.wait(lambda: notices.standing)
        assert list(notices.standing) == ["error"]
        assert "also a source" in user.banner("error")
        notices.dismiss("error")
