"""A face found in an image."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.face_network import ALIGNED_PX, FaceNetwork, alignment_of
from headturn.core.fitted import fitted
from headturn.core.rotation import FRONTAL, Pose
from headturn.core.warp import Square, warp

LANDMARK_COUNT = 468
# Indices into MediaPipe's mesh. Left and right are as seen in the image.
LEFT_EYE, RIGHT_EYE = (33, 133), (362, 263)
NOSE_TIP, MOUTH_LEFT, MOUTH_RIGHT = 1, 61, 291
FOREHEAD, CHIN, LEFT_CHEEK, RIGHT_CHEEK = 10, 152, 234, 454

_FIVE_POINTS = np.array(
    [LEFT_EYE, RIGHT_EYE, *((point, point) for point in (NOSE_TIP, MOUTH_LEFT, MOUTH_RIGHT))]
).T

REGION_MARGIN = 1.55  # the landmark network was trained on crops about this much larger than the face
SAME_FACE_OVERLAP = 0.5  # two boxes that share this much are on one face


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that lies in the other."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0) / max(min(self.area, other.area), 1e-9)

    def iou(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.overlap(other) * min(self.area, other.area)
        return shared / max(self.area + other.area - shared, 1e-9)


@dataclass(frozen=True, eq=False)
class Face:
    landmarks: Floats = field(repr=False)  # (468, 3) in pixels; z grows away from the camera
    quality: float = 1.0  # from 0 to 1: the chance that it can be recognised from a good photo of its owner
    confidence: float = 1.0  # from 0 to 1: the chance that it is a person's face
    pose: Pose = FRONTAL  # relative to the line of sight
    detected_xy: Floats | None = None  # the detector's own five points: a second way to align a photo
    embeddings: Mapping[str, Floats] = field(
        default=frozendict(), repr=False
    )  # by each network that has looked
    cues: tuple[Any, ...] = ()  # what the networks said, for pipeline/faces alone

    @cached_property
    def box(self) -> Box:
        x, y = self.landmarks[:, 0], self.landmarks[:, 1]
        left, top = float(x.min()), float(y.min())
        return Box(left, top, float(x.max()) - left, float(y.max()) - top)

    @cached_property
    def size_px(self) -> float:
        """From forehead to chin, however the head is turned."""
        return math.dist(self.landmarks[FOREHEAD], self.landmarks[CHIN])

    @cached_property
    def region(self) -> Square:
        """Where the landmark network should look to find this face again."""
        return region_of(self.landmarks)

    def noting(self, **facts: object) -> Face:
        """`replace` for anything but the landmarks, which keeps what has been worked out from them."""
        noted = object.__new__(Face)
        vars(noted).update(vars(self), **facts)
        return noted

    def shifted(self, x: float, y: float) -> Face:
        """Moved in the image, as in a video's next frame, at which no network has looked."""
        moved, box, region = self.landmarks + np.array([x, y, 0]), self.box, self.region
        return self.noting(
            landmarks=moved,
            box=Box(box.x + x, box.y + y, box.width, box.height),
            region=Square(region.x + x, region.y + y, region.side, region.angle),
            detected_xy=None,
            embeddings={},
        )

    def aligned(self, rgb: Image) -> Image:
        """What a face network is shown."""
        return warp(rgb, alignment_of(five_points(self.landmarks)[:, :2]), ALIGNED_PX)

    def embedded(self, rgb: Image, networks: Iterable[FaceNetwork], *, mirrored: bool = False) -> Face:
        """With the embeddings of those of these networks that have not looked at it yet."""
        if not (missing := [network for network in networks if network.name not in self.embeddings]):
            return self
        aligned = self.aligned(rgb)
        new = {network.name: network.embed(aligned[:, ::-1] if mirrored else aligned) for network in missing}
        return self.noting(embeddings={**self.embeddings, **new})

    def mirrored(self, image_width: int) -> Face:
        """The same face in the mirror image."""
        flipped = mirrored_landmarks(self.landmarks, image_width - 1)
        pose = Pose(-self.pose.yaw, self.pose.pitch, -self.pose.roll)
        return replace(self, landmarks=flipped, pose=pose, detected_xy=None)


def mirrored_landmarks(landmarks: Floats, width: float) -> Floats:
    return np.asarray(landmarks[fitted("head")["twins"][:LANDMARK_COUNT]] * (-1, 1, 1) + (width, 0, 0))


def region_of(landmarks: Floats) -> Square:
    left, right, top, bottom = (
        landmarks[point].tolist() for point in (LEFT_CHEEK, RIGHT_CHEEK, FOREHEAD, CHIN)
    )
    # Both axes vote, since a turn or a nod shortens one of them to nothing.
    angle = math.atan2(right[1] - left[1] - bottom[0] + top[0], right[0] - left[0] + bottom[1] - top[1])
    cos, sin = math.cos(angle), math.sin(angle)
    upright = np.array([[cos, sin], [-sin, cos]]) @ landmarks[:, :2].T
    (left_x, top_y), (right_x, bottom_y) = upright.min(axis=1).tolist(), upright.max(axis=1).tolist()
    x, y, side = (left_x + right_x) / 2, (top_y + bottom_y) / 2, max(right_x - left_x, bottom_y - top_y)
    return Square(x * cos - y * sin, x * sin + y * cos, max(REGION_MARGIN * side, 8), angle)


def five_points(landmarks: Floats) -> Floats:
    """Eye centres, nose tip and mouth corners: (5, 3)."""
    return np.asarray(landmarks.take(_FIVE_POINTS, axis=0).sum(axis=0) / 2)
