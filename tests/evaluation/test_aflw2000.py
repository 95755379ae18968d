from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from scipy.io import savemat

from headturn.core.face import Box
from headturn.core.rotation import Pose
from headturn.evaluation.aflw2000 import score_poses
from headturn.evaluation.aflw2000_files import AflwAngles, LabelledFace, read_aflw2000
from tests.faces import head_of, view_of

TURNS = [AflwAngles(10, 30, 0), AflwAngles(-10, -30, 0), AflwAngles(0, 0, 20), AflwAngles(5, 0, -20)]


def label(*angles):
    return LabelledFace(Path(), Box(0, 0, 1, 1), AflwAngles(*angles))


def save_mat(path, angles, box):
    corners = [[box.x, box.x + box.width] * 34, [box.y, box.y + box.height] * 34, [0] * 68]
    savemat(path, {"Pose_Para": [[*np.radians(angles), 0, 0, 0, 1]], "pt3d_68": corners})


@pytest.fixture
def published(finder, orl, tmp_path):
    """Each labelled face is off the centre, with a bystander on the other side."""
    folder, head = tmp_path / "AFLW2000", head_of(finder, orl[5][0])
    folder.mkdir()
    for number, angles in enumerate(TURNS):
        views = [view_of(head, pose) for pose in (Pose.from_matrix(label(*angles).rotation), Pose(0, 0))]
        PIL.Image.fromarray(np.hstack(views)).save(folder / f"image{number:05}.jpg")
        save_mat(folder / f"image{number:05}.mat", angles, Box(95, 95, 130, 130))
    return folder


def test_the_sets_pitch_is_the_opposite_of_ours():
    assert Pose.from_matrix(label(20, 0, 0).rotation) == pytest.approx(Pose(0, -20, 0))
    assert Pose.from_matrix(label(0, 20, 0).rotation) == pytest.approx(Pose(20, 0, 0))
    assert Pose.from_matrix(label(0, 0, 20).rotation) == pytest.approx(Pose(0, 0, 20))


def test_a_constant_rotation_is_removed_except_from_the_euler_error():
    labelled = [label(0, 0, 0), label(10, 40, 5), label(-20, -70, 15)]
    figures = score_poses(labelled, [Pose.from_matrix(x.rotation @ Pose(0, 4).matrix()) for x in labelled])
    assert figures["rotation_error"] == pytest.approx(0, abs=1e-6)
    assert figures["offset"]["pitch"] == pytest.approx(-4)
    assert figures["euler_error"]["pitch"] > 4


def test_a_missed_face_is_scored_as_frontal():
    figures = score_poses([label(0, 20, 0), label(0, -80, 0)], [Pose(20, 0), None])
    keys = "rotation_error", "rotation_error_beyond_60", "faces_not_found"
    assert [figures[key] for key in keys] == pytest.approx([40, 80, 0.5])
    assert figures["euler_error"] == pytest.approx({"pitch": 0, "yaw": 40, "roll": 0, "mean": 40 / 3})


def test_only_the_euler_error_leaves_out_labels_beyond_99_degrees():
    figures = score_poses([label(0, 0, 0), label(120, 0, 0)], [Pose(0, 0), None])
    assert (figures["rotation_error"], figures["euler_error"]["mean"]) == pytest.approx((60, 0))


def test_the_published_set_is_scored_on_the_labelled_face_once_it_is_centred(evaluate, published, tmp_path):
    run = evaluate("aflw2000", tmp_path, "--json", "--report", tmp_path / "report")
    assert (run.code, run.figures["counts"]["probes"], run.figures["faces_not_found"]) == (0, 4, 0)
    assert run.figures["rotation_error"] < 7
    assert abs(run.figures["offset"]["yaw"]) < 5  # 17 degrees off the axis, before centring
    assert "True yaw" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")


def test_a_table_gives_the_same_labels_and_a_missing_photo_fails_the_run(evaluate, published):
    labelled = read_aflw2000(published)
    rows = (",".join(map(str, (x.path.name, *x.angles_deg, *x.box))) for x in labelled)
    (published / "poses.csv").write_text("\n".join(["file,pitch,yaw,roll,x,y,width,height", *rows]))
    for path in [*published.glob("*.mat"), labelled[0].path]:
        path.unlink()
    assert read_aflw2000(published) == labelled
    run = evaluate("aflw2000", published)
    assert run.code == 1
    assert "Faces not found: 25.0%" in run.out


@pytest.mark.parametrize(
    ("name", "advice"),
    [("image00002.mat", "unpack the set again"), ("poses.csv", "needs the columns"), ("x", "no aflw2000")],
)
def test_bad_labels_are_refused_with_advice(evaluate, tmp_path, name, advice):
    (tmp_path / name).write_text("some\nwords")
    run = evaluate("aflw2000", tmp_path)
    assert run.code == 1
    assert advice in run.err
