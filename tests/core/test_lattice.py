import numpy as np
import pytest

from headturn.core.lattice import Cell, Grid
from headturn.core.rotation import Pose


@pytest.mark.parametrize(
    ("angle", "rounded"), [(32, 30), (33, 35), (-32, -30), (-2.4, 0), (88, 90), (140, 90), (-95, -90)]
)
def test_each_angle_selects_the_nearest_cell(angle, rounded):
    assert Cell.nearest(Pose(angle, angle, angle)) == (rounded, rounded, rounded)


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
