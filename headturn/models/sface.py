"""SFace, the network behind the `learned` descriptor."""

from pathlib import Path

from headturn.core.arrays import Floats, Image
from headturn.models.quantise import quantise
from headturn.models.runtime import Network, read_model, take_images


class SFace:
    def __init__(self, path: Path, *, int8: bool) -> None:
        model = read_model(path)
        if int8:
            quantise(model)
        self._network = Network(take_images(model, "NCHW"))

    def embed(self, aligned_rgb: Image) -> Floats:
        """A 112x112 aligned face to 128 numbers. Their length grows with the face's quality."""
        return self._network(aligned_rgb)[0]
