from dataclasses import replace

import cv2
import numpy as np
import pytest

from headturn.core.face import NOSE_TIP
from headturn.core.head import build_head
from headturn.core.pose import fit_rigidly, generic_face
from headturn.core.renderer import BACKGROUND, render
from headturn.core.rotation import Pose
from headturn.sources.photo import load_photo
from tests.faces import head_of, view_of


def test_a_head_drawn_where_it_was_found_is_the_photo(finder, orl):
    photo = load_photo(orl[5][0])
    (face,) = finder.find(photo)
    head = build_head(photo, face.landmarks)
    view = render(head, fit_rigidly(generic_face(), face.landmarks).apply(head.vertices)[None], 112)[0]
    assert np.abs(view[45:90, 30:65].astype(int) - photo[45:90, 30:65]).mean() <= 4


@pytest.mark.parametrize("yaw", [0, 30, -50])
def test_the_photos_background_is_in_no_view(finder, orl, yaw):
    photo = view_of(head_of(finder, orl[5][0]), Pose(yaw, 0))
    (face,) = finder.find(photo)
    photo[(photo == BACKGROUND).all(axis=2) & (cv2.blur(photo, (3, 3)) == BACKGROUND).all(axis=2)] = 0, 255, 0
    head = build_head(photo, face.landmarks)
    views = np.array([view_of(head, Pose(turn, 0)) for turn in (-80, 0, 80)], int)
    assert (views[..., 1] - views[..., 0] > 60).mean() < 0.01


def test_a_turned_photo_leaves_no_seam_down_the_middle(finder, orl):
    photo = view_of(head_of(finder, orl[5][0]), Pose(40, 0))
    (face,) = finder.find(photo)
    lit_from_one_side = (photo * np.linspace(0.4, 1.3, photo.shape[1])[:, None]).clip(0, 255).astype(np.uint8)
    forehead = view_of(build_head(lit_from_one_side, face.landmarks), Pose(0, 0))[110:125, 140:180, 0]
    assert np.abs(np.diff(forehead.mean(axis=0), 2)).max() < 3


@pytest.mark.parametrize(("yaw", "seen", "hidden"), [(90, 255, 0), (-90, 0, 255)])
def test_the_far_side_of_a_profile_is_hidden(finder, orl, yaw, seen, hidden):
    head = head_of(finder, orl[5][0])
    halves = np.zeros((100, 100, 1), np.uint8)
    halves[:, 50:] = 255
    offsets = head.vertices[:, :2] - head.vertices[NOSE_TIP, :2]
    view = view_of(replace(head, texture=halves, texture_xy=(offsets * 50 + 50).astype("f4")), Pose(yaw, 0))
    assert (view == seen).sum() > 20 * (view == hidden).sum()


@pytest.mark.parametrize("pose", [Pose(90, 90, 90), Pose(-90, -90, -90), Pose(0, 90), Pose(90, 0, -45)])
def test_the_lattices_corners_can_be_drawn(finder, orl, pose):
    assert (view_of(head_of(finder, orl[6][0]), pose) != BACKGROUND).mean() > 0.05


def test_depth_is_generic_and_the_outline_is_the_persons(finder, orl):
    one, other = (head_of(finder, orl[person][0]).vertices[:468] for person in (5, 11))
    assert one[:, 2] == pytest.approx(generic_face()[:, 2], abs=1e-6)
    assert np.abs(one[:, :2] - other[:, :2]).max() > 0.02
