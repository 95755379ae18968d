import numpy as np
import pytest

from headturn.core.lattice import Cell, Grid
from headturn.core.rotation import Pose


@pytest.mark.parametrize(("angle", "rounded"), [(32, 30), (33, 35), (-32, -30), (-2.4, 0), (44, 45)])
def test_each_angle_selects_the_nearest_cell(angle, rounded):
    assert Cell.nearest(Pose(angle, angle, angle)) == (rounded, rounded, rounded)


@pytest.mark.parametrize(
    ("pose", "cell"), [(Pose(88, 0), (90, 0, 0)), (Pose(-100, 0), (-90, 0, 0)), (Pose(0, 0, 140), (0, 0, 90))]
)
def test_the_lattice_ends_at_90_degrees(pose, cell):
    assert Cell.nearest(pose) == cell


def test_an_upright_profile_keeps_sane_angles_and_a_level_cell():
    upright = Pose.from_matrix(Pose(89, 0).matrix() @ Pose(0, 0, 4).matrix())
    assert abs(upright.pitch) > 60  # as Biwi's angles have it
    assert upright.facing() == pytest.approx((89, 0, 4))
    assert Cell.nearest(upright) == pytest.approx((90, 0, 0), abs=10)


def test_a_block_surrounds_its_cell():
    assert set(Cell(30, -5, 0).turns()) == {(yaw, pitch) for yaw in (25, 30, 35) for pitch in (-10, -5, 0)}


def test_a_block_at_the_border_stays_whole_and_inside():
    assert set(Cell(90, -90, 90).turns()) == {
        (yaw, pitch) for yaw in (80, 85, 90) for pitch in (-90, -85, -80)
    }


def test_a_grid_interpolates_inside_and_holds_its_edge_outside():
    grid = Grid(range(-60, 61, 30), range(-35, 36, 35))
    assert grid.weights([(10, -20), (90, 90)]) @ grid.turns() == pytest.approx(
        np.array([(10, -20), (60, 35)])
    )
    assert grid.turns()[grid.nearest((-40, 20))] == (-30, 35)
