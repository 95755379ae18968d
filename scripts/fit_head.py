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

# Each ring widens the face's outline by a factor and lies further back, to carry hair, ears and neck.
RINGS = ((1.13, 0.1), (1.4, 0.35))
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
    outline = ConvexHull(unrolled(face)).vertices
    vertices = np.vstack([face, *(face[outline] * (wider, wider, 1) + (0, 0, back) for wider, back in RINGS)])
    triangles = Delaunay(unrolled(vertices)).simplices
    twins = linear_sum_assignment(cdist(vertices, vertices * FLIP, "sqeuclidean"))[1]
    np.savez_compressed(
        FOLDER / "head.npz", vertices=vertices, triangles=triangles, outline=outline, twins=twins
    )
    print(f"{len(frontal)} photos, {len(vertices)} vertices, {len(triangles)} triangles")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
