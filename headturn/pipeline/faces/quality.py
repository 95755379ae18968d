"""Is it a person's face, and can it be read? Two logistic regressions, fitted by scripts/fit_quality.py."""

import math
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.face import Face
from headturn.core.fitted import fitted

# Confidences. As in ByteTrack, a doubtful face may continue a track, but only a likely one starts it.
POSSIBLE_FACE, LIKELY_FACE, SURE_FACE = 0.1, 0.5, 0.9
FAINT_FACE = 0.02  # before SFace has looked: a profile in hard light can get as little
READABLE_QUALITY = 0.5  # as likely to be recognised as not
# In `uprightness`. Nearly every frontal photo reaches it, and no upside-down one of LFW's tuning people.
PLAIN_FACE = 24.0


class Cues(NamedTuple):
    presence: float  # the landmark network's logit
    detected: float  # the detector's confidence, on a patch of a set size
    distance: float  # between what the two found, in face heights
    size_px: float


def rated(face: Face, detector: str) -> Face:
    weights = fitted("quality")[detector if face.embedding is None else f"{detector}_sface"]
    confidence, quality = (
        (1 + math.tanh(logit / 2)) / 2 for logit in (weights @ quality_inputs(face)).tolist()
    )
    return face.noting(confidence=confidence, quality=min(quality, confidence))


def quality_inputs(face: Face) -> Floats:
    presence, detected, distance, size_px = face.cues
    smallness = max(math.log(64 / max(size_px, 8)), 0)
    presence = min(max(presence, 0), 25) / 10
    plain = [1, presence, detected, 5 * max(detected - 0.8, 0), 5 * distance, smallness]
    if face.embedding is None:
        return np.array(plain)
    length = math.sqrt(face.embedding @ face.embedding)
    return np.concatenate([plain, [length / 5], face.embedding / length])


def uprightness(face: Face) -> float:
    """How sure both networks are. Each finds an upside-down face too, but less surely."""
    cues = Cues(*face.cues)
    return cues.presence + 15 * cues.detected


def is_plain(face: Face) -> bool:
    """So clearly a face, and upright, that no second look is needed."""
    return uprightness(face) > PLAIN_FACE
