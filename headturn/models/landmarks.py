"""MediaPipe's face mesh network."""

from pathlib import Path
from typing import Any, NamedTuple

from headturn.core.arrays import Floats, Image
from headturn.core.face import mirrored_landmarks
from headturn.core.warp import Square, inverse, transform_points, warp
from headturn.models.runtime import Network, read_model, take_images

# Which activation holds the features: the last wide one before the landmarks are read off.
_FEATURE_LAYER = 20


class Mesh(NamedTuple):
    landmarks: Floats  # (468, 3), in the image's pixels
    presence: float  # the logit of there being a face in the region
    features: Floats  # (1152,); they tell steep turns apart where the landmarks no longer do
    region: Square  # where the network looked
    mirrored: bool


class Landmarker:
    SIZE = 192

    def __init__(self, path: Path) -> None:
        def build() -> Any:
            model = read_model(path)
            activations = [node for node in model.get_ordered_ops() if node.get_type_name() == "PRelu"]
            model.add_outputs(activations[_FEATURE_LAYER].output(0))
            return take_images(model, "NHWC", scale=255)

        self._network = Network(path, build)

    def locate(self, rgb: Image, region: Square, *, mirrored: bool = False) -> Mesh:
        """`mirrored` shows the network the mirror image, on which it makes other mistakes."""
        to_patch = region.to_patch(self.SIZE)
        patch = warp(rgb, to_patch, self.SIZE)
        output, presence, features = self._network(patch[:, ::-1] if mirrored else patch)
        points = output.reshape(-1, 3)
        if mirrored:
            points = mirrored_landmarks(points, self.SIZE)
        # The network measures from the patch's corner, and we from the middle of its first pixel.
        landmarks = transform_points(points - (0.5, 0.5, 0), inverse(to_patch))
        return Mesh(landmarks, presence.item(), features.ravel(), region, mirrored)
