from dataclasses import replace

import pytest

from headturn import Frame, Recogniser, Settings
from headturn.core.pose import usual_camera
from tests.recordings import scene, write_images

ASIDE_XY = 560, 240  # 4 degrees off the axis through a 10-degree lens, and 52 through a 120-degree one


@pytest.mark.parametrize("command", ["identify", "replay"])
def test_a_wider_lens_turns_a_face_at_the_side_further(headturn, orl, tmp_path, command):
    folder = write_images(tmp_path / "frames", [scene(orl[5][0], centre_xy=ASIDE_XY, scale=1.5)] * 4)

    def yaw(fov):
        lines = headturn(command, folder, "--json", "--fov", fov)[1]
        return next(face["yaw"] for line in lines for face in line.get("faces", ()))

    assert yaw(120) - yaw(10) == pytest.approx(48, abs=3)


def test_a_sources_own_calibration_comes_first(orl, tmp_path):
    frame = Frame(0, 0.0, scene(orl[5][0], centre_xy=ASIDE_XY, scale=1.5))
    frames = [frame, replace(frame, intrinsics=usual_camera(640, 480, 10))]
    with Recogniser(tmp_path, Settings(fov_deg=120)) as recogniser:
        wide, calibrated = (r.faces[0].pose.yaw for r in recogniser.watch(frames, live=True, tracking=False))
    assert wide - calibrated == pytest.approx(48, abs=3)


@pytest.mark.parametrize("fov", [0, 180, "nan"])
def test_an_impossible_field_of_view_is_wrong_usage(headturn, fov):
    code, _, messages = headturn("identify", "a.jpg", "--fov", fov)
    assert (code, "from 5 to 170" in messages) == (2, True)
