"""A track's recent probes, and their mean, in which the noise of small and dark faces cancels."""

from collections import deque

import numpy as np

from headturn.core.arrays import Floats, unit
from headturn.core.face import Face

POOLED_PROBES = 30
LEAST_WEIGHT = 0.02  # so that a track with only poor views still has a mean


class Pool:
    """spread_deg: how far from the newest pose a probe still counts for much."""

    def __init__(self, spread_deg: float) -> None:
        self._spread_deg = spread_deg
        self._probes: deque[Floats] = deque(maxlen=POOLED_PROBES)
        self._facts: deque[tuple[float, float, float]] = deque(maxlen=POOLED_PROBES)  # quality, yaw, pitch

    def __len__(self) -> int:
        return len(self._probes)

    def add(self, probe: Floats, face: Face) -> None:
        self._probes.append(probe)
        self._facts.append((face.quality, *face.pose[:2]))
        facts, self.probes = np.array(self._facts, np.float32), np.array(self._probes)
        turns = np.square(facts[:, 1:] - facts[-1, 1:]).sum(axis=1) / self._spread_deg**2
        weights = (facts[:, 0] + LEAST_WEIGHT) / (1 + turns) ** 2
        self.probe = unit(weights @ self.probes)
        self.quality = float(weights @ facts[:, 0] / weights.sum())
        self._newest = face

    @property
    def face(self) -> Face:
        """The newest face, with the quality of the mean."""
        return self._newest.noting(quality=self.quality)
