import csv
import json
import os
import shutil
import subprocess
import sys

import av
import pytest

from headturn.gallery.store import Gallery
from headturn.models.store import BLAZEFACE, LANDMARKS, model_path
from tests.faces import blurred_photo
from tests.recordings import AWKWARD_NAME, scene, write_biwi, write_images, write_video

FACE_FIELDS = {"box", "yaw", "pitch", "roll", "cell", "name", "best", "score"}


def in_new_process(*arguments, before=(), **environment):
    command = [*before, sys.executable, "-m", "headturn", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=300)


def test_a_persons_life_in_the_gallery(headturn, orl, tmp_path):
    name = "[bold]Zoë 顔[/bold]"
    assert headturn("enroll", name, orl[5][0])[:2] == (0, [f"{orl[5][0]}: Enrolled {name}."])
    code, (found,), _ = headturn("identify", orl[5][1], "--json")
    assert (code, found["file"], found["faces"][0]["name"]) == (0, str(orl[5][1]), name)
    assert found["faces"][0].keys() >= FACE_FIELDS
    assert headturn("rename", name, "Five")[0] == headturn("export", tmp_path / "people")[0] == 0
    assert headturn("remove", "five")[:2] == (0, ["Removed Five."])
    assert headturn("people", "--json")[1] == []
    assert headturn("import", tmp_path / "people")[0] == 0
    assert [(p["name"], p["photos"]) for p in headturn("people", "--json")[1]] == [("Five", 1)]


def test_a_folder_gives_each_photo_its_own_result(headturn, orl, tmp_path):
    (tmp_path / "Six").mkdir()
    for target, photo in (("Five.PGM", orl[5][0]), ("Six/a.pgm", orl[6][0]), ("Six/b.pgm", orl[6][1])):
        shutil.copy(photo, tmp_path / target)
    for junk in (".DS_Store", "._Five.jpg", "notes.txt", "Empty.jpg"):
        (tmp_path / junk).touch()
    code, lines, messages = headturn("enrol", "--folder", tmp_path)
    assert (code, len(lines)) == (1, 3)
    assert "Empty.jpg" in messages
    assert "Enrolled 3 of 4" in messages
    code, results, _ = headturn("identify", tmp_path, "--json")
    assert code == 1
    assert [r["faces"][0]["name"] if "faces" in r else "error" for r in results] == [
        "error",
        "Five",
        "Six",
        "Six",
    ]


def test_a_wrong_photo_is_refused_forced_in_and_put_right(headturn, enrolled_gallery, orl, tmp_path):
    def run(*arguments):
        return headturn(*arguments, "--gallery", enrolled_gallery)

    code, _, messages = run("enrol", "ORL 5", orl[22][0])
    assert (code, "--force" in messages) == (1, True)
    assert run("enrol", "ORL 5", orl[22][0], "--force")[0] == 0
    right, wrong = run("photos", "ORL 5", "--json", "--save", tmp_path / "faces")[1]
    assert (right["problem"], "other photos" in wrong["problem"]) == (None, True)
    assert {path.name for path in (tmp_path / "faces").iterdir()} == {
        f"{p['id']}.jpg" for p in (right, wrong)
    }
    assert run("move", "ORL 5", "New", "--photo", wrong["id"])[1] == ["Moved a photo from ORL 5 to New."]
    assert run("merge", "New", "ORL 6")[1] == ["Merged New into ORL 6, who now has 2 photos."]
    assert run("remove", "ORL 5", "--photo", wrong["id"])[0] == 1
    assert run("remove", "ORL 6", "--photo", wrong["id"])[0] == 0
    assert {person["photos"] for person in run("people", "--json")[1]} == {1}
    assert run("photos", "New")[0] == 1


def test_an_export_with_an_unfit_photo_imports_whole_and_doctor_points_to_it(
    espressif, headturn, enrolled_gallery, tmp_path
):
    with Gallery(enrolled_gallery) as gallery:
        gallery.add("Blur", [blurred_photo(gallery.photos("ORL 5")[0].crop)])
    headturn("export", tmp_path / "people", "--gallery", enrolled_gallery)
    assert headturn("import", tmp_path / "people")[:2] == (0, ["Added 9 people and 9 photos."])
    (photo,) = headturn("photos", "Blur", "--json")[1]
    code, lines, _ = headturn("doctor")
    (finding,) = (line for line in lines if "too poor" in line)
    assert (code, f"Photo {photo['id']} of Blur" in finding, "blurred" in photo["problem"]) == (1, True, True)


def test_enrolling_someone_under_a_second_name_warns(headturn, enrolled_gallery, orl):
    code, _, messages = headturn("enrol", "Again", orl[5][1], "--gallery", enrolled_gallery)
    assert (code, "Again looks like ORL 5" in messages) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["enrol"],
        ["enrol", "Five"],
        ["enrol", "Five", "a.jpg", "--folder", "."],
        ["enrol", "Five", "a.jpg", "--pick", "0"],
        ["identify", "a.jpg", "--descriptor", "guess"],
        ["identify", "a.jpg", "--paper", "--descriptor", "learned"],
        ["replay", __file__, "--csv", __file__],
        ["frobnicate"],
    ],
)
def test_wrong_usage_exits_with_2(headturn, arguments):
    assert headturn(*arguments)[:2] == (2, [])


def test_an_error_is_one_sentence_unless_debug_is_asked_for(headturn):
    code, lines, messages = headturn("remove", "Nobody")
    assert (code, lines, messages.count("\n")) == (1, [], 1)
    assert "Traceback" in in_new_process("remove", "Nobody", "--debug").stderr


def test_replay_writes_json_csv_and_video(headturn, orl, tmp_path):
    name, table, film = "=1+1 顔", tmp_path / f"{AWKWARD_NAME}.csv", tmp_path / f"{AWKWARD_NAME} named.mp4"
    headturn("enrol", name, orl[5][0])
    images = [scene(orl[5][1])] * 4 + [scene(orl[5][1]) * 0]
    video = write_video(tmp_path / f"{AWKWARD_NAME}.mp4", images)
    biwi = write_biwi(tmp_path / "hpdb" / "07", images, numbers=[3, 4, 5, 9, 10])
    code, lines, _ = headturn("replay", video, biwi.parent, "--json", "--csv", table, "--video", film)
    assert code == 0
    assert [line.get("frame") for line in lines] == [0, 1, 2, 3, 4, None, 3, 4, 5, 9, 10, None]
    assert lines[0]["faces"][0].keys() >= FACE_FIELDS | {"track"}
    assert (lines[4]["faces"], lines[5]["summary"]["frames"], lines[5]["summary"]["named"]) == (
        [],
        5,
        {name: 4},
    )
    with table.open(encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [f"'{name}"] * 8
    with av.open(str(film)) as container:
        assert len(list(container.decode(video=0))) == 10


def test_replay_goes_on_after_a_missing_source_and_a_damaged_frame(headturn, enrolled_gallery, orl, tmp_path):
    folder = write_images(tmp_path / "frames", [scene(orl[6][1])] * 3)
    (folder / "2.png").write_bytes(b"broken")
    code, lines, messages = headturn("replay", tmp_path / "gone.mp4", folder, "--gallery", enrolled_gallery)
    assert (code, messages.count("gone.mp4"), messages.count("2.png")) == (1, 1, 1)
    assert lines[-1] == "  ORL 6: 0.1 s"


def test_the_papers_method_runs(headturn, enrolled_gallery, orl, tmp_path):
    folder = write_images(tmp_path / "frames", [scene(orl[person][0]) for person in (6, 27)])
    lines = headturn("replay", folder, "--paper", "--json", "--gallery", enrolled_gallery)[1]
    assert [line["faces"][0]["best"] for line in lines[:-1]] == ["ORL 6", "ORL 27"]


def test_the_demo_makes_no_mistake_and_leaves_the_gallery_alone(headturn):
    code, (tally,), _ = headturn("demo", "--headless", "--json")
    assert (code, tally["wrong"], tally["strangers"], tally["strangers_named"]) == (0, 0, 30, 0)
    assert tally["right"] >= 85
    assert not os.path.exists(os.environ["HEADTURN_GALLERY"])  # noqa: PTH110


def test_without_the_hub_the_demo_runs_on_texture_and_says_so_once(headturn, tmp_path, monkeypatch):
    for model in (LANDMARKS, BLAZEFACE):
        shutil.copy(model_path(model), tmp_path)
    finished = in_new_process("demo", "--json", HEADTURN_MODELS=str(tmp_path))
    tally = json.loads(finished.stdout)
    assert (tally["descriptor"], tally["wrong"], tally["strangers_named"]) == ("texture", 0, 0)
    assert tally["right"] >= 45
    assert finished.stderr.count("`headturn models`") == finished.stderr.count("YuNet") == 1
    elsewhere = model_path(LANDMARKS).parent
    monkeypatch.setenv("HEADTURN_MODELS", str(tmp_path))
    code, lines, _ = headturn("doctor")
    assert (code, sum(line.startswith("FIX") for line in lines)) == (1, 4)
    assert headturn("models", "--from", tmp_path / "nothing")[0] == 1
    assert headturn("models", "--from", elsewhere)[0] == 0
    assert not [line for line in headturn("doctor")[1] if line.startswith("FIX") and ".espdl" not in line]


def test_models_and_doctor_find_all_well(espressif, headturn):
    code, lines, _ = headturn("models")
    assert (code, len(lines)) == (0, 6)
    assert headturn("doctor")[0] == 0


def test_help_loads_no_heavy_library():
    imported = in_new_process("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imported
    assert not [name for name in ("numpy", "openvino", "PyQt6") if name in imported]


@pytest.mark.strace
def test_with_the_models_in_place_nothing_touches_the_network(enrolled_gallery, orl, tmp_path):
    video = write_video(tmp_path / "clip.mp4", [scene(orl[5][1])] * 3)
    trace = tmp_path / "trace"
    for command in (
        ["enrol", "Ten", orl[10][0]],
        ["replay", video, "--video", tmp_path / "named.mp4"],
        ["watch", video],
    ):
        before = ("strace", "-f", "--seccomp-bpf", "-e", "trace=network,execve", "-o", trace)
        # CI=true would switch OpenVINO's telemetry off by itself, and HF_HUB_OFFLINE the hub.
        finished = in_new_process(
            *command, "--gallery", enrolled_gallery, before=before, CI="", HF_HUB_OFFLINE="0"
        )
        assert finished.returncode == 0, finished.stderr
        assert "execve" in trace.read_text()
        assert "AF_INET" not in trace.read_text()


def test_bench_reports_each_stage_and_the_hardware(headturn, enrolled_gallery, orl, tmp_path):
    video = write_video(tmp_path / "clip.mp4", [scene(orl[5][1])] * 6)
    code, (measured,), _ = headturn("bench", video, "--repeat", "1", "--json", "--gallery", enrolled_gallery)
    assert (code, measured["people"], measured["faces_per_frame"]) == (0, 8, 1)
    assert list(measured["stage_ms"]) == ["decode", "detect", "track", "describe", "classify", "decide"]
    assert measured.keys() >= {"hardware", "fps", "fps_without_decoding", "latency_p50_ms", "latency_p99_ms"}
