"""Face detectors. They propose regions, and give a second opinion on the landmark network's faces."""

import math
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.face import Box
from headturn.core.warp import Square, scale_of
from headturn.models.runtime import Network, ops, read_model, take_images, with_outputs

SUPPRESSED_IOU = 0.3  # as in OpenCV's own use of YuNet
REGION_MARGIN = 1.4  # a detector's box to the landmark network's crop
REGION_DROP = 0.03  # which lies this much lower, on the tuning people; starting there often saves a pass


class Detection(NamedTuple):
    box: Box
    angle: float  # clockwise, in radians
    confidence: float
    five_xy: Floats | None  # eyes, nose and mouth corners, from a detector that gives them

    @property
    def region(self) -> Square:
        """Where the landmark network should look."""
        (x, y), side = self.box.centre, REGION_MARGIN * max(self.box.width, self.box.height)
        drop = REGION_DROP * side
        return Square(x - drop * math.sin(self.angle), y + drop * math.cos(self.angle), side, self.angle)

    def moved(self, matrix: Floats) -> Detection:
        """After a (2, 3) similarity. The box stays upright, and keeps its shape."""
        (x, y), scale = matrix @ (*self.box.centre, 1), scale_of(matrix)
        width, height = scale * self.box.width, scale * self.box.height
        return Detection(
            Box(x - width / 2, y - height / 2, width, height),
            self.angle + math.atan2(matrix[1, 0], matrix[0, 0]),
            self.confidence,
            None if self.five_xy is None else self.five_xy @ matrix[:, :2].T + matrix[:, 2],
        )


class Detector(Protocol):
    name: str
    longest_px: float  # a picture with a longer side is shrunk to this before it is searched
    tile_px: int  # the side of the squares in which it searches
    patch_px: int  # the side of the patch in which it looks at one face

    def detect(self, rgb: Image) -> list[Detection]:
        """The faces in a tile or a patch, surest first."""


class BlazeFace:
    """Full-range BlazeFace: needs no model hub, and misses small faces."""

    name = "blazeface"
    longest_px = 512.0  # it is too slow to search more
    tile_px = patch_px = 192
    LEAST_CONFIDENCE = 0.25

    def __init__(self, path: Path) -> None:
        self._network = Network(path, lambda: take_images(read_model(path), "NHWC", mean=127.5, scale=127.5))

    def detect(self, rgb: Image) -> list[Detection]:
        regressions, logits = self._network(rgb)
        confidences = (1 + np.tanh(logits[:, 0] / 2)) / 2
        kept = confidences > self.LEAST_CONFIDENCE
        found = regressions[kept]
        points = found.reshape(-1, 8, 2) + _anchors(self.tile_px, (4,))[kept, None, :2] + 2
        return _strongest(points[:, 0], found[:, 2:4], points[:, 2:4], points[:, 5], confidences[kept], None)


class YuNet:
    """OpenCV's YuNet: finds profiles, and faces from about 10 to 300 pixels."""

    name = "yunet"
    longest_px = math.inf
    tile_px, patch_px = 256, 96
    STRIDES = (8, 16, 32)
    LEAST_CONFIDENCE = 0.3

    def __init__(self, path: Path) -> None:
        def build(side: int) -> Any:
            model = read_model(path)
            model.reshape([1, 3, side, side])
            heads = [result.input_value(0).get_node() for result in model.get_results()]
            cells = ops.concat([_merged(heads[level::3]) for level in range(len(self.STRIDES))], 1)
            logits, regressions = ops.variadic_split(cells, 2, [2, 14]).outputs()
            outputs = [ops.reduce_prod(ops.sigmoid(logits), 2, True).output(0), regressions]
            return take_images(with_outputs(model, outputs), "NCHW", bgr=True)

        # Compiled for any size, it takes up to twice as long.
        sides = self.tile_px, self.patch_px
        self._networks = {side: Network(path, partial(build, side), str(side)) for side in sides}

    def detect(self, rgb: Image) -> list[Detection]:
        squared_confidences, regressions = self._networks[len(rgb)](rgb)
        (kept,) = (squared_confidences[:, 0] > self.LEAST_CONFIDENCE**2).nonzero()
        if not len(kept):
            return []
        found, anchors = regressions[kept].reshape(-1, 7, 2), _anchors(len(rgb), self.STRIDES)[kept]
        points = found * anchors[:, None, 2:] + anchors[:, None, :2]
        sizes, confidences = np.exp(found[:, 1]) * anchors[:, 2:], np.sqrt(squared_confidences[kept, 0])
        mouths = (points[:, 5] + points[:, 6]) / 2
        return _strongest(points[:, 0], sizes, points[:, 2:4], mouths, confidences, points[:, 2:])


def _merged(heads: list[Any]) -> Any:
    """One level's heads as one, (1, cells, channels): OpenVINO is very slow on a layer of one channel."""
    layers = []
    for node in heads:  # each is a pointwise and a depthwise convolution, with their biases
        constants: list[Floats] = []
        while len(constants) < 4:
            if node.get_type_name() in ("Add", "Convolution", "GroupConvolution"):
                constants.insert(0, node.input_value(1).get_node().get_data())
            node = node.input_value(0).get_node()
        layers.append([each.reshape(len(constants[0]), -1) for each in constants])
    points, bias, depths, last_bias = map(np.concatenate, zip(*layers, strict=True))
    ones, count = [1, 1], len(bias)
    node = ops.convolution(node, points[..., None, None], ones, [0, 0], [0, 0], ones)
    node = ops.add(node, bias[None, ..., None])
    node = ops.group_convolution(node, depths.reshape(count, 1, 1, 3, 3), ones, ones, ones, ones)
    node = ops.add(node, last_bias[None, ..., None])
    return ops.reshape(ops.transpose(node, [0, 2, 3, 1]), [1, -1, count], special_zero=False)


@cache
def _anchors(side: int, strides: tuple[int, ...]) -> Floats:
    """(n, 3): the x, y and stride of each cell, in the order of a network's outputs."""
    grids = [np.mgrid[:side:stride, :side:stride, stride : stride + 1] for stride in strides]
    return np.vstack([grid.reshape(3, -1).T[:, [1, 0, 2]] for grid in grids], dtype=np.float32)


def _strongest(
    centres: Floats, sizes: Floats, eyes: Floats, mouths: Floats, confidences: Floats, five_xy: Floats | None
) -> list[Detection]:
    """One detection for each face, best first. centres, sizes, mouths: (n, 2). eyes: (n, 2, 2)."""
    boxes, scores = np.hstack([centres - sizes / 2, sizes]).tolist(), confidences.tolist()
    detections = []
    for i in cv2.dnn.NMSBoxes(boxes, scores, 0, SUPPRESSED_IOU):
        (left_x, left_y), (right_x, right_y) = eyes[i].tolist()
        down_x, down_y = (mouths[i] - ((left_x + right_x) / 2, (left_y + right_y) / 2)).tolist()
        # The eye line alone says nothing about a profile's roll.
        angle = math.atan2(right_y - left_y - down_x, right_x - left_x + down_y)
        detections.append(
            Detection(Box(*boxes[i]), angle, scores[i], None if five_xy is None else five_xy[i])
        )
    return detections
