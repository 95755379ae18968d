"""Face detectors. They only propose regions; the landmark network has the last word."""

import math
from itertools import product
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.special import expit

from headturn.core.arrays import Floats, Image
from headturn.core.face import Box
from headturn.core.warp import Square
from headturn.models.runtime import Network, read_model, take_images

MOST_FACES = 200
SAME_FACE_OVERLAP = 0.3


class Detection(NamedTuple):
    box: Box
    angle: float  # clockwise, in radians
    confidence: float
    five_xy: Floats | None  # eyes, nose and mouth corners, from a detector that gives them

    @property
    def region(self) -> Square:
        """Where the landmark network should look."""
        return Square(*self.box.centre, 1.4 * max(self.box.width, self.box.height), self.angle)


class BlazeFace:
    """Full-range BlazeFace: quick, needs no model hub, and misses small faces."""

    SIZE = 192
    LEAST_CONFIDENCE = 0.25

    def __init__(self, path: Path) -> None:
        model = read_model(path)
        self._network = Network(take_images(model, "NHWC", mean=127.5, scale=127.5))
        self._anchors_xy = (_grid(48, 48) + 0.5) * 4

    def detect(self, rgb: Image, margin: float = 0) -> list[Detection]:
        """`margin` is the share of the input left empty around the image, which helps on tight crops."""
        scale = self.SIZE * (1 - margin) / max(rgb.shape[:2])
        canvas, offset_xy = _letterbox(rgb, scale, self.SIZE, self.SIZE)
        regressions, logits = self._network(canvas)
        confidences = expit(logits[:, 0])
        kept = confidences > self.LEAST_CONFIDENCE
        found = regressions[kept]
        points = (found.reshape(-1, 8, 2) + self._anchors_xy[kept, None] - offset_xy) / scale
        eyes, mouths = points[:, 2:4], points[:, 5]
        return _strongest(points[:, 0], found[:, 2:4] / scale, eyes, mouths, confidences[kept], None)

    def detect_in_tiles(self, rgb: Image) -> list[Detection]:
        """Search overlapping squares of the image, for faces too small to show in the whole."""
        height, width = rgb.shape[:2]
        side = int(0.4 * max(height, width))
        detections = []
        for top, left in product(_tile_starts(height, side), _tile_starts(width, side)):
            for found in self.detect(rgb[top : top + side, left : left + side]):
                box = found.box._replace(x=found.box.x + left, y=found.box.y + top)
                detections.append(found._replace(box=box))
        return detections


class YuNet:
    """OpenCV's YuNet: finds profiles, and faces from about 10 to 300 pixels of its input."""

    STRIDES = (8, 16, 32)
    LEAST_CONFIDENCE = 0.4

    def __init__(self, path: Path) -> None:
        model = read_model(path)
        model.reshape([1, 3, -1, -1])
        self._network = Network(take_images(model, "NCHW"))

    def detect(self, rgb: Image, long_side: int) -> list[Detection]:
        scale = long_side / max(rgb.shape[:2])
        height, width = (32 * max(1, math.ceil(int(side * scale) / 32)) for side in rgb.shape[:2])
        canvas, offset_xy = _letterbox(rgb, scale, width, height)
        outputs = self._network(np.asarray(cv2.cvtColor(canvas, cv2.COLOR_RGB2BGR)))
        classes, objects, boxes, marks = (np.concatenate(outputs[i : i + 3]) for i in range(0, 12, 3))
        confidences = np.sqrt(classes[:, 0] * objects[:, 0])
        kept = confidences > self.LEAST_CONFIDENCE
        grids = [_grid(width // stride, height // stride) for stride in self.STRIDES]
        strides = np.repeat(self.STRIDES, [len(grid) for grid in grids])[kept, None]
        offsets = np.hstack([boxes[kept, :2], marks[kept]]).reshape(-1, 6, 2)
        points = ((offsets + np.concatenate(grids)[kept, None]) * strides[:, None] - offset_xy) / scale
        sizes = np.exp(boxes[kept, 2:]) * strides / scale
        eyes, mouths = points[:, 1:3], points[:, 4:].mean(axis=1)
        return _strongest(points[:, 0], sizes, eyes, mouths, confidences[kept], points[:, 1:])


def _tile_starts(length: int, side: int) -> list[int]:
    spare = max(length - side, 0)
    return [int(start) for start in np.linspace(0, spare, 1 + math.ceil(spare / (0.76 * side)))]


def _grid(columns: int, rows: int) -> Floats:
    return np.indices((rows, columns), np.float32)[::-1].reshape(2, -1).T


def _letterbox(rgb: Image, scale: float, width: int, height: int) -> tuple[Image, Floats]:
    """The scaled image in the middle of a black canvas, and where its corner is."""
    columns, rows = (max(1, int(side * scale)) for side in rgb.shape[1::-1])
    # Area averaging is slow at odd ratios: sample down to twice the size, then halve.
    if scale < 0.5:
        rgb = np.asarray(cv2.resize(rgb, (2 * columns, 2 * rows)))
    canvas = np.zeros((height, width, 3), np.uint8)
    left, top = (width - columns) // 2, (height - rows) // 2
    canvas[top : top + rows, left : left + columns] = cv2.resize(rgb, (columns, rows))
    return canvas, np.array([left, top], np.float32)


def _strongest(
    centres: Floats, sizes: Floats, eyes: Floats, mouths: Floats, confidences: Floats, five_xy: Floats | None
) -> list[Detection]:
    """One detection for each face, best first. centres, sizes, mouths: (n, 2). eyes: (n, 2, 2)."""
    boxes = np.hstack([centres - sizes / 2, sizes])
    kept = cv2.dnn.NMSBoxes(boxes.tolist(), confidences.tolist(), 0, SAME_FACE_OVERLAP)
    across, down = eyes[:, 1] - eyes[:, 0], mouths - eyes.mean(axis=1)
    # The eye line alone says nothing about a profile's roll.
    angles = np.arctan2(across[:, 1] - down[:, 0], across[:, 0] + down[:, 1])
    return [
        Detection(
            Box(*boxes[i].tolist()),
            float(angles[i]),
            float(confidences[i]),
            None if five_xy is None else five_xy[i],
        )
        for i in kept[:MOST_FACES]
    ]
