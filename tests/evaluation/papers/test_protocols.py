import pytest

from headturn.errors import HeadturnError
from headturn.evaluation.papers.protocols import METHODS, run_protocol


@pytest.mark.parametrize("method", METHODS)
def test_every_method_trains_on_the_first_photos_and_names_the_rest(lay_out, method):
    result = run_protocol("orl", lay_out("s{}/{}.pgm".format), method, 6)
    assert (result.dataset, result.method, result.train) == ("orl", method, 6)
    assert (result.people, result.probes) == (3, 12)
    assert result.rank1 > 0.9


def test_probes_are_kept_out_of_training(lay_out):
    # Each person's last photo is filed under the next person, so only a leak could get it "right".
    folder = lay_out(lambda person, photo: f"{(person + (photo == 5)) % 3}/{photo}.png", photos=5)
    assert run_protocol("folders", folder, "crc", 4).rank1 == 0


@pytest.mark.parametrize(
    ("dataset", "name", "method", "train", "expected"),
    [
        ("ar", "W-{:03}-{:02}.bmp", "2dlda-fusion", None, ((50, 40), 9, 15, False)),
        ("fei", "{}-{:02}.jpg", "wsrc-dalm", None, ((16, 24), 8, 9, False)),
        ("fei", "{}-{:02}.jpg", "urc", None, ((24, 20), 13, 42, True)),
        ("fei", "{}-{:02}.jpg", "urc", 4, ((24, 20), 4, 30, False)),
        ("feret", "{}/{}.tif", "set-hull", None, ((16, 16), 3, 33, False)),
        ("folders", "{}/{}.png", "crc", None, ((50, 50), 7, 21, False)),
    ],
)
def test_size_and_split_follow_the_methods_paper(lay_out, dataset, name, method, train, expected):
    result = run_protocol(dataset, lay_out(name.format, photos=14), method, train)
    assert (result.image_size, result.train, result.probes, result.leave_one_out) == expected


@pytest.mark.parametrize(
    ("dataset", "method", "train", "fix"),
    [
        ("mnist", "crc", 1, "choose one of orl"),
        ("orl", "svm", 1, "choose one of crc"),
        ("orl", "crc", 0, "train on 1 or more"),
        ("orl", "crc", 3, "train on 2 or fewer"),
    ],
)
def test_bad_requests_say_the_fix(lay_out, dataset, method, train, fix):
    with pytest.raises(HeadturnError, match=fix):
        run_protocol(dataset, lay_out("s{}/{}.pgm".format, photos=3), method, train)


@pytest.mark.parametrize(("name", "photos"), [("{}/{}.png", 1), ("Ada/{}-{}.png", 2)])
def test_one_photo_each_or_one_person_is_too_little(lay_out, name, photos):
    with pytest.raises(HeadturnError, match="two people with two photos"):
        run_protocol("folders", lay_out(name.format, photos), "crc", None)


@pytest.mark.data
@pytest.mark.parametrize(
    ("dataset", "method", "train", "reference_error"),
    [
        ("orl", "crc", 3, 14.64),
        ("orl", "2dlda-fusion", 3, 12.14),
        ("georgia_tech", "2dlda-fusion", 10, 26.80),
        ("orl", "wsrc-dalm", 6, 5.0),
        ("orl", "urc", 5, 6.0),
        ("orl", "set-hull", 5, 6.5),
    ],
)
def test_errors_stay_within_a_point_of_the_reference(data, dataset, method, train, reference_error):
    result = run_protocol(dataset, data / dataset, method, train)
    assert 100 * (1 - result.rank1) <= reference_error + 1
