"""Telling a face that moves from a picture on the wall, even when the camera is nudged."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.face import Face
from headturn.core.warp import inverse, scale_of, transform_points, warp

# A move takes all but a fifth of the face away by this share of its size. So 16 clips of real people moved,
# half of them within 6 frames, and none of 16 LFW photos did as something passed it. At a third, 3 did.
LEAST_MOVE, MOST_LEFT_IN_PLACE = 0.01, 0.2
# One nudge looks like a move where the wall is too plain to show it, so it takes several close together.
MOVES, WITHIN_FRAMES = 3, 100
SAME_PICTURE = 0.9  # the correlation of a face's surroundings with themselves, through noise and compression
# A smaller share of the picture that moves with the face is more likely to be its body, or what it holds.
LEAST_BACKGROUND = 0.2
_PATCH_PX, _ROOM_PX, _GRID_PX = 96, 320, 16


class Stillness:
    """Follows one track until it has moved."""

    def __init__(self, rgb: Image, face: Face) -> None:
        self._rest: tuple[Image, Face] | None = rgb, face
        self._frames = 1
        self._moves: deque[int] = deque(maxlen=MOVES)  # the frames at which they were seen

    @property
    def has_moved(self) -> bool:
        return self._rest is None

    def see(self, rgb: Image, face: Face, everyone: Sequence[Face]) -> None:
        self._frames += 1
        if self._rest is None:
            return
        rest_rgb, rest = self._rest
        # Landmarks spare a still face all the rest. They also shift as they settle, so the pixels decide.
        shift_px = np.median(np.linalg.norm(face.landmarks[:, :2] - rest.landmarks[:, :2], axis=1))
        if shift_px <= LEAST_MOVE * rest.size_px or not _has_shifted(rest_rgb, rgb, rest, np.eye(2, 3)):
            return
        self._rest = rgb, face
        if _has_shifted(rest_rgb, rgb, rest, _camera_motion(rest_rgb, rgb, everyone)):
            self._moves.append(self._frames)
            if len(self._moves) == MOVES and self._frames - self._moves[0] <= WITHIN_FRAMES:
                self._rest = None

    def has_passed_by(self, rgb: Image) -> bool:
        """Whether it was seen too few times to show its moves, and is gone from this later frame."""
        if self._rest is None or self._frames > MOVES:
            return False
        rest_rgb, rest = self._rest
        before, after = (_patch(each, rest.region.to_patch(_PATCH_PX)) for each in (rest_rgb, rgb))
        return bool(cv2.matchTemplate(after, before, cv2.TM_CCOEFF_NORMED)[0, 0] < SAME_PICTURE)


def _has_shifted(before: Image, after: Image, face: Face, camera_motion: Floats) -> bool:
    """Whether nearly all its pixels have left their places in the room. A passer-by changes only some."""
    to_patch = face.region.to_patch(_PATCH_PX)
    points = transform_points(face.landmarks[::4], to_patch)[:, :2]
    steadied = to_patch @ np.vstack([inverse(camera_motion), (0, 0, 1)])
    moved, found = _flow(_patch(before, to_patch), _patch(after, steadied), points, levels=0)
    shifts = np.linalg.norm(moved - points, axis=1)[found]
    return not found.any() or bool(
        np.quantile(shifts, MOST_LEFT_IN_PLACE) > LEAST_MOVE * face.size_px * scale_of(to_patch)
    )


def _camera_motion(before: Image, after: Image, faces: Sequence[Face]) -> Floats:
    """The (2, 3) similarity by which the room has moved: none, if too little of it has any texture."""
    scale = _ROOM_PX / max(before.shape[:2])
    first, second = (
        cv2.resize(_grey(each), None, None, scale, scale, cv2.INTER_AREA) for each in (before, after)
    )
    height, width = first.shape
    grid = np.mgrid[_GRID_PX:width:_GRID_PX, _GRID_PX:height:_GRID_PX].reshape(2, -1).T
    enough = max(LEAST_BACKGROUND * len(grid), 3)
    for face in faces:  # leave out each head, and the body below it
        across, down = ((grid / scale - face.box.centre) / face.size_px).T
        grid = grid[(down < -1) | (np.abs(across) > np.where(down < 0.5, 1, 1.5))]
    if len(grid) >= enough:
        moved, found = _flow(np.asarray(first), np.asarray(second), grid, levels=3)
        if found.sum() >= enough:
            pairs = grid[found] / scale, moved[found] / scale
            matrix, agree = cv2.estimateAffinePartial2D(*pairs, ransacReprojThreshold=0.5 / scale)
            if agree.sum() >= enough:
                return np.asarray(matrix, np.float64)
    return np.eye(2, 3)


def _flow(before: Image, after: Image, points_xy: Floats, *, levels: int) -> tuple[Floats, np.ndarray]:
    """Where (n, 2) points have gone, by Lucas and Kanade's method, and which had the texture to tell."""
    start = points_xy.astype(np.float32)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, start, start.copy(), winSize=(15, 15), maxLevel=levels
    )
    return np.asarray(moved, np.float64), found.ravel().astype(bool)


def _patch(rgb: Image, to_patch: Floats) -> Image:
    return _grey(warp(rgb, to_patch, _PATCH_PX, cv2.BORDER_REPLICATE))


def _grey(rgb: Image) -> Image:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
