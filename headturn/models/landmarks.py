"""MediaPipe's face mesh network."""

from pathlib import Path

from headturn.core.arrays import Floats, Image
from headturn.core.fitted import fitted
from headturn.core.warp import Square, inverse, transform_points, warp
from headturn.models.runtime import Network, read_model, take_images


class Landmarker:
    SIZE = 192

    def __init__(self, path: Path) -> None:
        self._network = Network(take_images(read_model(path), "NHWC", scale=255))

    def locate(self, rgb: Image, region: Square, *, mirrored: bool = False) -> tuple[Floats, float]:
        """The (468, 3) landmarks in image pixels, and the logit of there being a face in the region.

        `mirrored` shows the network the mirror image, on which it makes other mistakes.
        """
        to_patch = region.to_patch(self.SIZE)
        patch = warp(rgb, to_patch, self.SIZE)
        output, presence = self._network(patch[:, ::-1] if mirrored else patch)
        points = output.reshape(-1, 3)
        if mirrored:
            points = points[fitted("head")["twins"][: len(points)]] * (-1, 1, 1) + (self.SIZE, 0, 0)
        # The network measures from the patch's corner, and we from the middle of its first pixel.
        return transform_points(points - (0.5, 0.5, 0), inverse(to_patch)), presence.item()
