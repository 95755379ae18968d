"""From a rough region to a face: the landmark network and a detector each look, and check one another."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.face import Face, five_points, region_of
from headturn.core.lattice import Grid
from headturn.core.pose import generic_face
from headturn.core.rotation import Pose, mean_pose
from headturn.core.warp import Square, similarity_between, transform_points
from headturn.models.detectors import Detection, Detector
from headturn.models.landmarks import Landmarker, Mesh
from headturn.pipeline.faces.pose_reading import read_pose
from headturn.pipeline.faces.quality import Cues, rated
from headturn.pipeline.faces.tiles import Tile

MOST_PASSES = 3
SETTLED_SHIFT = 0.06  # of the region's side; after a larger move, the landmarks get another pass
# The landmark network's logit: above this, another start finds nothing better; below its negative, no face.
SURE_PRESENCE = 5.0
PATCH_MARGIN = 1.3  # the detector sees the face at about half of its patch
# In face heights. Further apart, the networks have found different things, or one has failed.
AGREEING_DISTANCE, LOST_DISTANCE, MOST_DISTANCE = 0.12, 0.17, 0.5
_ROUGH_TURNS = Grid(range(-80, 81, 10), range(-40, 41, 20)).turns()
_FRONTAL_BIAS = 1e-6  # a squared degree; five points alone often fit a steep pitch as well as none


class FaceMeasurer:
    def __init__(self, landmarker: Landmarker, detector: Detector) -> None:
        self._landmarker, self._detector = landmarker, detector

    def measure(self, rgb: Image, region: Square, proposal: Detection | None = None) -> Face:
        """Whatever is there. Its `confidence` says whether it is a face. proposal: what led to the region."""
        return self._checked(rgb, self._settle(rgb, region), region, proposal)

    def measure_again(self, rgb: Image, region: Square, before: Face) -> Face:
        """A face that was checked a moment ago. While the mesh stays sure, the detector is spared."""
        mesh, cues = self._settle(rgb, region), Cues(*before.cues)
        is_settled = mesh.region == region and cues.distance < AGREEING_DISTANCE
        if not is_settled or mesh.presence < max(SURE_PRESENCE, cues.presence - SURE_PRESENCE):
            return self._checked(rgb, mesh, region, None)
        face = Face(mesh.landmarks, pose=read_pose(mesh), cues=cues._replace(presence=mesh.presence))
        return rated(face)

    def measure_faint(self, rgb: Image, region: Square) -> Face | None:
        """A face that defeated the mesh a moment ago. The detector leads, and the mesh gets one pass."""
        seen = self.inspect(rgb, region)
        return seen and self._face_of(self._landmarker.locate(rgb, seen.region), seen, None)

    def inspect(self, rgb: Image, region: Square) -> Detection | None:
        """What the detector sees in the region, at a set size and upright."""
        patch = Tile(region._replace(side=PATCH_MARGIN * region.side), self._detector.patch_px)
        near = (
            found
            for found in patch.detect(self._detector, rgb)
            if math.dist(found.box.centre, region[:2]) < region.side / 3 < found.region.side
        )
        return next(near, None)

    def look_twice(self, rgb: Image, face: Face) -> Face:
        """Add what the mirror image shows. It matters most on profiles."""
        cues, twin = Cues(*face.cues), self._landmarker.locate(rgb, face.region, mirrored=True)
        if twin.presence < max(cues.presence - SURE_PRESENCE, -SURE_PRESENCE):
            return face
        landmarks, pose = twin.landmarks, read_pose(twin)
        if twin.presence < cues.presence + SURE_PRESENCE:
            landmarks, pose = (landmarks + face.landmarks) / 2, mean_pose(pose, face.pose)
        return replace(face, landmarks=landmarks, pose=pose, embeddings={})

    def _checked(self, rgb: Image, mesh: Mesh, region: Square, proposal: Detection | None) -> Face:
        seen = self.inspect(rgb, region_of(mesh.landmarks) if mesh.presence > 0 else region)
        # The mesh can be sure of a part of a face, and stay on it.
        if seen and _distance(mesh.landmarks, seen) > AGREEING_DISTANCE:
            meshes = mesh, self._settle(rgb, seen.region)
            mesh = min(meshes, key=lambda found: _distance(found.landmarks, seen))
        return self._face_of(mesh, seen, proposal)

    def _settle(self, rgb: Image, region: Square) -> Mesh:
        """Each pass crops round the last one's result."""
        for _ in range(MOST_PASSES):
            mesh = self._landmarker.locate(rgb, region)
            region = region_of(mesh.landmarks)
            shift = math.dist(region[:3], mesh.region[:3]) / region.side
            if shift < SETTLED_SHIFT or mesh.presence < -SURE_PRESENCE:
                break
        return mesh

    def _face_of(self, mesh: Mesh, seen: Detection | None, proposal: Detection | None) -> Face:
        distance = _distance(mesh.landmarks, seen) if seen else MOST_DISTANCE
        five_xy = seen.five_xy if seen else None
        guide = seen or proposal
        is_lost = guide and mesh.presence < 0 and _distance(mesh.landmarks, guide) > LOST_DISTANCE
        if is_lost and guide and guide.five_xy is not None:
            # Tiny, dark and half-hidden faces defeat the mesh.
            landmarks, pose = _generic_face_on(guide.five_xy)
        else:
            landmarks, pose = mesh.landmarks, read_pose(mesh)
        face = Face(landmarks, pose=pose, detected_xy=five_xy)
        detected = seen.confidence if seen else 0
        proposed = proposal.confidence if proposal else detected
        cues = Cues(mesh.presence, detected, proposed, distance, face.size_px, self._detector.name)
        return rated(face.noting(cues=cues))


def _distance(landmarks: Floats, seen: Detection) -> float:
    if seen.five_xy is None:
        distance_px = math.dist(region_of(landmarks)[:2], seen.box.centre)
    else:
        distance_px = float(np.linalg.norm(five_points(landmarks)[:, :2] - seen.five_xy)) / 5**0.5
    return min(distance_px / max(seen.box.height, seen.box.width), MOST_DISTANCE)


def _generic_face_on(five_xy: Floats) -> tuple[Floats, Pose]:
    """The mean face, at the turn that best fits a detector's five points."""
    points = five_xy @ (1, 1j)
    points = points - points.mean()
    likeness = np.abs(_rough_shapes().conj() @ points) / max(float(np.linalg.norm(points)), 1e-9)
    yaw, pitch = _ROUGH_TURNS[int(np.argmax(likeness - _FRONTAL_BIAS * np.square(_ROUGH_TURNS).sum(axis=1)))]
    turned = generic_face() @ Pose(yaw, pitch).matrix().T
    to_image = similarity_between(five_points(turned)[:, :2], five_xy)
    roll = math.degrees(math.atan2(to_image[1, 0], to_image[0, 0]))
    return transform_points(turned, to_image), Pose(yaw, pitch, roll)


@cache
def _rough_shapes() -> Floats:
    """(turns, 5): the five points as complex numbers, centred and of length 1."""
    shapes = np.array([five_points(generic_face()) @ Pose(*t).matrix()[:2].T @ (1, 1j) for t in _ROUGH_TURNS])
    shapes -= shapes.mean(axis=1, keepdims=True)
    return np.asarray(shapes / np.linalg.norm(shapes, axis=1, keepdims=True))
