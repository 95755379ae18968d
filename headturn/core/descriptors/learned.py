"""The `learned` descriptor: embeddings of the photo, shifted toward those of its synthesised views."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from headturn.core.arrays import Floats, Image, unit
from headturn.core.descriptors.base import PHOTO_FACTS, Descriptor, Templates
from headturn.core.evidence import Measure, Probe, Traits
from headturn.core.face import Face, five_points
from headturn.core.face_network import ALIGNED_PX, FaceNetwork, alignment_of
from headturn.core.head import build_head
from headturn.core.lattice import STEP_DEG, Cell, Grid, Turn
from headturn.core.warp import warp

# These were chosen on the tuning people of CFP and Pointing'04.
VIEW_WEIGHT = 0.45  # views alone lose much of a person, and the photo alone knows no other pose
MORE_LOOKS_FROM_DEG = 25  # the landmarks of a turned face are less sure
OTHER_ZOOM = 1.1
LENGTH_POWER = 8  # an embedding is longer the better the face is aligned, so the long ones count for more
FULL_PROFILE_DEG = 80
LEVELS = 24  # of a stored byte, to the root mean square of a unit vector's features

GRID = Grid(range(-90, 91, 30), range(-40, 41, 40))


def _embedded_for(turn: Turn) -> Turn:
    """A view stands for its opposite too. Neighbours face opposite ways, so a block draws on both sides."""
    yaw, pitch = abs(turn[0]), turn[1]
    if yaw == GRID.yaws[-1]:
        return yaw, 0  # in profile, a pitch only rolls the view
    return yaw * (-1) ** (GRID.yaws.index(yaw) + GRID.pitches.index(pitch)), pitch


VIEWS = sorted(set(map(_embedded_for, GRID.turns())))


class Learned(Descriptor):
    """networks: the most telling first."""

    size = ALIGNED_PX
    parts = 1
    pooled_spread_deg = 60.0
    ridge_per_atom = 0.6  # a small lambda lets other people's atoms explain away an embedding
    grid = GRID

    def __init__(self, networks: Sequence[FaceNetwork], measure: Measure, name: str = "learned") -> None:
        self.name, self.networks, self.measure = name, tuple(networks), measure
        ends = list(accumulate(network.features for network in networks))
        self._features = {n.name: slice(end - n.features, end) for n, end in zip(networks, ends, strict=True)}
        self.template_type = np.dtype(
            [("photo", "<f4", ends[-1]), ("atoms", "i1", (len(VIEWS) + 1, ends[-1])), *PHOTO_FACTS]
        )

    def probe(self, rgb: Image, face: Face, *, augmented: bool = False) -> Probe:
        embeddings = {n: face.embeddings[n.name] for n in self.networks if n.name in face.embeddings}
        if augmented:
            looks = self._other_looks(rgb, face)
            for network in filter(embeddings.__contains__, self.strong):
                each = np.array([embeddings[network], *map(network.embed, looks)])
                lengths = np.linalg.norm(each, axis=1)
                embeddings[network] = (lengths / lengths.max()) ** LENGTH_POWER @ each
        vectors, youths = {}, []
        for network, embedding in embeddings.items():
            frontal, profile = network.means["photos"]
            own = unit(embedding) - frontal - profileness(face) * (profile - frontal)
            if (young := network.means.get("young")) is not None:
                adult, baby = network.means["youth_range"].tolist()
                youths.append((float(own @ young) - adult) / (baby - adult))
            vectors[network.name] = unit(_ageless(own, network))
        youth = min(max(sum(youths) / max(len(youths), 1), 0), 1)
        return Probe(vectors, Traits(face.quality, face.pose.turn_deg, youth), self.measure)

    def template(self, rgb: Image, face: Face) -> Templates:
        rolled = warp(rgb, self.rolled(self.alignment(face.landmarks, (0, 0)), STEP_DEG), self.size)
        embedded = face.embedded(rgb, self.networks)
        probe, views = self.probe(rgb, embedded, augmented=True), self.view_embeddings(rgb, face)
        atoms = []
        for network in self.networks:
            shifts = _ageless(views[network.name] - network.means["views"], network)
            roll = (unit(network.embed(rolled)) - unit(embedded.embeddings[network.name])) / 2
            turned = unit(probe.vectors[network.name] + VIEW_WEIGHT * shifts)
            atoms.append(np.vstack([turned, roll]) * LEVELS * network.features**0.5)
        photo = np.concatenate([probe.vectors[network.name] for network in self.networks])
        return self._record(probe.traits, photo, np.hstack(atoms).round().clip(-127, 127))

    def view_embeddings(self, rgb: Image, face: Face) -> dict[str, Floats]:
        """For each network, (views, features)."""
        views = self.views(build_head(rgb, face.landmarks), VIEWS)
        return {n.name: unit(np.array([n.embed(view) for view in views])) for n in self.networks}

    def coarse_scores(self, templates: Templates, probe: Probe, cell: Cell) -> Floats:
        photos = templates["photo"]
        return np.asarray(
            sum(
                photos[:, self._features[n]] @ (share * probe.vectors[n]) for n, share in probe.shares.items()
            )
        )

    def block(self, templates: Templates, cell: Cell, shares: Mapping[str, float]) -> Floats:
        mixing, stored = _mixing_of(cell[:2]), templates["atoms"]
        parts = [
            unit(mixing @ stored[:, :, self._features[name]].astype(np.float32)) * np.float32(share**0.5)
            for name, share in shares.items()
        ]
        return np.concatenate(parts, axis=2) if len(parts) > 1 else parts[0]

    def alignment(self, landmarks: Floats, turn: Turn) -> Floats:
        return alignment_of(five_points(landmarks)[:, :2])

    def turns_behind(self, cell: Cell) -> list[Turn]:
        weights = GRID.weights(cell.turns()).sum(axis=0)
        return [turn for turn, weight in zip(GRID.turns(), weights, strict=True) if weight]

    def _other_looks(self, rgb: Image, face: Face) -> list[Image]:
        usual = self.alignment(face.landmarks, (0, 0))
        looks = [warp(rgb, usual, self.size)[:, ::-1]]
        if face.pose.turn_deg > MORE_LOOKS_FROM_DEG:
            other = usual if face.detected_xy is None else alignment_of(face.detected_xy)
            closer = OTHER_ZOOM * usual + np.outer((1, 1), (0, 0, (1 - OTHER_ZOOM) * (self.size - 1) / 2))
            looks += [warp(rgb, closer, self.size)[:, ::-1], warp(rgb, other, self.size)]
        return looks


def profileness(face: Face) -> float:
    """0 face-on, and 1 for a full profile."""
    return min(abs(face.pose.yaw) / FULL_PROFILE_DEG, 1) ** 2


def _ageless(vectors: Floats, network: FaceNetwork) -> Floats:
    """Without the direction that all children share."""
    young = network.means.get("young")
    return vectors if young is None else vectors - (vectors @ young)[..., None] * young


@lru_cache(maxsize=37 * 37)
def _mixing_of(turn: Turn) -> Floats:
    """(27, views + 1): each atom of the block, from the stored views and the stored roll."""
    is_view = np.array([[_embedded_for(each) == view for view in VIEWS] for each in GRID.turns()], np.float32)
    turned = np.repeat(GRID.weights(Cell(*turn, 0).turns()) @ is_view, 3, axis=0)
    return np.column_stack([turned, np.tile(np.array([-1, 0, 1], np.float32), 9)])
