"""SFace, the network behind the `learned` descriptor."""

import platform
from pathlib import Path
from typing import Any

from headturn.core.arrays import Floats, Image
from headturn.models.quantise import quantise
from headturn.models.runtime import Network, read_model, take_images


class SFace:
    """In 8-bit integers, which is up to three times as fast as floats and recognises as well."""

    def __init__(self, path: Path) -> None:
        # On ARM, OpenVINO only simulates 8 bits, which would bring their loss and none of their gain.
        is_arm = platform.machine().lower() in ("arm64", "aarch64")

        def build() -> Any:
            model = read_model(path)
            if not is_arm:
                quantise(model)
            return take_images(model, "NCHW")

        self._network = Network(path, build, "f32" if is_arm else "")

    def embed(self, aligned_rgb: Image) -> Floats:
        """A 112x112 aligned face to 128 numbers. Their length grows with the face's quality."""
        return self._network(aligned_rgb)[0]
