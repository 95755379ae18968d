"""AFLW2000's labels: the published .mat files, or one poses.csv in their place."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.io import loadmat
from scipy.spatial.transform import Rotation

from headturn.core.arrays import Floats
from headturn.core.face import Box
from headturn.errors import HeadturnError

_SIGNS = (-1, 1, 1)  # in our camera's axes, R = Rx(-pitch) Ry(yaw) Rz(roll)


class AflwAngles(NamedTuple):
    """Degrees, in the set's own convention, which is not that of `Pose`."""

    pitch: float
    yaw: float
    roll: float


class LabelledFace(NamedTuple):
    path: Path
    box: Box
    angles_deg: AflwAngles

    @property
    def rotation(self) -> Floats:
        """(3, 3), to be compared with `Pose.matrix()`."""
        return np.asarray(Rotation.from_euler("XYZ", np.multiply(_SIGNS, self.angles_deg), True).as_matrix())


def aflw_angles_of(rotation: Floats) -> AflwAngles:
    return AflwAngles(*(Rotation.from_matrix(rotation).as_euler("XYZ", degrees=True) * _SIGNS).tolist())


def read_aflw2000(folder: Path) -> list[LabelledFace]:
    """The labelled faces in the folder, or in the AFLW2000 folder that its archive unpacks to."""
    if (folder / "AFLW2000").is_dir():
        folder /= "AFLW2000"
    table = folder / "poses.csv"
    labelled = _read_table(table) if table.exists() else [*map(_read_mat, sorted(folder.glob("image*.mat")))]
    if not labelled:
        raise HeadturnError(
            f"{folder} holds no aflw2000 labels; choose the folder with image00002.jpg and image00002.mat."
        )
    return labelled


def _read_mat(path: Path) -> LabelledFace:
    try:
        fields = loadmat(path, variable_names=["Pose_Para", "pt3d_68"])
        angles = AflwAngles(*np.degrees(fields["Pose_Para"].ravel()[:3]).tolist())
        points_xy = np.asarray_chkfinite(fields["pt3d_68"][:2])
        box = Box(*points_xy.min(axis=1).tolist(), *np.ptp(points_xy, axis=1).tolist())
    except Exception as error:  # SciPy has no one error for a damaged file
        raise HeadturnError(f"{path} has no readable Pose_Para and pt3d_68; unpack the set again.") from error
    return LabelledFace(path.with_suffix(".jpg"), box, angles)


def _read_table(path: Path) -> list[LabelledFace]:
    def numbers(row: dict[str, str], columns: tuple[str, ...]) -> list[float]:
        return list(np.asarray_chkfinite([float(row[column]) for column in columns]).tolist())

    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [
                LabelledFace(
                    path.parent / row["file"],
                    Box(*numbers(row, Box._fields)),
                    AflwAngles(*numbers(row, AflwAngles._fields)),
                )
                for row in csv.DictReader(file)
            ]
    except (OSError, KeyError, TypeError, ValueError, csv.Error) as error:
        raise HeadturnError(
            f"{path} cannot be read; it needs the columns file, pitch, yaw, roll, x, y, width and height."
        ) from error
