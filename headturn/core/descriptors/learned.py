"""The `learned` descriptor: SFace embeddings of the photo, shifted toward those of its synthesised views."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.descriptors.base import PHOTO_FACTS, Descriptor, Templates
from headturn.core.face import Face, five_points
from headturn.core.head import build_head
from headturn.core.lattice import STEP_DEG, Cell, Grid, Turn
from headturn.core.warp import similarity_between, warp

Embed = Callable[[Image], Floats]

FEATURES = 128
# These were chosen on the tuning people of CFP and Pointing'04.
VIEW_WEIGHT = 0.45  # views alone lose much of a person, and the photo alone knows no other pose
MORE_LOOKS_FROM_DEG = 25  # the landmarks of a turned face are less sure
OTHER_ROLL_DEG = 10
LENGTH_POWER = 8  # an embedding is longer the better the face is aligned, so the long ones count for more
FULL_PROFILE_DEG = 80

_ARCFACE_XY = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]])
# Slightly zoomed out, which keeps more of a profile in the square. A careful look adds a closer one.
_ALIGNED_XY, _CLOSER_XY = ((_ARCFACE_XY - _ARCFACE_XY[2]) * zoom + _ARCFACE_XY[2] for zoom in (0.96, 1.04))


class Learned(Descriptor):
    name = "learned"
    size = 112
    parts = 1
    pooled_spread_deg = 60.0
    has_careful_look = True
    ridge_per_atom = 2.0  # a small lambda lets other people's atoms explain away an embedding
    grid = Grid(range(-90, 91, 30), range(-40, 41, 40))
    template_type = np.dtype(
        [("coarse", "<f4", (len(grid), FEATURES)), ("rolls", "<f4", (3, FEATURES)), *PHOTO_FACTS]
    )

    def __init__(self, embed: Embed, means: Mapping[str, Floats]) -> None:
        """means, from scripts/fit_descriptors.py: what all people have in common, in photos and in views."""
        self._embed, self._means = embed, means

    def embed(self, rgb: Image, face: Face, mirrored: bool = False) -> Floats:
        """One quick look, as SFace gives it."""
        aligned = warp(rgb, self.alignment(face.landmarks, (0, 0)), self.size)
        return self._embed(aligned[:, ::-1] if mirrored else aligned)

    def probe(self, rgb: Image, face: Face, *, careful: bool = False) -> Floats:
        embedding = self.embed(rgb, face) if face.embedding is None else face.embedding
        if careful:
            embeddings = np.array([embedding, *map(self._embed, self._other_looks(rgb, face))])
            embedding = np.linalg.norm(embeddings, axis=1) ** LENGTH_POWER @ embeddings
        frontal, profile = self._means["photos"]
        return unit(unit(embedding) - frontal - profileness(face) * (profile - frontal))

    def template(self, rgb: Image, face: Face) -> Templates:
        views = self.view_embeddings(rgb, face) - self._means["views"]
        rolled = self.rolled(self.alignment(face.landmarks, (0, 0)), STEP_DEG)
        level = self.embed(rgb, face) if face.embedding is None else face.embedding
        rolls = np.outer((-1, 0, 1), unit(self._embed(warp(rgb, rolled, self.size))) - unit(level)) / 2
        coarse = unit(self.probe(rgb, face, careful=True) + VIEW_WEIGHT * views)
        return self._record(face, coarse, rolls)

    def view_embeddings(self, rgb: Image, face: Face) -> Floats:
        """(grid, features). A view stands for its opposite too, which SFace sees as nearly the same."""
        turns = [_embedded_for(turn) for turn in self.grid.turns()]
        distinct = sorted(set(turns))
        views = self.views(build_head(rgb, face.landmarks), distinct)
        return unit(np.array([self._embed(view) for view in views]))[[distinct.index(t) for t in turns]]

    def block(self, templates: Templates, cell: Cell) -> Floats:
        turned = _weights_of(cell[:2]) @ templates["coarse"]
        return unit((turned[:, :, None] + templates["rolls"][:, None]).reshape(len(templates), -1, FEATURES))

    def alignment(self, landmarks: Floats, turn: Turn) -> Floats:
        return similarity_between(five_points(landmarks)[:, :2], _ALIGNED_XY)

    def turns_behind(self, cell: Cell) -> list[Turn]:
        weights = _weights_of(cell[:2]).sum(axis=0)
        return [turn for turn, weight in zip(self.grid.turns(), weights, strict=True) if weight]

    def _other_looks(self, rgb: Image, face: Face) -> list[Image]:
        usual = self.alignment(face.landmarks, (0, 0))
        closer = similarity_between(five_points(face.landmarks)[:, :2], _CLOSER_XY)
        straight, mirrored = [closer], [usual, closer]
        if face.pose.turn_deg > MORE_LOOKS_FROM_DEG:
            detected = [] if face.detected_xy is None else [similarity_between(face.detected_xy, _ALIGNED_XY)]
            straight += [self.rolled(usual, OTHER_ROLL_DEG), *detected]
            mirrored += [self.rolled(usual, -OTHER_ROLL_DEG), *detected]
        looks = [warp(rgb, alignment, self.size) for alignment in straight + mirrored]
        return looks[: len(straight)] + [look[:, ::-1] for look in looks[len(straight) :]]


def profileness(face: Face) -> float:
    """0 face-on, and 1 for a full profile."""
    return min(abs(face.pose.yaw) / FULL_PROFILE_DEG, 1) ** 2


def _embedded_for(turn: Turn) -> Turn:
    """Neighbours on the grid face opposite ways, so that a block draws on both sides of the face."""
    yaw, pitch = abs(turn[0]), turn[1]
    if yaw == Learned.grid.yaws[-1]:
        return yaw, 0  # in profile, a pitch only rolls the view
    return yaw * (-1) ** (Learned.grid.yaws.index(yaw) + Learned.grid.pitches.index(pitch)), pitch


@lru_cache(maxsize=37 * 37)
def _weights_of(turn: Turn) -> Floats:
    return Learned.grid.weights(Cell(*turn, 0).turns())
