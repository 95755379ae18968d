import cv2
import numpy as np
import pytest

from headturn.core.camera import Intrinsics
from headturn.core.depth import FLATNESS_RANGE_MM, Depth, measure_depth
from headturn.core.rotation import Pose
from headturn.pipeline.loading import load_finder
from headturn.sources.opening import open_source

DEPTH_CAMERA = Intrinsics(575.0, (320.0, 240.0))
COLOUR_CAMERA = Intrinsics(520.0, (316.0, 244.0))
ROTATION, TRANSLATION_MM = Pose(1.0, -1.0, 0.5).matrix(), np.array([-25.0, 6.0, -13.0])
STEP_PER_MM = 2.85e-6  # a Kinect measures 1 / distance, in steps of this size

GRID_MM = np.mgrid[-90:90:300j, -70:70:240j][::-1].reshape(2, -1).T
OVAL_MM = GRID_MM[np.hypot(*(GRID_MM / (70, 90)).T) < 1]


def print_mm():
    return np.column_stack([OVAL_MM, np.zeros(len(OVAL_MM))])


def head_mm():
    """The front of an ellipsoid, with a nose."""
    dome = 70 * np.sqrt(1 - ((OVAL_MM / (78, 110)) ** 2).sum(axis=1).clip(max=1))
    nose = 20 * np.exp(-((OVAL_MM / (12, 22)) ** 2).sum(axis=1))
    return np.column_stack([OVAL_MM, 60 - dome - nose])


def sense(points_mm, wall_mm=4000):
    """What a Kinect makes of points in the colour camera's frame: smoothed, noisy, and in steps."""
    points_mm = (points_mm - TRANSLATION_MM) @ ROTATION
    columns, rows = np.rint(DEPTH_CAMERA.project(points_mm)).astype(int).T
    inverse = np.zeros((480, 640))
    np.maximum.at(inverse, (rows, columns), 1 / points_mm[:, 2])
    seen = inverse > 0
    inverse = cv2.blur(inverse, (7, 7)) / cv2.blur(seen.astype(float), (7, 7)).clip(1e-9)
    noise = np.random.default_rng(0).normal(0, 0.4, inverse.shape)
    steps = np.rint(np.where(seen, inverse, 1 / wall_mm) / STEP_PER_MM + noise)
    image_mm = np.rint(1 / (steps * STEP_PER_MM)).astype(np.uint16)
    return Depth(image_mm, DEPTH_CAMERA, COLOUR_CAMERA, ROTATION, TRANSLATION_MM)


def measure(shape_mm, distance_mm, pose=(0, 0, 0)):
    placed_mm = shape_mm @ Pose(*pose).matrix().T + (0.1 * distance_mm, -30, distance_mm)
    return measure_depth(sense(placed_mm), COLOUR_CAMERA.project(placed_mm[::97]))


@pytest.mark.parametrize("distance_mm", [600, 1000, 1250])
@pytest.mark.parametrize("pose", [(0, 0, 0), (45, 0, 0), (0, -45, 0), (-30, 30, 40)])
def test_a_print_is_flat_and_a_head_is_not_however_they_tilt(distance_mm, pose):
    assert measure(print_mm(), distance_mm, pose).flat
    assert not measure(head_mm(), distance_mm, pose).flat


@pytest.mark.parametrize("distance_mm", [500, 900, 2000, 3000])
def test_the_distance_is_from_the_colour_camera(distance_mm):
    assert measure(print_mm(), distance_mm).distance_mm == pytest.approx(distance_mm, rel=0.005)


def test_a_far_face_that_the_sensor_sees_as_one_step_is_not_flat():
    depth = Depth(np.full((480, 640), 3000, np.uint16), COLOUR_CAMERA, COLOUR_CAMERA)
    reading = measure_depth(depth, OVAL_MM[::97] / 6 + 200)
    assert (reading.distance_mm, reading.flat) == (3000, False)


def test_holes_and_stray_readings_do_not_hide_a_print():
    image_mm = (
        np.random.default_rng(0).choice([800, 0, 3000], (480, 640), p=[0.6, 0.3, 0.1]).astype(np.uint16)
    )
    assert measure_depth(Depth(image_mm, COLOUR_CAMERA, COLOUR_CAMERA), OVAL_MM[::97] + 200).flat


@pytest.mark.parametrize(("level_mm", "centre_xy"), [(0, (320, 240)), (900, (-200, 240)), (900, (320, 900))])
def test_a_face_without_depth_has_no_reading(level_mm, centre_xy):
    depth = Depth(np.full((480, 640), level_mm, np.uint16), DEPTH_CAMERA, COLOUR_CAMERA)
    assert measure_depth(depth, OVAL_MM[::97] + centre_xy) is None


@pytest.fixture(scope="module")
def biwi(data):
    """Biwi's frames that have depth, each with its face's landmarks."""
    finder = load_finder()
    with open_source(str(data / "biwi" / "01")) as source:
        frames = list(source.frames())
    faces = [max(finder.find(frame.rgb), key=lambda face: face.size_px) for frame in frames]
    return [(frame, face.landmarks[:, :2]) for frame, face in zip(frames, faces, strict=True)]


@pytest.mark.data
def test_biwis_head_centre_lands_on_the_detected_face(biwi):
    for frame, face_xy in biwi:
        offset_px = frame.intrinsics.project(frame.truth.centre_mm) - face_xy.mean(axis=0)
        assert np.hypot(*offset_px) < 0.25 * np.ptp(face_xy[:, 0])


@pytest.mark.data
def test_biwis_face_has_relief_and_lies_just_before_the_heads_centre(biwi):
    for frame, face_xy in biwi:
        reading = measure_depth(frame.depth, face_xy)
        assert not reading.flat
        assert 0 < frame.truth.centre_mm[2] - reading.distance_mm < 80


def face_surface_mm(frame, face_xy):
    """The measured points within the face's outline, about their centre, made dense enough to turn."""
    depth, zoom = frame.depth, 4
    z_mm = cv2.resize(depth.image_mm, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    rows, columns = np.nonzero(z_mm)
    rays = depth.camera.rays((np.column_stack([columns, rows]) + 0.5) / zoom - 0.5)
    points_mm = (rays * z_mm[rows, columns, None]) @ depth.rotation.T + depth.translation_mm
    outline = cv2.fillConvexPoly(np.zeros((960, 1280), np.uint8), cv2.convexHull(face_xy.astype(np.int32)), 1)
    x, y = depth.colour_camera.project(points_mm).astype(int).clip(0).T
    points_mm = points_mm[outline[y, x] > 0]
    return points_mm - np.median(points_mm, axis=0)


@pytest.mark.data
def test_biwis_face_is_not_flat_when_turned_or_far_but_is_once_pressed_flat(biwi):
    surface_mm = face_surface_mm(*biwi[0])
    for pose in [(0, 0, 0), (30, 0, 0), (-60, 0, 0), (60, 0, 0), (0, 40, 0), (0, -40, 0)]:
        for distance_mm in (700, 1000, 1250, 2000, 3000):
            assert not measure(surface_mm, distance_mm, pose).flat
            assert measure(surface_mm * (1, 1, 0), distance_mm, pose).flat == (
                distance_mm < FLATNESS_RANGE_MM
            )


@pytest.mark.data
def test_biwis_cheek_in_profile_is_not_flat(biwi):
    surface_mm = face_surface_mm(*biwi[0])
    for yaw in (-90, -85, -80, -75, 75, 80, 85, 90):
        for distance_mm in (700, 1000, 1250, 1500):
            assert not measure(surface_mm, distance_mm, (yaw, 0, 0)).flat
