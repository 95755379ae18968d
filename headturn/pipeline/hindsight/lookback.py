"""Following a face backwards from its first sight, since it is found only some frames after it shows."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from headturn.core.arrays import Image
from headturn.core.face import Box

LOOKBACK_S, MOST_FRAMES = 1.5, 60
_KEPT_ROWS = 540  # a larger picture is thinned out to between this and twice it
_PATCH_PX = 24
_REACH_PX = 8  # in the patch's pixels, from one frame to the next
# Against the frame after, which a cut fails; and against the first sight, which whatever hid the face fails.
_STEP_CORRELATION, _LEAST_CORRELATION = 0.8, 0.5
_HIDDEN_OVERLAP = 0.25  # with a face in front, whose hair would be followed from there on


class Moment(NamedTuple):
    """When a frame is shown."""

    file: str
    number: int
    start_s: float
    end_s: float


class _Past(NamedTuple):
    moment: Moment
    grey: Image
    step: int  # of the frame's pixels, for each of `grey`'s
    boxes: Sequence[Box]


class Lookback:
    """The last frames, small and grey."""

    def __init__(self) -> None:
        self._past: deque[_Past] = deque(maxlen=MOST_FRAMES)

    def add(self, moment: Moment, rgb: Image, boxes: Sequence[Box]) -> None:
        step = max(min(rgb.shape[:2]) // _KEPT_ROWS, 1)
        self._past.append(_Past(moment, rgb[::step, ::step, 1].copy(), step, boxes))

    def clear(self) -> None:
        self._past.clear()

    def before(self, box: Box) -> Iterator[tuple[Moment, Box]]:
        """Where a face of the newest frame was in earlier ones, until it is lost or goes behind another."""
        newest, *earlier = reversed(self._past)
        first = later = _patch(newest, box, 0)
        age_s = 0.0
        for past in earlier:
            age_s += past.moment.end_s - past.moment.start_s
            surroundings = _patch(past, box, _REACH_PX)
            _, best, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(surroundings, later, cv2.TM_CCOEFF_NORMED))
            later = surroundings[y : y + _PATCH_PX, x : x + _PATCH_PX]
            box = box._replace(
                x=box.x + (x - _REACH_PX) * box.width / _PATCH_PX,
                y=box.y + (y - _REACH_PX) * box.height / _PATCH_PX,
            )
            if (
                age_s > LOOKBACK_S
                or best < _STEP_CORRELATION
                or cv2.matchTemplate(later, first, cv2.TM_CCOEFF_NORMED)[0, 0] < _LEAST_CORRELATION
                or any(box.overlap(other) > _HIDDEN_OVERLAP for other in past.boxes)
            ):
                return
            yield past.moment, box


def _patch(past: _Past, box: Box, margin_px: int) -> cv2.typing.MatLike:
    side_px = _PATCH_PX + 2 * margin_px
    size_wh = [max(round(side * side_px / _PATCH_PX / past.step), 1) for side in (box.width, box.height)]
    rows, columns = past.grey.shape
    centre_xy = np.clip(np.divide(box.centre, past.step), 0, (columns - 1, rows - 1)).tolist()
    region = cv2.getRectSubPix(past.grey, size_wh, centre_xy)
    return cv2.resize(region, (side_px, side_px), interpolation=cv2.INTER_AREA)
