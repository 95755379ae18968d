"""Loading the networks, and doing without those that cannot be had."""

import hashlib

from headturn.core.descriptors.base import Descriptor
from headturn.core.descriptors.learned import Learned
from headturn.core.fitted import FOLDER, fitted
from headturn.models.detectors import BlazeFace, Detector, YuNet
from headturn.models.landmarks import Landmarker
from headturn.models.sface import SFace
from headturn.models.store import BLAZEFACE, LANDMARKS, SFACE, YUNET, ModelUnavailable, Progress, model_path
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.settings import DescriptorName
lazy from headturn.core.descriptors.pixels import Pixels
lazy from headturn.core.descriptors.texture import Texture

TEMPLATE_VERSION = 3  # raise it with any change to how a crop becomes a template


def load_finder(progress: Progress | None = None, descriptor: Descriptor | None = None) -> FaceFinder:
    """With the `learned` descriptor, its embedding also tells faces from things."""
    landmarker = Landmarker(model_path(LANDMARKS, progress))
    detector: Detector
    try:
        detector = YuNet(model_path(YUNET, progress))
    except ModelUnavailable:
        detector = BlazeFace(model_path(BLAZEFACE, progress))
    return FaceFinder(landmarker, detector, descriptor.embed if isinstance(descriptor, Learned) else None)


def load_descriptor(name: DescriptorName | None, progress: Progress | None = None) -> Descriptor:
    if name in ("learned", None):
        try:
            path = model_path(SFACE, progress)
            return Learned(SFace(path).embed, fitted("learned"))
        except ModelUnavailable:
            if name:
                raise
    # These two are imported on demand because numba is slow to import.
    if name == "pixels":
        return Pixels()
    return Texture(fitted("texture"))


def recipe_of(descriptor: Descriptor) -> str:
    """Names the descriptor's templates in the gallery's cache, and changes with all that they depend on."""
    digest = hashlib.sha256(f"{TEMPLATE_VERSION} {LANDMARKS.sha256} {SFACE.sha256}".encode())
    for path in sorted(FOLDER.glob("*.npz")):
        if path.stem in ("head", "pose", "quality", descriptor.name):
            digest.update(path.read_bytes())
    return f"{descriptor.name}:{digest.hexdigest()[:16]}"
