"""Loading the networks, and doing without those that cannot be had."""

import hashlib
import threading
from pathlib import Path

from headturn.core.arrays import Floats, Image
from headturn.core.descriptors.base import Descriptor
from headturn.core.descriptors.learned import Learned
from headturn.core.fitted import FOLDER, fitted
from headturn.models.detectors import BlazeFace, YuNet
from headturn.models.landmarks import Landmarker
from headturn.models.sface import SFace
from headturn.models.store import BLAZEFACE, LANDMARKS, SFACE, YUNET, ModelUnavailable, Progress, model_path
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.settings import DescriptorName

TEMPLATE_VERSION = 1  # raise it with any change to how a crop becomes a template


def load_finder(progress: Progress | None = None) -> FaceFinder:
    landmarker = Landmarker(model_path(LANDMARKS, progress))
    blazeface = BlazeFace(model_path(BLAZEFACE, progress))
    try:
        return FaceFinder(landmarker, blazeface, YuNet(model_path(YUNET, progress)))
    except ModelUnavailable:
        return FaceFinder(landmarker, blazeface, None)


def load_descriptor(name: DescriptorName | None, progress: Progress | None = None) -> Descriptor:
    if name in ("learned", None):
        try:
            path = model_path(SFACE, progress)
            return Learned(SFaceOnDemand(path, int8=False), SFaceOnDemand(path, int8=True), fitted("learned"))
        except ModelUnavailable:
            if name:
                raise
    # These two are imported on demand because numba is slow to import.
    if name == "pixels":
        from headturn.core.descriptors.pixels import Pixels

        return Pixels()
    from headturn.core.descriptors.texture import Texture

    return Texture(fitted("texture"))


def recipe_of(descriptor: Descriptor) -> str:
    """Names the descriptor's templates in the gallery's cache, and changes with all that they depend on."""
    digest = hashlib.sha256(f"{TEMPLATE_VERSION} {LANDMARKS.sha256} {SFACE.sha256}".encode())
    for path in sorted(FOLDER.glob("*.npz")):
        if path.stem in ("head", descriptor.name):
            digest.update(path.read_bytes())
    return f"{descriptor.name}:{digest.hexdigest()[:16]}"


class SFaceOnDemand:
    """Compiled at its first use, since most runs need only one of the two precisions."""

    def __init__(self, path: Path, *, int8: bool) -> None:
        self._path, self._int8 = path, int8
        self._network: SFace | None = None
        self._lock = threading.Lock()

    def __call__(self, aligned_rgb: Image) -> Floats:
        with self._lock:
            self._network = self._network or SFace(self._path, int8=self._int8)
        return self._network.embed(aligned_rgb)
