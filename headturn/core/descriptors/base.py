"""What the dictionary needs from a descriptor."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headturn.core.arrays import Floats, Image
from headturn.core.face import LANDMARK_COUNT, Face
from headturn.core.head import Head
from headturn.core.lattice import Cell, Grid, Turn
from headturn.core.rotation import Pose
from headturn.core.warp import Square, transform_points
lazy from headturn.core.renderer import render

# One record for each enrolled photo, of the descriptor's `template_type`. Every kind has the photo's
# facts, and `coarse`, (grid, features): its atoms at the turns of the grid, to shortlist people on.
type Templates = NDArray[np.void]
PHOTO_FACTS = [("quality", "<f4"), ("turn_deg", "<f4")]


class Descriptor(ABC):
    """Probes and atoms have length 1, and are made of `parts` equal runs of features."""

    name: str
    size: int  # of the square that is described, in pixels
    parts: int
    ridge_per_atom: float  # RLS_CR's lambda grows with the block
    pooled_spread_deg: float  # over how wide a turn a track's probes may be averaged
    has_careful_look = False
    grid: Grid
    coarse_scale = 1  # the length of a stored coarse atom
    template_type: np.dtype[Any]

    @abstractmethod
    def probe(self, rgb: Image, face: Face, *, careful: bool = False) -> Floats:
        """Describe a real face: (features,). `careful` may take several times as long."""

    @abstractmethod
    def template(self, rgb: Image, face: Face) -> Templates:
        """All that is needed to make this photo's atoms at any cell: an array of one record."""

    @abstractmethod
    def block(self, templates: Templates, cell: Cell) -> Floats:
        """The cell's atoms: (templates, 27, features)."""

    @abstractmethod
    def alignment(self, landmarks: Floats, turn: Turn) -> Floats:
        """The (2, 3) similarity that aligns a face in the square that is described."""

    def _record(self, face: Face, *fields: object) -> Templates:
        return np.array([(*fields, face.quality, face.pose.turn_deg)], self.template_type)

    def cell_of(self, face: Face) -> Cell:
        """Whose block to match. It follows how the face looks, which off the centre is not its pose."""
        return Cell.nearest(face.pose)

    def views(self, head: Head, turns: list[Turn], rolls_deg: tuple[int, ...] = (0,)) -> Image:
        """The head's aligned views: (turns * rolls, size, size, channels)."""
        # numba is slow to import, and `learned` only enrols with it.
        placed = []
        for turn in turns:
            turned = head.vertices @ Pose(*turn).matrix().T
            alignment = self.alignment(turned[:LANDMARK_COUNT], turn)
            placed += [transform_points(turned, self.rolled(alignment, roll)) for roll in rolls_deg]
        return render(head, np.array(placed), self.size)

    def rolled(self, alignment: Floats, roll_deg: float) -> Floats:
        """The same alignment, followed by a clockwise turn about the square's centre."""
        centre = (self.size - 1) / 2
        turn = Square(centre, centre, self.size, -math.radians(roll_deg)).to_patch(self.size)
        return np.asarray(turn @ np.vstack([alignment, (0, 0, 1)]))

    def turns_behind(self, cell: Cell) -> list[Turn]:
        """The synthesised views that the cell's atoms are made from."""
        return cell.turns()

    def forget(self) -> None:  # noqa: B027
        """Drop whatever is remembered about the people in earlier blocks."""
