import struct
import tracemalloc

import numpy as np
import pytest

from headturn.core.rotation import Pose
from headturn.errors import HeadturnError
from headturn.sources.biwi_depth import read_depth
from headturn.sources.opening import expand_source, open_source
from headturn.sources.photo import load_photo
from tests.recordings import BIWI_COLOUR_CAMERA, BIWI_DEPTH_CAMERA, run_length_depth, write_biwi
from tests.sources.checks import difference, read_all

POSES = [Pose(10, -20, 5), Pose(-70, 30, 0), Pose(0, 0, 0)]
CENTRES_MM = [(50, 40, 900), (-80, 0, 1100), (0, 0, 700)]


@pytest.fixture
def depth_mm(faces):
    return np.where(faces[0][..., 0] > 100, 800 + faces[0][..., 0].astype(np.uint16), 0)


@pytest.fixture
def sequence(faces, folder, depth_mm):
    return write_biwi(
        folder / "01",
        faces[:3],
        numbers=[3, 4, 33],
        poses=POSES,
        centres_mm=CENTRES_MM,
        depths_mm=[depth_mm] * 3,
    )


def test_a_sequence_gives_colour_depth_pose_and_calibration(sequence, faces, depth_mm):
    frames = read_all(sequence)
    assert [(frame.number, frame.time_s) for frame in frames] == [(3, 0), (4, 1 / 30), (33, 1)]
    for frame, rgb, pose, centre_mm in zip(frames, faces, POSES, CENTRES_MM, strict=False):
        assert np.array_equal(frame.rgb, rgb)
        assert np.array_equal(frame.depth.image_mm, depth_mm)
        assert (frame.intrinsics, frame.depth.camera) == (BIWI_COLOUR_CAMERA, BIWI_DEPTH_CAMERA)
        assert frame.truth.pose == pytest.approx(pose, abs=0.01)
        assert frame.truth.centre_mm == pytest.approx(centre_mm, abs=0.01)


def test_seeking_counts_positions_and_not_numbers(sequence):
    assert [frame.number for frame in read_all(sequence, start=1)] == [4, 33]


def test_jpeg_colour_alone_is_a_sequence(faces, folder):
    (frame,) = read_all(write_biwi(folder, faces[:1], calibrated=False, suffix=".jpg"))
    assert difference(frame.rgb, faces[0]) < 2
    assert (frame.depth, frame.intrinsics, frame.truth) == (None, None, None)


def test_without_calibration_poses_are_as_given_and_depth_still_serves(faces, folder, depth_mm):
    (frame,) = read_all(write_biwi(folder, faces[:1], poses=POSES, depths_mm=[depth_mm], calibrated=False))
    assert frame.truth.pose == pytest.approx(POSES[0], abs=0.01)
    assert np.array_equal(frame.depth.image_mm, depth_mm)


def test_a_damaged_frame_is_skipped_with_one_warning(sequence, caplog):
    damaged = sequence / "frame_00004_rgb.png"
    damaged.write_bytes(damaged.read_bytes()[:3000])
    with open_source(str(sequence)) as source:
        assert [frame.number for frame in source.frames()] == [3, 33]
    assert (source.skipped, len(caplog.records)) == (1, 1)
    assert damaged.name in caplog.text


@pytest.mark.parametrize("text", ["", "1 0 0", "nan " * 12, "0 " * 12, "1,0 " * 12])
def test_a_damaged_pose_is_left_out_with_one_warning(sequence, caplog, text):
    (sequence / "frame_00004_pose.txt").write_text(text)
    assert [frame.truth is None for frame in read_all(sequence)] == [False, True, False]
    assert len(caplog.records) == 1


def test_damaged_depth_is_left_out_with_one_warning(sequence, caplog):
    (sequence / "frame_00004_depth.bin").write_bytes(struct.pack("<4i", 640, 480, -1, 2**31 - 1))
    assert [frame.depth is None for frame in read_all(sequence)] == [False, True, False]
    assert len(caplog.records) == 1


def test_damaged_calibration_is_named(sequence):
    (sequence / "rgb.cal").write_text("517 0 320")
    with pytest.raises(HeadturnError, match=r"rgb\.cal is not 27 numbers"):
        open_source(str(sequence))


def test_text_files_saved_on_windows_read_the_same(sequence):
    for path in (sequence / "rgb.cal", sequence / "frame_00003_pose.txt"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_all(sequence)[0].truth.pose == pytest.approx(POSES[0], abs=0.01)


def test_the_root_expands_to_its_sequences(faces, folder):
    sequences = [str(write_biwi(folder / "hpdb" / name, faces[:1])) for name in ("01", "02")]
    (folder / "hpdb" / "01.obj").touch()
    assert expand_source(str(folder / "hpdb")) == expand_source(str(folder)) == sequences
    assert expand_source(sequences[0]) == sequences[:1]
    with pytest.raises(HeadturnError, match="choose one"):
        open_source(str(folder / "hpdb"))


def test_a_sequence_named_like_a_camera_is_a_sequence(sequence, monkeypatch):
    monkeypatch.chdir(sequence.parent)
    assert open_source("01").frame_count == 3


def test_any_depth_image_is_read_back(tmp_path):
    random = np.random.default_rng(0)
    for _ in range(200):
        shape = random.integers(1, 30, 2)
        image_mm = random.integers(1, 10_000, shape) * (
            random.random(shape) < random.choice([0, 0.5, 0.9, 1])
        )
        (tmp_path / "depth.bin").write_bytes(run_length_depth(image_mm))
        assert np.array_equal(read_depth(tmp_path / "depth.bin"), image_mm)


def test_false_run_lengths_are_refused_without_a_large_allocation(tmp_path, depth_mm):
    random = np.random.default_rng(0)
    data = run_length_depth(depth_mm)
    counts_at, offset = [0, 4], 8
    while offset < len(data):
        counts_at += [offset, offset + 4]
        offset += 8 + 2 * struct.unpack_from("<i", data, offset + 4)[0]
    tracemalloc.start()
    for trial in range(600):
        at = counts_at[trial % 2] if trial < 40 else random.choice(counts_at)
        lie = random.choice([-1, -(2**31), 2**31 - 1, random.integers(depth_mm.size + 1, 2**31)])
        falsified = data[:at] + struct.pack("<i", lie) + data[at + 4 :]
        (tmp_path / "depth.bin").write_bytes(falsified if trial % 3 else data[: random.integers(len(data))])
        with pytest.raises(HeadturnError, match="false run lengths"):
            read_depth(tmp_path / "depth.bin")
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 10_000_000


@pytest.mark.data
def test_biwi_itself_is_read_in_full(data):
    frames = read_all(data / "biwi" / "01")
    assert [frame.number for frame in frames] == [3, 4, 5, 6]
    assert np.array_equal(frames[0].rgb, load_photo(data / "biwi" / "01" / "frame_00003_rgb.png"))
    assert frames[0].intrinsics.focal_px == 517.679
    with open_source(str(data / "biwi" / "19")) as source:
        assert sum(frame.truth is not None for frame in source.frames()) == source.frame_count == 502
