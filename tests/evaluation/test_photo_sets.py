import os
import re
from html.parser import HTMLParser
from pathlib import Path

import PIL.Image
import pytest

from headturn.evaluation.splits import read_split

PEOPLE = (5, 6, 11, 12)
QUICKLY = ("--descriptor", "texture", "--json")
MARKED_UP = "<script>Zoë & 顔" if os.name == "posix" else "&lt;Zoë & 顔"


def put(photo, path):
    """No photo makes a blank one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (PIL.Image.open(photo) if photo else PIL.Image.new("L", (92, 112), 128)).save(path)


@pytest.fixture
def folders(orl, tmp_path):
    for person in PEOPLE:
        for number in range(3):
            put(orl[person][number], tmp_path / "set" / f"s{person}" / f"{number}.png")
    return tmp_path / "set"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_folders_are_ranked_and_named_by_halves_without_touching_a_gallery(evaluate, folders, tmp_path):
    run = evaluate("folders", folders, "--json", "--gallery", tmp_path / "mine")
    figures = run.figures
    assert (run.code, figures["dataset"], figures["method"]) == (0, "folders", "cdm")
    assert [figures[key] for key in ("rank1", "named", "wrongly_named", "strangers_named")] == [1, 1, 0, 0]
    assert [figures["counts"][key] for key in ("people", "probes", "stranger_probes")] == [4, 8, 8]
    assert figures["settings"]["descriptor"] == "learned"
    assert "openvino" in figures["versions"]
    assert not (tmp_path / "mine").exists()
    assert not Path(os.environ["HEADTURN_GALLERY"]).exists()


def test_pointing04_enrols_the_first_series_frontal_photo_and_probes_the_second(evaluate, orl, tmp_path):
    for person in PEOPLE:
        stem = f"personne{person:02}"
        put(None, tmp_path / stem / f"{stem}100-90+0.jpg")
        put(orl[person][0], tmp_path / stem / f"{stem}146+0+0.jpg")
        put(None, tmp_path / stem / f"{stem}292+60-90.jpg")
        for folder in stem, "Front":
            put(orl[person][0], tmp_path / folder / f"{stem}246+0+0.jpg")
    figures = evaluate("pointing04", tmp_path, *QUICKLY).figures
    assert (figures["rank1"], figures["rank1_within_45_30"], figures["faces_not_found"]) == (0.5, 1, 0.5)
    assert [(row["degrees"], row["rank1"]) for row in figures["by_yaw"]] == [(-90, 0), (0, 1)]
    assert [(row["degrees"], row["probes"]) for row in figures["by_pitch"]] == [(-60, 4), (0, 4)]


def test_cfp_probes_only_profiles_and_takes_a_method_as_its_classifier(evaluate, orl, tmp_path):
    for person in PEOPLE:
        for name in "frontal/01", "frontal/02", "profile/01":
            photo = None if name == "frontal/02" else orl[person][0]
            put(photo, tmp_path / "Data" / "Images" / f"{person:03}" / f"{name}.jpg")
    figures = evaluate("cfp", tmp_path, "--method", "src", *QUICKLY).figures
    assert (figures["method"], figures["settings"]["classifier"]) == ("src", "src")
    assert (figures["rank1"], figures["counts"]["probes"]) == (1, 4)


def test_lfw_takes_people_with_one_photo_as_strangers(evaluate, orl, tmp_path):
    photos = {"A": [orl[5][0]] * 2, "B": [orl[6][0]] * 3, "C": [orl[11][0]], "Double_of_A": [orl[5][0]]}
    for name, own in photos.items():
        for number, photo in enumerate(own, 1):
            put(photo, tmp_path / "lfw" / name / f"{name}_{number:04}.jpg")
    figures = evaluate("lfw", tmp_path, *QUICKLY).figures
    assert (figures["named"], figures["strangers_named"]) == (1, 0.5)
    assert [figures["counts"][key] for key in ("people", "probes", "stranger_probes")] == [2, 3, 2]


@pytest.mark.parametrize(
    ("dataset", "first", "frontal"),
    [("yale_b", "yaleB01_P00A+000E-20.png", "yaleB01_P00A+000E+00.png"), ("fei", "1-01.jpg", "1-11.jpg")],
)
def test_the_frontal_photo_enrols(tmp_path, dataset, first, frontal):
    for name in first, frontal:
        put(None, tmp_path / name)
    split = read_split(dataset, tmp_path)
    assert [shot.path.name for shot in split.enrolled + split.probes] == [frontal, first]


def test_a_failed_enrolment_and_a_damaged_probe_count_as_errors(evaluate, folders):
    put(None, folders / "s5" / "0.png")
    (folders / "s6" / "1.png").write_bytes(b"not a photo")
    run = evaluate("folders", folders, "--json")
    assert (run.code, run.figures["rank1"]) == (1, 5 / 8)
    assert (run.figures["counts"]["failed_enrolments"], run.figures["counts"]["unreadable"]) == (1, 1)
    assert run.err.count("0.png was not enrolled") == run.err.count("1.png is empty or not a photo") == 1


def test_train_enrols_more_photos_and_figures_are_given_in_words(evaluate, folders):
    out = evaluate("folders", folders, "--train", 2, "--paper").out
    assert "(as published) on folders: 4 people, 4 probes" in out
    assert re.search(r"Rank-1: \d+\.\d%", out)
    assert "descriptor pixels" in out


def test_another_method_follows_its_paper(evaluate, folders, tmp_path):
    figures = evaluate(
        "orl", folders, "--method", "crc", "--train", 2, "--json", "--report", tmp_path
    ).figures
    assert (figures["method"], figures["probes"], figures["image_size"]) == ("crc", 4, [50, 50])
    assert f"{figures['rank1']:.1%}" in Page(tmp_path / "index.html").text


def test_the_report_stands_alone_and_shows_mistakes_with_names_escaped(evaluate, folders, orl, tmp_path):
    put(orl[16][0], folders / MARKED_UP / "0.png")
    put(orl[5][0], folders / MARKED_UP / f"1{MARKED_UP}.png")
    evaluate("folders", folders, "--report", tmp_path / "new" / "report", *QUICKLY)
    page = Page(tmp_path / "new" / "report" / "index.html")
    assert "Wrong name" in page.text
    assert f"1{MARKED_UP}.png" in page.text
    assert page.tags.count("svg") == 4
    assert "script" not in page.tags
    assert page.links
    assert all(link.startswith("data:image/jpeg") for link in page.links)


def test_a_set_without_any_face_still_gets_its_figures_and_report(evaluate, tmp_path):
    for name in "a/1.png", "a/2.png":
        put(None, tmp_path / "set" / name)
    run = evaluate("folders", tmp_path / "set", "--report", tmp_path, *QUICKLY)
    assert (run.figures["rank1"], run.figures["faces_not_found"]) == (0, 1)
    assert "No face found" in Page(tmp_path / "index.html").text


@pytest.mark.parametrize(
    ("arguments", "code", "advice"),
    [
        (["mnist"], 2, "choose one of pointing04"),
        (["orl", "--method", "magic"], 2, "choose one of cdm"),
        (["pie"], 2, "a paper's method"),
        (["cfp", "--method", "2dlda-fusion"], 2, "another method"),
        (["lfw", "--method", "crc", "--classifier", "src"], 2, "only one"),
        (["orl", "--train", "0"], 2, "--train"),
        (["orl", "--train", "3"], 1, "train on fewer"),
        (["pointing04"], 1, "files like person"),
        (["cfp"], 1, "files like 001/frontal"),
        (["biwi"], 1, "Biwi's root"),
    ],
)
def test_bad_input_is_refused_with_advice(evaluate, folders, arguments, code, advice):
    run = evaluate(arguments[0], folders, *arguments[1:])
    assert (run.code, run.out) == (code, "")
    assert advice in run.err


def test_methods_are_put_side_by_side_each_titled_by_what_it_is(evaluate, folders, tmp_path):
    run = evaluate("lfw", folders, "--method=paper", "--method=cdm", "--method=src", "--report", tmp_path)
    titles = ["pixels + RLS_CR (as published)", "learned + RLS_CR (the default)", "learned + SRC"]
    assert [line.split("  ")[0] for line in run.out.splitlines()[-4:]] == ["Method", *titles]
    text = Page(tmp_path / "index.html").text
    assert "3 methods on lfw" in text
    assert all(f"{title} on lfw: 4 people" in text for title in titles)


def test_a_papers_own_protocol_is_not_passed_off_as_the_same_test(evaluate, folders):
    assert "its own split" in evaluate("folders", folders, "--method=cdm", "--method=crc").out
