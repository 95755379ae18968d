"""Making a mistake in the window, noticing it, and undoing it."""

import numpy as np
import pytest
from PyQt6.QtCore import Qt

from headturn import Recogniser, Settings
from headturn.app.gui.live.evidence import residual_as_text
from headturn.app.gui.live.reasons import reason_in_words
from headturn.app.gui.state.thumbnails import close_up
from headturn.core.decision import Decision, Reason
from headturn.core.dictionary import Candidate
from headturn.gallery.store import Gallery
from headturn.pipeline.enrolment.portraits import make_portrait
from headturn.sources.photo import load_photo
from tests.faces import blurred_photo
from tests.recordings import write_biwi


def counts(user):
    return {person.name: person.photos for person in user.session.directory.search()}


def test_a_wrong_photo_is_questioned_added_noticed_and_put_right(launch, enrolled, orl):
    user = launch()
    naming, album = user.window.enrol.naming, user.session.album
    user.drop(orl[22][0])
    user.wait(naming.isVisible)
    naming.name.setText("orl 5")
    user.click(naming.save)
    user.wait(lambda: not user.session.draft.is_busy)
    offered, theirs = (face.rgb for face in user.dialog().faces)
    assert (offered is naming.photo.rgb, theirs is not None, counts(user)["ORL 5"]) == (True, True, 1)
    user.answer()
    user.wait(lambda: counts(user)["ORL 5"] == 2)

    page = user.open_person("ORL 5")
    assert album.selected is album.photos[1]
    assert "does not look like their other photos" in page.problem.text()
    user.wait(lambda: album.turntable.view_rgba is not None)
    page.remove_photo.trigger()
    user.answer()
    user.wait(lambda: len(album.photos) == 1 and not page.problem.isVisible())
    user.undo()
    user.wait(page.problem.isVisible)

    page.move_photo.trigger()
    user.answer("Someone")
    user.wait(lambda: counts(user) == {"ORL 11": 1, "ORL 5": 1, "Someone": 1})
    assert user.session.engine.recogniser.identify(orl[22][1])[0].name == "Someone"


def test_a_duplicate_is_explained_merged_and_brought_back(launch, enrolled, camera, orl):
    with Recogniser() as recogniser:
        recogniser.enrol("Again", orl[5][0])
    user = launch(camera.url)
    why, recogniser = user.window.live.why, user.session.engine.recogniser
    user.click(user.window.live.tabs.buttons["why"])
    user.wait(lambda: "merge them" in why.reason.text())
    assert (user.names_on_screen(), why.name.text() == "ORL 5") == (["Unknown"], False)
    assert {caption for caption, _ in why.comparison.pictures} == {"This face", "ORL 5", "Again"}
    user.click(why.merge)
    user.wait(lambda: all(face.rgb is not None for face in user.dialog().faces))
    user.answer()
    user.wait_for_names("ORL 5")
    assert why.name.text() == "ORL 5"
    user.wait(lambda: counts(user) == {"ORL 11": 1, "ORL 5": 1})
    user.undo()
    user.wait(lambda: counts(user) == {"Again": 1, "ORL 11": 1, "ORL 5": 1})
    assert user.session.engine.recogniser is recogniser


def test_an_unfit_photo_of_an_older_gallery_is_pointed_to_and_replaced(launch, enrolled, orl):
    with Gallery() as gallery:
        gallery.add("Blur", [blurred_photo(gallery.photos("ORL 5")[0].crop)])
    user = launch()
    people = user.window.people
    user.window.show_page(people)
    user.click(people.only_unfit)
    assert (people.warning.text().startswith("1 person has"), people.names.stringList()) == (True, ["Blur"])
    user.drop(orl[22][0])
    user.name_the_face("Blur")
    user.wait(lambda: counts(user)["Blur"] == 2)
    page = user.open_person("Blur")
    assert "blurred" in page.problem.text()
    page.remove_photo.trigger()
    user.answer()
    page.back.trigger()
    user.wait(lambda: not people.warning.isVisible() and len(people.names.stringList()) == 3)


def test_removing_a_person_is_final_and_closes_their_page(launch, enrolled):
    user = launch()
    page = user.open_person("ORL 5")
    page.edits.rename.trigger()
    user.answer("Five")
    user.wait(lambda: page.name.text() == "Five" and user.window.commands.undo.isEnabled())
    page.edits.remove.trigger()
    user.answer()
    user.wait(lambda: not page.isVisible())
    assert (user.window.commands.undo.isEnabled(), user.session.album.photos) == (False, [])


@pytest.mark.parametrize("final", ["removal", "import"])
def test_after_a_change_that_is_final_undo_does_not_take_back_an_older_one(
    launch, enrolled, orl, tmp_path, final
):
    with Recogniser(tmp_path / "other") as other:
        other.enrol("ORL 6", orl[6][0])
        other.export_people(tmp_path / "six.jsonl")
    user = launch()
    user.drop(orl[22][0])
    user.name_the_face("ORL 22")
    assert user.window.commands.undo.isEnabled()
    user.session.editor.remove("ORL 5") if final == "removal" else user.drop(tmp_path / "six.jsonl")
    user.wait_for_toast(("Removed", "Added"))
    assert not user.window.commands.undo.isEnabled()


def test_a_stranger_is_shown_beside_nobodys_photo_unless_advanced(launch, enrolled, video):
    with Gallery() as gallery:
        gallery.remove("ORL 5")
    user = launch(video)
    user.wait(lambda: user.viewer.ended and sorted(user.names_on_screen()) == ["ORL 11", "Unknown"])
    user.window.live.show_tab("why")
    why = user.window.live.why
    user.viewer.select(min(user.viewer.result.faces, key=lambda face: face.box.x))
    user.wait(lambda: why.name.text().startswith("Stranger") and why.comparison.explanation)
    assert ([caption for caption, _ in why.comparison.pictures], why.plot.isVisible()) == (
        ["This face"],
        False,
    )
    user.session.preferences.set_advanced(True)
    user.wait(why.plot.isVisible)
    assert why.comparison.pictures[-1][0] == "Nearest's photo"


def test_the_paper_and_biwi_turn_advanced_on_and_turning_it_off_resets_what_it_hides(launch, pair, tmp_path):
    user = launch(settings=Settings(paper=True), ready=False)
    settings, preferences = user.window.settings, user.session.preferences
    user.window.show_page(settings)
    assert settings.classifier.isVisible()
    preferences.choose(classifier="crc")
    settings.advanced.buttons["off"].click()
    assert (preferences.settings, settings.classifier.isVisible()) == (Settings(), False)
    user.session.open(str(write_biwi(tmp_path / "01", [pair] * 2)))
    user.wait(lambda: preferences.is_advanced)
    assert not preferences.choices.advanced


def test_the_focus_ring_sits_on_the_choice_and_arrows_move_both(launch):
    user = launch(ready=False)
    settings = user.window.settings
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    user.window.show_page(settings)
    buttons = settings.segments["strictness"].buttons
    assert not buttons["strict"].hasFocus()
    buttons["balanced"].setFocus()
    user.qtbot.keyClick(buttons["balanced"], Qt.Key.Key_Right)
    assert (user.session.preferences.choices.strictness, buttons["lenient"].hasFocus()) == ("lenient", True)


def test_every_reason_has_a_sentence_of_its_own():
    ada, bo = Candidate(1, "{Ada}", 1, 0.1, 0.528), Candidate(2, "Bo", 2, 0.2, 0.5)
    sentences = {reason: reason_in_words(Decision(reason, ada, 0.531, bo)) for reason in Reason}
    assert len(set(sentences.values())) == len(Reason)
    assert "0.528; a name needs 0.531" in sentences[Reason.NOT_ALIKE]
    assert "Bo and {Ada}" in sentences[Reason.RIVAL]


@pytest.mark.parametrize(
    ("residual", "text"), [(1e-5, "0.00"), (12.34, "12.3"), (998.7, "999"), (999.7, "> 999")]
)
def test_a_residual_is_a_plain_number(residual, text):
    assert residual_as_text(residual) == text


def test_a_tight_photos_thumbnail_has_no_black_wedge(finder, orl):
    crop = make_portrait(finder, np.maximum(load_photo(orl[10][3]), 60), None).rgb
    assert (crop[40:-40, 40:-40].max(axis=2) < 20).mean() > 0.02
    assert close_up(crop).min() > 30
