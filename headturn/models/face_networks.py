"""The built-in recognition networks. Each runs in 8-bit integers, which is up to three times as fast."""

import hashlib
import platform
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from headturn.core.arrays import Floats, Image
from headturn.core.face_network import FaceNetwork
from headturn.core.fitted import FOLDER, fitted
from headturn.models.registry import MBF, MFN, SFACE, Model
from headturn.models.runtime import Network, read_model, take_images
lazy from headturn.models import espressif
lazy from headturn.models.espdl import read_layers
lazy from headturn.models.quantise import quantise_by_norms


class BuiltIn(NamedTuple):
    name: str
    model: Model
    build: Callable[[Path, Mapping[str, Floats]], Any]
    weight: float  # in the fusion; chosen on the people of scripts/tuning_set.py

    def load(self, path: Path) -> FaceNetwork:
        """One that only follows faces is compiled when it is first used, which a photo never does."""
        means = fitted(self.name)
        version = hashlib.sha256((FOLDER / f"{self.name}.npz").read_bytes()).hexdigest()[:8]
        network = cache(
            partial(Network, path, partial(self.build, path, means), f"{version}-{_has_integers()}")
        )
        if self.weight:
            network()

        def embed(aligned_rgb: Image) -> Floats:
            return network()(aligned_rgb)[0]

        return FaceNetwork(self.name, embed, means, f"{self.model.sha256} {version}")


def _has_integers() -> bool:
    """On ARM, OpenVINO only simulates 8 bits, which would bring their loss and none of their gain."""
    return platform.machine().lower() not in ("arm64", "aarch64")


def _build_sface(path: Path, _: Mapping[str, Floats]) -> Any:
    model = read_model(path)
    if _has_integers():
        quantise_by_norms(model)
    return take_images(model, "NCHW")


def _build_espressif(path: Path, means: Mapping[str, Floats]) -> Any:
    model = espressif.build_model(read_layers(path.read_bytes()), means.get("projection"))
    if _has_integers():
        espressif.quantise(model, means["ranges"])
    return take_images(model, "NCHW", mean=127.5, scale=127.5)


# The most telling first. MFN adds nothing to a fusion, but it notices a swap at under half of SFace's cost.
MBF_NETWORK = BuiltIn("mbf", MBF, _build_espressif, 4)
SFACE_NETWORK = BuiltIn("sface", SFACE, _build_sface, 3)
MFN_NETWORK = BuiltIn("mfn", MFN, _build_espressif, 0)
BUILT_IN = MBF_NETWORK, SFACE_NETWORK, MFN_NETWORK
