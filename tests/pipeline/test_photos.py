import numpy as np
import PIL.Image
import pytest

from headturn import HeadturnError, Recogniser, Settings
from headturn.core.rotation import Pose
from headturn.sources.photo import load_photo
from tests.faces import ENROLLED, STRANGERS, head_of, name_of, view_of
from tests.recordings import scene


def names_in(recogniser, photos):
    return [faces[0].name for faces in recogniser.identify_many(photos)]


@pytest.mark.parametrize(
    ("descriptor", "least_named"), [("learned", 0.95), ("texture", 0.5), ("pixels", 0.02)]
)
def test_people_are_named_and_strangers_are_not(enrolled_gallery, orl, descriptor, least_named):
    with Recogniser(enrolled_gallery, Settings(descriptor)) as recogniser:
        called = {person: names_in(recogniser, orl[person][1:]) for person in orl}
    assert all(set(called[person]) == {None} for person in STRANGERS)
    assert all(set(called[person]) <= {None, name_of(person)} for person in ENROLLED)
    assert np.mean([name is not None for person in ENROLLED for name in called[person]]) >= least_named


@pytest.mark.parametrize("descriptor", ["learned", "texture"])
def test_strangers_stay_unknown_with_one_person_enrolled(tmp_path, orl, descriptor):
    with Recogniser(tmp_path, Settings(descriptor)) as recogniser:
        recogniser.enrol("ORL 5", orl[5][0])
        assert set(names_in(recogniser, [photo for p in orl if p != 5 for photo in orl[p][:3]])) == {None}
        assert "ORL 5" in names_in(recogniser, orl[5][1:])


def test_nobody_is_named_by_an_empty_gallery(tmp_path, orl):
    with Recogniser(tmp_path) as recogniser:
        (face,) = recogniser.identify(orl[5][0])
    assert (face.name, face.best) == (None, None)


def test_a_group_is_named_from_left_to_right(recogniser, orl):
    group = np.hstack([scene(orl[person][2], (240, 300)) for person in (16, 35, 5)])
    assert [face.name for face in recogniser.identify(group)] == ["ORL 16", None, "ORL 5"]


@pytest.mark.parametrize("yaw", [-60, 60])
def test_a_turned_head_is_named(recogniser, finder, orl, yaw):
    assert recogniser.identify(view_of(head_of(finder, orl[26][4]), Pose(yaw, 0)))[0].name == "ORL 26"


def test_lookalikes_are_warned_of_and_neither_is_named(recogniser, orl):
    twin = load_photo(orl[5][0])[:, ::-1]
    assert recogniser.enrol("Twin", twin).lookalike == "ORL 5"
    assert set(names_in(recogniser, orl[5][1:5])) == {None}


def test_a_mask_never_gives_a_wrong_name_and_one_more_photo_helps(recogniser, orl):
    def masked(photo):
        rgb = load_photo(photo).copy()
        rgb[68:104, 16:78] = 200
        return rgb

    for person in (*ENROLLED, *STRANGERS):
        assert {face.name for face in recogniser.identify(masked(orl[person][1]))} <= {None, name_of(person)}
    before = recogniser.identify(masked(orl[12][1]))[0].score
    assert recogniser.enrol("orl 12 ", masked(orl[12][0])).person.photos == 2
    after = recogniser.identify(masked(orl[12][1]))[0]
    assert (after.name, after.score > before) == ("ORL 12", True)


@pytest.mark.parametrize("classifier", ["crc", "src", "lrc", "urc", "esrc", "wsrc-dalm", "set-hull"])
def test_the_other_classifiers_name_people_and_no_strangers(enrolled_gallery, orl, classifier):
    with Recogniser(enrolled_gallery, Settings(classifier=classifier)) as recogniser:
        assert names_in(recogniser, [orl[p][1] for p in (6, 26, 22, 35)]) == ["ORL 6", "ORL 26", None, None]


def test_every_kind_of_file_gives_the_same_name(recogniser, orl, tmp_path):
    upright = PIL.Image.fromarray(scene(orl[18][1]))
    sideways = PIL.Image.Exif()
    sideways[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "phone.JPG", exif=sideways)
    upright.convert("CMYK").save(tmp_path / "print.jpg")
    upright.convert("P").save(tmp_path / "palette.png")
    upright.convert("RGBA").save(tmp_path / "alpha.webp")
    upright.save(tmp_path / "really avif.jpg", "AVIF")
    PIL.Image.fromarray(np.array(upright.convert("L"), np.uint16) * 257).save(tmp_path / "deep.tif")
    faces = [face for (face,) in recogniser.identify_many(sorted(tmp_path.glob("*.*")))]
    assert [face.name for face in faces] == ["ORL 18"] * 6
    assert np.ptp([face.box for face in faces], axis=0).max() < 8


def test_an_array_that_is_not_rgb_bytes_is_refused(recogniser):
    with pytest.raises(HeadturnError, match="RGB bytes"):
        recogniser.identify(np.zeros((100, 100, 3)))


def test_a_name_can_be_explained(recogniser, orl):
    rgb = load_photo(orl[6][2])
    (face,) = recogniser.identify(rgb)
    explanation = recogniser.explain(rgb, face)
    assert explanation.threshold < face.score
    assert all(view.shape == explanation.probe_rgb.shape for view in explanation.views.values())
    assert len(explanation.views) >= 4
