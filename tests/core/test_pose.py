import numpy as np
import pytest

from headturn.core.face import CHIN, FOREHEAD, NOSE_TIP, region_of
from headturn.core.pose import camera_pose, fit_rigidly, generic_face, usual_camera
from headturn.core.rotation import Pose
from tests.faces import head_of, view_of


def test_signs_follow_biwi():
    def placed(pose):
        return generic_face() @ pose.matrix().T

    still = generic_face()
    assert placed(Pose(30, 0))[NOSE_TIP, 0] < still[NOSE_TIP, 0]  # toward the image's left
    assert placed(Pose(0, 30))[NOSE_TIP, 1] > still[NOSE_TIP, 1]  # down
    assert placed(Pose(0, 0, 30))[FOREHEAD, 0] > 0 > placed(Pose(0, 0, 30))[CHIN, 0]  # clockwise


@pytest.mark.parametrize(
    "pose",
    [
        Pose(30, 0),
        Pose(-30, 0),
        Pose(0, 25),
        Pose(0, -25),
        Pose(0, 0, 30),
        Pose(-20, 15, -20),
        Pose(40, 0),
    ],
)
def test_the_pose_of_a_rendered_view_is_recovered(finder, orl, pose):
    found = [finder.find(view_of(head_of(finder, orl[person][0]), pose))[0].pose for person in (5, 11, 26)]
    assert np.mean(found, axis=0) == pytest.approx(tuple(pose), abs=8)


@pytest.mark.parametrize("pose", [Pose(65, 0), Pose(-65, 0), Pose(0, -50)])
def test_a_steep_turn_is_not_read_low(finder, orl, pose):
    def read(person):
        head = head_of(finder, orl[person][0])
        landmarks = head.vertices[:468] @ pose.matrix().T * 130 + 160
        return finder.at(view_of(head, pose), region_of(landmarks)).pose.facing()

    assert np.median([read(person) for person in (5, 11, 26)], axis=0) == pytest.approx(tuple(pose), abs=9)


@pytest.mark.parametrize("position_mm", [(400, 0, 800), (-380, 250, 800), (0, -280, 800)])
def test_a_face_at_the_edge_gets_its_true_pose(position_mm):
    camera, pose = usual_camera(640, 480), Pose(10, -5, 3)
    points_mm = generic_face() * 170 @ pose.matrix().T + position_mm
    # A network that sees only a crop measures depth along the line of sight.
    depth_px = (np.linalg.norm(points_mm, axis=1) - np.linalg.norm(position_mm)) * camera.focal_px / 800
    landmarks = np.column_stack([camera.project(points_mm), depth_px])
    apparent = Pose.from_matrix(fit_rigidly(generic_face(), landmarks).rotation)
    assert np.abs(np.subtract(apparent, pose)).max() > 15
    assert camera_pose(apparent, tuple(landmarks[:, :2].mean(axis=0)), camera) == pytest.approx(
        tuple(pose), abs=3
    )
