"""Descriptors whose atoms are computed straight from the lattice's rendered views."""

import hashlib
import threading
from abc import abstractmethod
from collections import OrderedDict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.descriptors.base import PHOTO_FACTS, Descriptor, Templates
from headturn.core.evidence import Measure, Probe, Traits
from headturn.core.face import Face
from headturn.core.fitted import fitted
from headturn.core.head import Head, build_head
from headturn.core.lattice import OFFSETS_DEG, Cell, Grid, Turn
from headturn.core.pose import fit_rigidly, generic_face
from headturn.core.rotation import Pose
from headturn.core.warp import Square, similarity_between, transform_points, warp

SIZE = 60
FACE_HEIGHT_PX = 52
TEXTURE_SIZE = 128
TEXTURE_FACE_HEIGHTS = 1.7
MOST_CACHED_TURNS = 4000  # about 80 MB


class Rendered(Descriptor):
    """The four parts are the quarters of the face: each eye with its brow, and each side of the mouth."""

    size = SIZE
    parts = 4
    pooled_spread_deg = 8.0
    grid = Grid(range(-60, 61, 20), range(-40, 41, 20))
    coarse_scale = 800  # the features of a unit vector are small, and are stored as bytes
    features: int
    symmetry_weight: float  # how much of the left-right average goes into each atom

    def __init__(self) -> None:
        vertices = len(fitted("head")["vertices"])
        self.template_type = np.dtype(
            [
                ("key", "<u8"),
                ("vertices", "<f4", (vertices, 3)),
                ("texture_xy", "<f4", (vertices, 2)),
                ("texture", "u1", (TEXTURE_SIZE, TEXTURE_SIZE, 1)),
                ("coarse", "i1", (len(self.grid), self.features)),
                *PHOTO_FACTS,
            ]
        )
        self.measure = Measure({self.name: 1})
        self._atoms: OrderedDict[tuple[int, Turn], Floats] = OrderedDict()
        self._lock = threading.Lock()

    @abstractmethod
    def describe(self, greys: Image, turns: list[Turn]) -> Floats:
        """(n, size, size) aligned faces, each at its turn, to (n, features)."""

    def normalised(self, vectors: Floats) -> Floats:
        """As a whole, so that a part that has turned out of sight counts for little."""
        return unit(vectors)

    def cell_of(self, face: Face) -> Cell:
        """By the landmarks alone, as in the paper. The head is built so, and pixels feel any difference."""
        return Cell.nearest(Pose.from_matrix(fit_rigidly(generic_face(), face.landmarks).rotation))

    def probe(self, rgb: Image, face: Face, *, augmented: bool = False) -> Probe:
        turn = self.cell_of(face)[:2]
        # A black border would add the same edges to every tightly cropped face.
        aligned = _grey(warp(rgb, self.alignment(face.landmarks, turn), self.size, cv2.BORDER_REPLICATE))
        return Probe({self.name: self.describe(aligned[None], [turn])[0]}, _traits_of(face), self.measure)

    def template(self, rgb: Image, face: Face) -> Templates:
        head = grey_head(rgb, face)
        turns = self.grid.turns()
        views = self.views(head, turns)[..., 0]
        mirrored = views[self.grid.opposite(), :, ::-1]
        coarse = self.normalised(self.describe(views, turns) + self.describe(mirrored, turns))
        key = int.from_bytes(hashlib.blake2b(head.texture.tobytes(), digest_size=8).digest())
        levels = np.round(coarse * self.coarse_scale).clip(-127, 127)
        return self._record(_traits_of(face), key, head.vertices, head.texture_xy, head.texture, levels)

    def coarse_scores(self, templates: Templates, probe: Probe, cell: Cell) -> Floats:
        return np.asarray(
            templates["coarse"][:, self.grid.nearest(cell[:2])] @ probe.fused() / self.coarse_scale
        )

    def block(self, templates: Templates, cell: Cell, shares: Mapping[str, float]) -> Floats:
        atoms = np.array([self._atoms_at(template, cell.turns()) for template in templates])
        return atoms.reshape(len(templates), -1, self.features)

    def alignment(self, landmarks: Floats, turn: Turn) -> Floats:
        return similarity_between(landmarks[:, :2], _aligned_xy(turn))

    def forget(self) -> None:
        with self._lock:
            self._atoms.clear()

    def _atoms_at(self, template: Any, turns: list[Turn]) -> list[Floats]:
        """(rolls, features) for each turn. A moving head shares most turns with its last cell."""
        key = int(template["key"])
        with self._lock:
            atoms = {turn: self._atoms[key, turn] for turn in turns if (key, turn) in self._atoms}
        atoms |= {turn: self._synthesise(template, turn) for turn in turns if turn not in atoms}
        with self._lock:
            for turn in turns:
                self._atoms[key, turn] = atoms[turn]
                self._atoms.move_to_end((key, turn))
            while len(self._atoms) > MOST_CACHED_TURNS:
                self._atoms.popitem(last=False)
        return [atoms[turn] for turn in turns]

    def _synthesise(self, template: Any, turn: Turn) -> Floats:
        head = Head(template["vertices"], template["texture_xy"], template["texture"])
        atoms = self.describe(self.views(head, [turn], OFFSETS_DEG)[..., 0], [turn] * len(OFFSETS_DEG))
        weights = self.grid.weights([turn])[0]
        near = weights.nonzero()[0]
        symmetric = weights[near] @ template["coarse"][near] / np.float32(self.coarse_scale)
        return self.normalised(atoms + self.symmetry_weight * symmetric)


def grey_head(rgb: Image, face: Face) -> Head:
    """With its surroundings, since the jaw's own edge tells people apart and a skull's outline does not."""
    to_texture = Square(*face.box.centre, TEXTURE_FACE_HEIGHTS * face.size_px).to_patch(TEXTURE_SIZE)
    grey = _grey(warp(rgb, to_texture, TEXTURE_SIZE))
    return build_head(
        grey, transform_points(face.landmarks, to_texture), TEXTURE_SIZE, with_surroundings=True
    )


def by_quarter(maps: Floats) -> Floats:
    """(n, rows, columns, depth) to (n, features), with each quarter's features together."""
    count, rows, columns, _ = maps.shape
    return maps.reshape(count, 2, rows // 2, 2, columns // 2, -1).swapaxes(2, 3).reshape(count, -1)


@lru_cache(maxsize=4096)
def face_mask(turn: Turn, cells: int) -> Floats:
    """How much of each of cells x cells squares the face covers: the rest is hair and background."""
    mask = np.zeros((SIZE, SIZE), np.float32)
    cv2.fillConvexPoly(mask, cv2.convexHull(np.round(_aligned_xy(turn)).astype(np.int32)), 1)
    widened = cv2.dilate(mask, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.resize(widened, (cells, cells), interpolation=cv2.INTER_AREA), np.float32)[
        ..., None
    ]


@lru_cache(maxsize=37 * 37)
def _aligned_xy(turn: Turn) -> Floats:
    return generic_face() @ Pose(*turn).matrix()[:2].T * FACE_HEIGHT_PX + (SIZE - 1) / 2


def _traits_of(face: Face) -> Traits:
    return Traits(face.quality, face.pose.turn_deg)


def _grey(rgb: Image) -> Image:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)
