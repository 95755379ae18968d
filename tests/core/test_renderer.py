from dataclasses import replace

import numpy as np
import pytest

from headturn.core.face import NOSE_TIP
from headturn.core.pose import generic_face
from headturn.core.renderer import BACKGROUND, render
from headturn.core.rotation import Pose
from headturn.sources.photo import load_photo
from tests.faces import head_of, view_of


def test_a_head_drawn_where_it_was_found_is_the_photo(finder, orl):
    head, photo = head_of(finder, orl[5][0]), load_photo(orl[5][0])
    view = render(head, np.column_stack([head.texture_xy, head.vertices[:, 2]])[None], 112)[0]
    assert np.abs(view[40:90, 25:70].astype(int) - photo[40:90, 25:70]).max() <= 1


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
