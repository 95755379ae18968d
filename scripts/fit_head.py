"""Build the generic head from the frontal photos of Pointing'04.

Usage: python -m scripts.fit_head DATA
"""

import sys
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import ConvexHull, Delaunay
from scipy.spatial.distance import cdist

from headturn.core.face import CHIN, FOREHEAD
from headturn.core.fitted import FOLDER
from headturn.core.pose import fit_rigidly
from headturn.pipeline.loading import load_finder
from headturn.sources.photo import load_photo

# Rings from the face's outline to the back of the skull: how far back each lies, as a share of the way, and
# how much wider it is than the outline at the top, at the sides and under the chin.
RINGS = (
    (0.08, 1.16, 1.04, 1.0),
    (0.2, 1.33, 1.08, 0.98),
    (0.42, 1.5, 1.1, 0.88),
    (0.68, 1.36, 0.98, 0.68),
    (0.9, 0.95, 0.65, 0.4),
    (1.0, 0.05, 0.05, 0.05),
)
SKULL_CENTRE_Y, SKULL_BACK_Z = -0.09, 0.95
FLAT_WIDTHS = (1.07, 1.15, 1.26, 1.35, 1.41, 1.45)  # of each ring on the flattened head, and on the brim
BRIM_SLOPE = 0.85  # how far back it lies for each unit of width; chosen with `texture` on the tuning people
# The face's middle, in its heights: from the brows to the upper lip, which talking leaves alone.
MIDDLE_XY, REACH_XY, SAMPLE_SPACING = (0, -0.1), (0.31, 0.29), 0.018
FLIP = np.array([-1, 1, 1])


def mean_shape(meshes):
    shape = np.mean(
        [(mesh - mesh.mean(0)) / np.linalg.norm(mesh[FOREHEAD] - mesh[CHIN]) for mesh in meshes], 0
    )
    for _ in range(3):
        shape = np.mean([fit_rigidly(shape, mesh).undo(mesh) for mesh in meshes], 0)
    return shape


def unrolled(points):
    """Spread the cheeks out, or triangles would join points that only look close from the front."""
    return points[:, :2] * (1 + 0.8 * points[:, 2:])


def main(data):
    finder = load_finder()
    photos = sorted(data.glob("pointing04/*/*[0-9]+0+0.jpg"))
    frontal = [finder.find(load_photo(path))[0].landmarks for path in photos]
    face = mean_shape(frontal)
    twins = linear_sum_assignment(cdist(face, face * FLIP, "sqeuclidean"))[1]
    assert (twins[twins] == np.arange(len(face))).all()
    face = (face + face[twins] * FLIP) / 2
    face /= np.linalg.norm(face[FOREHEAD] - face[CHIN])
    head = with_skull(face, twins)
    np.savez_compressed(FOLDER / "head.npz", **head, **middle_of(face, head["triangles"]))


def middle_of(face, triangles):
    """Evenly spread points, for core/parallax.py: the three landmarks round each, and their weights."""

    def is_in_middle(xy):
        return (np.abs((xy - MIDDLE_XY) / REACH_XY) ** 3).sum(axis=1) < 1

    steps = np.arange(-0.5, 0.5, SAMPLE_SPACING)
    xy = np.stack(np.meshgrid(steps, steps), axis=2).reshape(-1, 2)
    xy = xy[is_in_middle(xy)]
    triangles = triangles[(triangles < len(face)).all(axis=1)]
    corners = np.dstack([face[triangles, :2], np.ones(triangles.shape)])
    weights = np.column_stack([xy, np.ones(len(xy))]) @ np.linalg.inv(corners)
    around = weights.min(axis=2).argmax(axis=0)
    return {
        "middle_corners": triangles[around],
        "middle_weights": weights[around, np.arange(len(xy))],
        "middle_landmarks": np.flatnonzero(is_in_middle(face[:, :2])),
    }


def with_skull(face, face_twins):
    outline = ConvexHull(unrolled(face)).vertices
    edge = face[outline] - (0, SKULL_CENTRE_Y, 0)
    down = edge[:, 1] / np.hypot(edge[:, 0], edge[:, 1])
    rings = [
        np.column_stack(
            [
                edge[:, :2] * np.interp(down * abs(down), (-1, 0, 1), widths)[:, None] + (0, SKULL_CENTRE_Y),
                edge[:, 2] + back * (SKULL_BACK_Z - edge[:, 2]),
            ]
        )
        for back, *widths in RINGS
    ]
    vertices = np.vstack([face, *rings])
    flat = np.vstack([unrolled(face), *(unrolled(face)[outline] * width for width in FLAT_WIDTHS)])
    triangles = Delaunay(flat).simplices
    corners = vertices[triangles]
    normals = np.zeros_like(vertices)
    facing = np.cross(corners[:, 2] - corners[:, 0], corners[:, 1] - corners[:, 0])
    np.add.at(normals, triangles, facing[:, None])
    ring_twins = [list(outline).index(twin) for twin in face_twins[outline]]
    brim = [face[outline] * (width, width, 1) + (0, 0, BRIM_SLOPE * (width - 1)) for width in FLAT_WIDTHS]
    starts = len(face) + len(outline) * np.arange(len(RINGS))
    return {
        "vertices": vertices,
        "brimmed": np.vstack([face, *brim]),
        "triangles": triangles,
        "normals": normals,
        "outline": outline,
        "from_edge": cdist(face, face[outline]).min(axis=1),
        "twins": np.concatenate([face_twins, *(start + ring_twins for start in starts)]),
        "flat_xy": 0.5 + flat / (2.02 * np.abs(flat).max(axis=0)),
        # Under the jaw, a photo shows a collar.
        "is_head": np.concatenate([np.ones(len(face)), np.tile(np.clip(2 - 3 * down, 0, 1), len(RINGS))]),
    }


if __name__ == "__main__":
    main(Path(sys.argv[1]))
