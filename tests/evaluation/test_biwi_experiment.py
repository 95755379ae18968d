import numpy as np
import pytest

from headturn.core.rotation import Pose
from tests.recordings import scene, write_biwi

YAWS = (30, 1, -15, 15)
QUICKLY = ("--descriptor", "texture", "--json")


def record(folder, photo, yaws=YAWS):
    """One photo throughout, whatever its poses claim."""
    poses = [Pose(yaw, 0) for yaw in yaws]
    return write_biwi(folder, [scene(photo)] * 4, numbers=[3, 4, 5, 9], poses=poses, suffix=".jpg")


def test_the_root_is_scored_by_person_with_second_recordings_apart(evaluate, orl, tmp_path):
    for sequence, person in ("02", 5), ("03", 6), ("15", 11), ("21", 5):  # 15 should show the person of 03
        record(tmp_path / "hpdb" / sequence, orl[person][0])
    run = evaluate("biwi", tmp_path, "--report", tmp_path, *QUICKLY)
    figures = run.figures
    assert (run.code, figures["counts"]["people"]) == (0, 2)
    assert [(s["person"], s["recording"], s["frames"], s["named"]) for s in figures["sequences"]] == [
        ("02", "same", 3, 1),
        ("03", "same", 3, 1),
        ("03", "second", 4, 0),
        ("02", "second", 4, 1),
    ]
    assert figures["sequences"][0]["enrolled_from"] == ["frame_00004_rgb.jpg"]
    assert (figures["same_recording"]["named"], figures["second_recording"]["named"]) == (1, 0.5)
    assert {row["degrees"]: row["probes"] for row in figures["by_yaw"]} == {-15: 4, 0: 2, 15: 4, 30: 4}
    assert figures["fps"] > 0
    assert [line["frame"] for line in run.lines[:3]] == [3, 5, 9]
    assert [line["representation_error"] > 0 for line in run.lines[:-1]] == [True] * 14
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "<td>21 (as 02)</td>" in page
    assert page.count("Representation error against Frame") == 4


def test_true_poses_change_the_pose_error_and_not_the_recognition(evaluate, orl, tmp_path):
    honest, shifted = (
        evaluate("biwi", record(tmp_path / str(yaw) / "01", orl[5][0], (0, yaw, yaw, yaw)), *QUICKLY)
        for yaw in (1, 50)
    )
    assert [line["score"] for line in honest.lines[:-1]] == [line["score"] for line in shifted.lines[:-1]]
    assert shifted.figures["pose_error"]["yaw"] > honest.figures["pose_error"]["yaw"] + 20
    assert shifted.figures["pose_error_offset_removed"]["yaw"] == pytest.approx(0, abs=1)


def test_a_bystander_is_not_scored(evaluate, orl, tmp_path):
    subject, bystander = scene(orl[5][0], scale=1.2), scene(orl[6][0], centre_xy=(540, 240))
    both = np.hstack([subject[:, :430], bystander[:, 430:]])
    write_biwi(tmp_path / "01", [subject, both, both], poses=[Pose(0, 0)] * 3, suffix=".jpg")
    assert evaluate("biwi", tmp_path / "01", *QUICKLY).figures["named"] == 1


def test_a_sequence_without_poses_and_with_a_damaged_frame_gives_what_it_can(evaluate, orl, tmp_path):
    folder = write_biwi(tmp_path / "19", [scene(orl[5][0])] * 4, calibrated=False, suffix=".jpg")
    (folder / "frame_00002_rgb.jpg").write_bytes(b"")
    run = evaluate("biwi", folder, "--descriptor", "texture", "--report", tmp_path)
    assert run.code == 1
    assert "1 person, 2 probes" in run.out
    assert "Named rightly: 100.0%" in run.out
    assert "Pose error" not in run.out
