"""The `learned` descriptor: SFace embeddings of the photo, shifted toward those of its synthesised views."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.descriptors.base import Descriptor, Templates
from headturn.core.face import Face, five_points
from headturn.core.head import build_head
from headturn.core.lattice import STEP_DEG, Cell, Grid, Turn
from headturn.core.warp import similarity_between, warp

Embed = Callable[[Image], Floats]

FEATURES = 128
# Views alone lose much of a person, and the photo alone knows no other pose.
VIEW_WEIGHT = 0.45
MORE_LOOKS_FROM_DEG = 25  # the landmarks of a turned face are less sure
OTHER_ROLL_DEG = 10

_ARCFACE_XY = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]])
# Slightly zoomed out, which keeps more of a profile in the square. Photos get a closer look as well.
_ALIGNED_XY, _CLOSER_XY = ((_ARCFACE_XY - _ARCFACE_XY[2]) * zoom + _ARCFACE_XY[2] for zoom in (0.96, 1.04))


class Learned(Descriptor):
    name = "learned"
    size = 112
    parts = 1
    ridge_per_atom = 2.0  # a small lambda lets other people's atoms explain away an embedding
    grid = Grid(range(-60, 61, 30), range(-35, 36, 35))
    template_type = np.dtype([("coarse", "<f4", (len(grid), FEATURES)), ("rolls", "<f4", (3, FEATURES))])

    def __init__(self, embed_photo: Embed, embed_video: Embed, means: Mapping[str, Floats]) -> None:
        """means, from scripts/fit_descriptors.py: what all people have in common, in photos and in views."""
        self._embed_photo, self._embed_video = embed_photo, embed_video
        self._means = means

    def probe(self, rgb: Image, face: Face, *, video: bool) -> Floats:
        alignment = self.alignment(face.landmarks, (0, 0))
        aligned = warp(rgb, alignment, self.size)
        if video:
            embedding = self._embed_video(aligned)
        else:
            closer = warp(rgb, similarity_between(five_points(face.landmarks)[:, :2], _CLOSER_XY), self.size)
            looks = [aligned, aligned[:, ::-1], closer, closer[:, ::-1]]
            if face.pose.turn_deg > MORE_LOOKS_FROM_DEG:
                looks += self._other_alignments(rgb, face, alignment)
            embeddings = np.array([self._embed_photo(look) for look in looks])
            # An embedding is longer the better the face is aligned, so the long ones count for more.
            embedding = np.linalg.norm(embeddings, axis=1) ** 3 @ embeddings
        frontal, profile = self._means["photos"]
        return unit(unit(embedding) - frontal - profileness(face) * (profile - frontal))

    def template(self, rgb: Image, face: Face) -> Templates:
        views = self.view_embeddings(rgb, face) - self._means["views"]
        alignment = self.alignment(face.landmarks, (0, 0))
        left, right = (
            unit(self._embed_photo(warp(rgb, self.rolled(alignment, roll), self.size)))
            for roll in (-STEP_DEG, STEP_DEG)
        )
        coarse = unit(self.probe(rgb, face, video=False) + VIEW_WEIGHT * views)
        return np.array([(coarse, np.outer((-0.5, 0, 0.5), right - left))], self.template_type)

    def view_embeddings(self, rgb: Image, face: Face) -> Floats:
        """(grid, features). Each view is averaged with the opposite one, which halves the synthesis noise."""
        views = self.views(build_head(rgb, face.landmarks), self.grid.turns())
        embeddings = unit(np.array([self._embed_photo(view) for view in views]))
        return (embeddings + embeddings[self.grid.opposite()]) / 2

    def block(self, templates: Templates, cell: Cell) -> Floats:
        turned = _weights_of(cell._replace(roll=0)) @ templates["coarse"]
        return unit((turned[:, :, None] + templates["rolls"][:, None]).reshape(len(templates), -1, FEATURES))

    def alignment(self, landmarks: Floats, turn: Turn) -> Floats:
        return similarity_between(five_points(landmarks)[:, :2], _ALIGNED_XY)

    def turns_behind(self, cell: Cell) -> list[Turn]:
        weights = _weights_of(cell._replace(roll=0)).sum(axis=0)
        return [turn for turn, weight in zip(self.grid.turns(), weights, strict=True) if weight]

    def _other_alignments(self, rgb: Image, face: Face, alignment: Floats) -> list[Image]:
        left, right = (
            warp(rgb, self.rolled(alignment, side * OTHER_ROLL_DEG), self.size) for side in (-1, 1)
        )
        if face.detected_xy is None:
            return [left[:, ::-1], right]
        detected = warp(rgb, similarity_between(face.detected_xy, _ALIGNED_XY), self.size)
        return [left[:, ::-1], right, detected, detected[:, ::-1]]


def profileness(face: Face) -> float:
    """0 face-on, and 1 for a full profile."""
    return min(abs(face.pose.yaw) / 60, 1) ** 2


@lru_cache(maxsize=37 * 37)
def _weights_of(cell: Cell) -> Floats:
    return Learned.grid.weights(cell.turns())
