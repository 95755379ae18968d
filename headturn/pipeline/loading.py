"""Loading the networks, and doing without those that cannot be had."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from headturn.core.descriptors.base import Descriptor
from headturn.core.descriptors.learned import Learned
from headturn.core.evidence import Measure
from headturn.core.face_network import FaceNetwork
from headturn.core.fitted import FOLDER, fitted
from headturn.models.detectors import BlazeFace, Detector, YuNet
from headturn.models.face_networks import BUILT_IN, MFN_NETWORK, SFACE_NETWORK, BuiltIn
from headturn.models.landmarks import Landmarker
from headturn.models.store import BLAZEFACE, LANDMARKS, SFACE, YUNET, ModelUnavailable, Progress, model_path
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.faces.quality import EXAMINER
from headturn.pipeline.settings import DescriptorName
lazy from headturn.core.descriptors.pixels import Pixels  # numba is slow to import
lazy from headturn.core.descriptors.texture import Texture
lazy from headturn.pipeline.own_network import own_descriptor

TEMPLATE_VERSION = 5  # raise it with any change to how a crop becomes a template


def load_finder(progress: Progress | None = None, descriptor: Descriptor | None = None) -> FaceFinder:
    """Where networks describe faces, SFace also tells them from things."""
    landmarker = Landmarker(model_path(LANDMARKS, progress))
    detector: Detector
    try:
        detector = YuNet(model_path(YUNET, progress))
    except ModelUnavailable:
        detector = BlazeFace(model_path(BLAZEFACE, progress))
    networks = descriptor.networks if descriptor else ()
    examiners = [network for network in networks if network.name == EXAMINER]
    if networks and not examiners:
        examiners = _available([SFACE_NETWORK], progress)
    return FaceFinder(landmarker, detector, examiners)


def load_descriptor(
    name: DescriptorName | None, progress: Progress | None = None, network: Path | None = None
) -> Descriptor:
    """network: a file of the user's own, in place of the built-in ones that give names."""
    if network:
        return own_descriptor(network, load_finder(progress), _available([MFN_NETWORK], progress), progress)
    if name in ("learned", None):
        if networks := _available(BUILT_IN, progress):
            return learned(networks)
        if name:
            model_path(SFACE, progress)  # raises, with the reason
    return Pixels() if name == "pixels" else Texture(fitted("texture"))


def learned(networks: list[FaceNetwork]) -> Learned:
    """The descriptor of some of the built-in networks."""
    weights = {each.name: each.weight for each in BUILT_IN}
    return Learned(networks, Measure({network.name: weights[network.name] for network in networks}))


def recipe_of(descriptor: Descriptor, finder: FaceFinder) -> str:
    """Names the descriptor's templates in the gallery's cache, and changes with all that they depend on."""
    origins = [network.origin for network in (*descriptor.networks, *finder.examiners)]
    digest = hashlib.sha256(
        f"{TEMPLATE_VERSION} {LANDMARKS.sha256} {finder.detector.name} {origins}".encode()
    )
    for path in sorted(FOLDER.glob("*.npz")):
        if path.stem in ("head", "pose", "quality", descriptor.name):
            digest.update(path.read_bytes())
    return f"{descriptor.name}:{digest.hexdigest()[:16]}"


def _available(wanted: Iterable[BuiltIn], progress: Progress | None) -> list[FaceNetwork]:
    networks = []
    for built_in in wanted:
        with suppress(ModelUnavailable):  # `Fallback` says what is lost
            networks.append(built_in.load(model_path(built_in.model, progress)))
    return networks
