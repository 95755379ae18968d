"""A 3D head from one photo: the generic elastic model (GEM)."""

from dataclasses import dataclass

import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.fitted import fitted
from headturn.core.pose import fit_rigidly, generic_face

MIRROR_FROM_YAW_SINE = 0.3  # from about 17 degrees, the far cheek is too foreshortened to texture itself


@dataclass(frozen=True)
class Head:
    vertices: Floats  # (n, 3), frontal; the first 468 are the landmarks
    texture_xy: Floats  # (n, 2), where each vertex lies in `texture`
    texture: Image  # (height, width, channels)


def build_head(photo: Image, landmarks: Floats) -> Head:
    """x and y come from the person's landmarks, depth from the generic head, texture from the photo."""
    generic = fitted("head")
    fit = fit_rigidly(generic_face(), landmarks)
    own = fit.undo(landmarks)
    rings = generic["vertices"][len(own) :].reshape(-1, len(generic["outline"]), 3)
    rings = rings + (own - generic_face())[generic["outline"]]
    vertices = np.vstack([own, *rings])
    texture_xy = fit.apply(vertices)[:, :2]
    vertices[:, 2] = generic["vertices"][:, 2]

    yaw_sine = -fit.rotation[2, 0]
    if abs(yaw_sine) > MIRROR_FROM_YAW_SINE:
        twins = generic["twins"]
        far = generic["vertices"][:, 0] * yaw_sine < 0
        texture_xy[far] = texture_xy[twins[far]]
        vertices[far] = vertices[twins[far]] * (-1, 1, 1)
    return Head(vertices.astype(np.float32), texture_xy.astype(np.float32), np.atleast_3d(photo))
