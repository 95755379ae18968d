"""Is it a person's face, and can it be read? Two logistic regressions, fitted by scripts/fit_quality.py."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.face import Face
from headturn.core.face_network import FaceNetwork
from headturn.core.fitted import fitted

POSSIBLE_FACE, LIKELY_FACE, SURE_FACE = 0.1, 0.5, 0.9  # confidences
FAINT_FACE = 0.02  # before SFace has looked: a profile in hard light can get as little
CERTAIN_FACE = 0.99  # likewise; no thing among the tuning photos reaches it, so SFace need not look
MOST_COMPANY = 20  # beyond it, what a crowd's photo adds is mostly hands
EXAMINER = "sface"  # the one network that tells faces from things, so that no other changes what is found
# In `uprightness`. Nearly every frontal photo reaches it, and no upside-down one of LFW's tuning people.
PLAIN_FACE = 24.0


class Cues(NamedTuple):
    presence: float  # the landmark network's logit
    detected: float  # the detector's confidence, on a patch of a set size
    proposed: float  # and in the search that led here; for a face that is followed, `detected` again
    distance: float  # between what the two found, in face heights
    size_px: float
    detector: str


def rated(face: Face) -> Face:
    """With its confidence and its quality."""
    network = EXAMINER if EXAMINER in face.embeddings else None
    confidence = _chance(_regressed(face, network)[0])
    return _with_quality(face.noting(confidence=confidence))


def described(rgb: Image, face: Face, networks: Iterable[FaceNetwork], *, mirrored: bool = False) -> Face:
    """With these networks' embeddings, and its quality in the light of them."""
    embedded = face.embedded(rgb, networks, mirrored=mirrored)
    return face if embedded is face else _with_quality(embedded)


def quality_inputs(face: Face, network: str | None) -> Floats:
    presence, detected, proposed, distance, size_px, _ = face.cues
    smallness = max(math.log(64 / max(size_px, 8)), 0)
    presence = min(max(presence, 0), 25) / 10
    plain = [1, presence, detected, 5 * max(detected - 0.8, 0), proposed, 5 * distance, smallness]
    if network is None:
        return np.array(plain)
    embedding = face.embeddings[network]
    length = math.sqrt(embedding @ embedding)
    return np.concatenate([plain, [math.log(length)], embedding / length])


def in_company(confidence: float, others: int) -> float:
    """Where there are faces, the next find is likelier to be one too: the odds grow with their number."""
    others = min(others, MOST_COMPANY)
    return confidence * (1 + others) / (1 + confidence * others)


def log_odds(chance: float) -> float:
    return math.log((chance + 1e-9) / (1 - chance + 1e-9))


def uprightness(face: Face) -> float:
    """How sure both networks are. Each finds an upside-down face too, but less surely."""
    presence, detected, *_ = face.cues
    return float(presence + 15 * detected)


def is_plain(face: Face) -> bool:
    """So clearly a face, and upright, that no second look is needed."""
    return uprightness(face) > PLAIN_FACE


def _with_quality(face: Face) -> Face:
    if not face.cues:  # its landmarks were carried along, so nothing in it can be trusted
        return face
    networks: list[str | None] = [
        name for name in face.embeddings if f"{face.cues[-1]}_{name}" in fitted("quality")
    ]
    return face.noting(quality=_chance(fmean(_regressed(face, name)[1] for name in networks or [None])))


def _regressed(face: Face, network: str | None) -> list[float]:
    detector = face.cues[-1]
    weights = fitted("quality")[f"{detector}_{network}" if network else detector]
    return list((weights @ quality_inputs(face, network)).tolist())


def _chance(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2
