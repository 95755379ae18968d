"""The folders and text files of the Biwi Kinect Head Pose Database."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.camera import Intrinsics
from headturn.core.rotation import Pose
from headturn.errors import HeadturnError
from headturn.sources.frame import TruePose

_COLOUR_FILE = re.compile(r"frame_(\d+)_rgb\.(png|jpe?g)", re.I)


class CameraCalibration(NamedTuple):
    """A camera, in whose frame a point p of the depth camera's is R p + T."""

    camera: Intrinsics
    rotation: Floats
    translation_mm: Floats


def colour_files(folder: Path) -> dict[int, Path]:
    """A sequence's colour images by frame number, in order; empty for any other folder."""
    with suppress(OSError):
        # In this order, a frame's PNG replaces its JPEG.
        matches = filter(None, map(_COLOUR_FILE.fullmatch, sorted(file.name for file in folder.iterdir())))
        return dict(sorted({int(match[1]): folder / match[0] for match in matches}.items()))
    return {}


def sequence_folders(root: Path) -> list[Path]:
    """The sequences in Biwi's root, or in the folder that it was unpacked into; else none."""
    for parent in (root, root / "hpdb", root / "faces_0"):
        with suppress(OSError), os.scandir(parent) as entries:
            folders = sorted(parent / entry.name for entry in entries if entry.is_dir())
            if sequences := [folder for folder in folders if colour_files(folder)]:
                return sequences
    return []


def read_calibration(path: Path) -> CameraCalibration | None:
    """`rgb.cal` or `depth.cal`; None if the file is missing."""
    numbers = _read_numbers(path, count=27)  # K, 4 distortion values (all 0 in Biwi), R, T, the image's size
    if numbers is None:
        return None
    focal_px, _, centre_x, _, _, centre_y = numbers[:6].tolist()
    if focal_px <= 0:
        raise HeadturnError(f"{path} does not start with a focal length; restore it from the data set.")
    camera = Intrinsics(focal_px, (centre_x, centre_y))
    return CameraCalibration(camera, _rotation(numbers[13:22], path), numbers[22:25])


def read_pose(path: Path, colour: CameraCalibration | None) -> TruePose | None:
    """A pose file, moved into the colour camera's frame if that is known; None if the file is missing."""
    numbers = _read_numbers(path, count=12)
    if numbers is None:
        return None
    rotation, centre_mm = _rotation(numbers[:9], path), numbers[9:]
    if colour:
        rotation, centre_mm = colour.rotation @ rotation, colour.rotation @ centre_mm + colour.translation_mm
    return TruePose(Pose.from_matrix(rotation), centre_mm)


def _read_numbers(path: Path, count: int) -> Floats | None:
    try:
        numbers = np.array(path.read_text(encoding="utf-8-sig").split(), dtype=float)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise HeadturnError(f"{path} cannot be read ({error.strerror}); check its permissions.") from None
    except ValueError:
        numbers = np.empty(0)
    if len(numbers) != count or not np.isfinite(numbers).all():
        raise HeadturnError(
            f"{path} is not {count} numbers in UTF-8, with spaces between; restore it from the data set."
        )
    return numbers


def _rotation(numbers: Floats, path: Path) -> Floats:
    matrix = numbers.reshape(3, 3)
    if np.abs(matrix).max() > 1.02 or np.abs(matrix @ matrix.T - np.eye(3)).max() > 0.02:
        raise HeadturnError(f"{path} holds no valid rotation; restore it from the data set.")
    return matrix
