"""Covering a picture with the squares that a detector is shown, so that time grows only with its pixels."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Image
from headturn.core.warp import Square, inverse, warp
from headturn.models.detectors import Detection, Detector

# Some tile holds at least 70% of any face up to the largest, and the next level sees larger ones well.
OVERLAP_PX, LARGEST_IN_TILE_PX, LEVEL_STEP = 32, 80, 3
QUARTER_TURN = math.pi / 2
CLOSE_UP_MARGIN = 1.4  # the detectors miss a face that fills its picture, unless there is room round it
PORTRAIT_MARGINS = 1.3, 2.2
LEAST_SIDEWAYS = 0.55  # of the detector's confidence; a head at 60 degrees gets about 0.7
SIDEWAYS_SHRINK = 3  # finds faces from about 50 pixels, at a fifth of the cost of the upright search


class Tile(NamedTuple):
    region: Square
    size: int  # in the detector's pixels
    largest_px: float = math.inf  # larger faces are left to the next level, since the edge may cut them
    least_confidence: float = 0

    def detect(self, detector: Detector, rgb: Image) -> list[Detection]:
        to_tile = self.region.to_patch(self.size)
        detections = detector.detect(warp(rgb, to_tile, self.size))
        return [
            found.moved(inverse(to_tile))
            for found in detections
            if found.box.height < self.largest_px and found.confidence >= self.least_confidence
        ]

    def suits(self, face: Square) -> bool:
        """Whether a face in that region would be found in it."""
        x, y, side, angle = self.region
        is_inside = max(abs(x - face.x), abs(y - face.y)) < side / 2
        return is_inside and side / 15 < face.side < 2 * side and math.cos(angle - face.angle) > 0.5

    def turned(self, quarter_turns: int) -> Tile:
        """For faces that lie this far round, clockwise."""
        return self._replace(region=self.region._replace(angle=quarter_turns * QUARTER_TURN))


def tiles_of(detector: Detector, height: int, width: int, longest_px: float = math.inf) -> list[Tile]:
    """Levels for ever smaller faces. At the last, the picture is its own size, or at most `longest_px`."""
    longest, size = max(height, width), detector.tile_px
    side = size * max(longest / min(longest_px, detector.longest_px), 1)
    tiles = []
    while side < longest:
        step = side * (1 - OVERLAP_PX / size)
        centres = product(_centres(width, side, step), _centres(height, side, step))
        tiles += [Tile(Square(x, y, side), size, LARGEST_IN_TILE_PX) for x, y in centres]
        side *= LEVEL_STEP
    whole = Square(width // 2 - 0.5, height // 2 - 0.5, max(longest, size))
    close_up = whole._replace(side=CLOSE_UP_MARGIN * longest)
    return [Tile(close_up, detector.patch_px), Tile(whole, size), *reversed(tiles)]


def sideways_tiles(detector: Detector, height: int, width: int, longest_px: float = math.inf) -> list[Tile]:
    """For heads that are tilted or lie down. Few do, so only large and clear ones are looked for."""
    longest = max(height, width)
    if longest <= SIDEWAYS_SHRINK * detector.patch_px:
        tiles = [Tile(Square(width / 2, height / 2, longest), detector.patch_px)]
    else:
        tiles = tiles_of(detector, height, width, min(longest / SIDEWAYS_SHRINK, longest_px))[1:]
    return [tile._replace(least_confidence=LEAST_SIDEWAYS).turned(way) for tile in tiles for way in (1, 3)]


def portrait_tiles(detector: Detector, height: int, width: int) -> list[Tile]:
    """Second chances for a face that takes up much of its picture."""
    sides = (margin * max(height, width) for margin in PORTRAIT_MARGINS)
    return [Tile(Square(width / 2, height / 2, side), detector.tile_px) for side in sides]


def _centres(length: int, side: float, step: float) -> list[float]:
    spare = length - side
    starts = np.linspace(0, spare, 1 + math.ceil(spare / step)) if spare > 0 else [spare / 2]
    return [round(start) + (side - 1) / 2 for start in starts]  # on whole pixels, which sampling leaves sharp
