import io

import numpy as np
import PIL.Image
import pytest

from headturn import HeadturnError, Recogniser, Settings
from headturn.core.rotation import Pose
from headturn.gallery.records import NewPhoto
from headturn.gallery.store import Gallery
from headturn.pipeline import loading, template_index
from headturn.pipeline.enrolment.portraits import advice
from headturn.sources.photo import load_photo
from tests.faces import ENROLLED, head_of, view_of
from tests.recordings import jpeg, scene


@pytest.fixture
def group(orl):
    return np.hstack(
        [scene(orl[p][0], (300, 340), scale=scale) for p, scale in ((10, 2), (22, 2), (35, 2.8))]
    )


def test_a_photo_that_will_not_do_says_why_and_changes_nothing(recogniser, orl, group):
    before = recogniser.gallery.path.read_bytes()
    for photo, cause in (
        (np.full((300, 300, 3), 90, np.uint8), "No face"),
        (group, "3 faces"),
        (scene(orl[10][0], (160, 120), scale=0.35), "pixels tall"),
    ):
        with pytest.raises(HeadturnError, match=cause):
            recogniser.enrol("New", photo)
    assert recogniser.gallery.path.read_bytes() == before


@pytest.mark.parametrize(("pick", "person"), [(1, 10), ("centre", 22), ("largest", 35)])
def test_the_picked_face_is_the_one_enrolled(recogniser, orl, group, pick, person):
    recogniser.enrol("Picked", group, pick)
    assert [p for p in (10, 22, 35) if recogniser.identify(orl[p][1])[0].name == "Picked"] == [person]


def test_an_off_frontal_photo_works(recogniser, finder, orl):
    recogniser.enrol("Turned", view_of(head_of(finder, orl[22][0]), Pose(28, 10, 12)))
    assert recogniser.identify(orl[22][3])[0].name == "Turned"


def test_an_existing_name_gains_a_photo_and_keeps_the_old_one(recogniser, orl):
    (first,) = recogniser.gallery.photos("ORL 5")
    assert "now has 2" in recogniser.enrol("ORL 5", orl[5][1]).message
    assert "already has" in recogniser.enrol("ORL 5", orl[5][1]).message
    assert first in recogniser.gallery.photos("ORL 5")


def test_the_stored_crop_has_no_metadata_and_no_bystander(recogniser, orl, tmp_path):
    pair = np.hstack([load_photo(orl[person][0])[:, 10:82] for person in (10, 22)]).repeat(3, 0).repeat(3, 1)
    exif = PIL.Image.Exif()
    exif[0x010F] = "A camera maker"
    PIL.Image.fromarray(pair).save(tmp_path / "pair.jpg", exif=exif)
    portrait = recogniser.portrait(tmp_path / "pair.jpg", pick=1)
    assert not PIL.Image.open(io.BytesIO(portrait.crop)).getexif()
    assert np.abs(portrait.rgb[110:150, -15:].astype(int) - 128).max() <= 2


def test_someone_replaced_under_the_same_name_leaves_nothing_behind(recogniser, orl):
    recogniser.remove("ORL 5")
    recogniser.enrol("ORL 5", orl[22][0])
    assert [recogniser.identify(orl[person][1])[0].name for person in (5, 22)] == [None, "ORL 5"]


def test_export_then_import_gives_the_same_results(recogniser, orl, tmp_path):
    recogniser.export_people(tmp_path / "people")
    with Recogniser(tmp_path / "elsewhere") as other:
        other.import_people(tmp_path / "people")
        for photo in (orl[5][3], orl[27][8], orl[40][0]):
            assert other.identify(photo)[0].as_json() == recogniser.identify(photo)[0].as_json()


def test_an_import_with_a_faceless_crop_opens_whole_and_points_to_it(recogniser, tmp_path):
    recogniser.gallery.add("Wall", [NewPhoto(jpeg(np.full((256, 256, 3), 90, np.uint8)))])
    recogniser.export_people(tmp_path / "people")
    with Recogniser(tmp_path / "elsewhere") as other:
        assert other.import_people(tmp_path / "people").people == len(ENROLLED) + 1
        assert [photo.name for photo in other.unfit_photos()] == ["Wall"]


def test_a_new_model_rebuilds_templates_and_a_stopped_rebuild_resumes(enrolled_gallery, orl, monkeypatch):
    monkeypatch.setattr(loading, "TEMPLATE_VERSION", -1)
    monkeypatch.setattr(template_index, "REBUILT_PER_SAVE", 3)

    def stop(*_):
        raise InterruptedError

    totals = []
    with Recogniser(enrolled_gallery, Settings("texture")) as recogniser:
        with pytest.raises(InterruptedError):
            recogniser.refresh(stop)
        recogniser.refresh(lambda task, done, total: totals.append(total))
        assert recogniser.identify(orl[5][0])[0].name == "ORL 5"
    assert set(totals) == {len(ENROLLED) - 3}


def test_another_programs_changes_are_picked_up(recogniser, orl):
    assert recogniser.identify(orl[6][1])[0].name == "ORL 6"
    with Gallery(recogniser.gallery.folder) as other:
        other.rename("ORL 6", "Six")
    assert recogniser.identify(orl[6][1])[0].name == "Six"


def test_advice_names_what_to_change(finder, orl):
    def advice_on(rgb):
        return advice(rgb, finder.find(rgb))

    head = head_of(finder, orl[5][0])
    good = view_of(head, Pose(0, 0))
    assert advice_on(good) is None
    assert "dark" in advice_on(good // 5)
    assert "closer" in advice_on(view_of(head, Pose(0, 0), face_px=55))
    assert "straight" in advice_on(view_of(head, Pose(35, 0)))
