"""What the dictionary needs from a descriptor."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headturn.core.arrays import Floats, Image
from headturn.core.evidence import Measure, Probe, Traits
from headturn.core.face import LANDMARK_COUNT, Face
from headturn.core.face_network import FaceNetwork
from headturn.core.head import Head
from headturn.core.lattice import Cell, Grid, Turn
from headturn.core.rotation import Pose
from headturn.core.warp import Square, transform_points
lazy from headturn.core.renderer import render  # numba is slow to import, and `learned` only enrols with it

type Templates = NDArray[np.void]  # one record for each enrolled photo, of the descriptor's `template_type`
PHOTO_FACTS = [(trait, "<f4") for trait in Traits._fields]


class Descriptor(ABC):
    """Probes and atoms have length 1, and are made of `parts` equal runs of features."""

    name: str
    size: int  # of the square that is described, in pixels
    parts: int
    ridge_per_atom: float  # RLS_CR's lambda grows with the block
    pooled_spread_deg: float  # over how wide a turn a track's probes may be averaged
    grid: Grid
    template_type: np.dtype[Any]
    measure: Measure
    networks: tuple[FaceNetwork, ...] = ()  # whose embeddings a face needs for a probe

    @cached_property
    def strong(self) -> tuple[FaceNetwork, ...]:
        """Those that give names, the most telling first."""
        shares = self.measure.shares(self.measure.weights)
        return tuple(network for network in self.networks if network.name in shares)

    @cached_property
    def first(self) -> tuple[FaceNetwork, ...]:
        """What the plainest photo needs: a network that gives names, and one that can tell a child."""
        ageing = [network for network in self.networks if "young" in network.means]
        return tuple(dict.fromkeys([*self.strong[:1], *ageing[:1]]))

    @cached_property
    def cheapest(self) -> tuple[FaceNetwork, ...]:
        """The one that follows a face from frame to frame, if there is any."""
        return tuple(network for network in self.networks if network not in self.strong) or self.strong[:1]

    @abstractmethod
    def probe(self, rgb: Image, face: Face, *, augmented: bool = False) -> Probe:
        """Describe a real face. augmented: average over mirrored and realigned looks, which takes longer."""

    @abstractmethod
    def template(self, rgb: Image, face: Face) -> Templates:
        """All that is needed to make this photo's atoms at any cell: an array of one record."""

    @abstractmethod
    def coarse_scores(self, templates: Templates, probe: Probe, cell: Cell) -> Floats:
        """A rough similarity to every template, to shortlist people on."""

    @abstractmethod
    def block(self, templates: Templates, cell: Cell, shares: Mapping[str, float]) -> Floats:
        """The cell's atoms, fused as a probe with these shares is: (templates, 27, features)."""

    @abstractmethod
    def alignment(self, landmarks: Floats, turn: Turn) -> Floats:
        """The (2, 3) similarity that aligns a face in the square that is described."""

    def _record(self, traits: Traits, *fields: object) -> Templates:
        return np.array([(*fields, *traits)], self.template_type)

    def cell_of(self, face: Face) -> Cell:
        """Whose block to match. It follows how the face looks, which off the centre is not its pose."""
        return Cell.nearest(face.pose)

    def views(self, head: Head, turns: list[Turn], rolls_deg: tuple[int, ...] = (0,)) -> Image:
        """The head's aligned views: (turns * rolls, size, size, channels)."""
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
