"""Head pose on AFLW2000 (Zhu et al., CVPR 2016)."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from headturn.core.arrays import Floats
from headturn.core.face import Face
from headturn.core.rotation import Pose
from headturn.errors import HeadturnError, error_as_result
from headturn.evaluation.aflw2000_files import AflwAngles, LabelledFace, aflw_angles_of
from headturn.evaluation.findings import Figures, Findings, versions
from headturn.evaluation.outcomes import BIN_DEG, mean
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.faces.finder import FaceFinder
from headturn.sources.photo import load_photo

logger = logging.getLogger(__name__)

STEEP_YAW_DEG = 60
LARGEST_EULER_DEG = 99  # papers leave out the few labels beyond it, where the angles are ill-defined


def evaluate_aflw2000(
    finder: FaceFinder, labelled: Sequence[LabelledFace], progress: Progress | None = None
) -> Findings:
    def read_pose(label: LabelledFace) -> Pose | None:
        face = labelled_face(finder.find(load_photo(label.path)), label)
        # The labels know nothing of perspective. This is the pose with the face at the image's centre.
        return face.pose if face else None

    poses: list[Pose | None] = []
    unreadable = 0
    for pose in ordered_map(error_as_result(read_pose), labelled):
        if isinstance(pose, HeadturnError):
            logger.warning("%s", pose)
            unreadable += 1
        poses.append(None if isinstance(pose, HeadturnError) else pose)
        if progress:
            progress("Reading poses", len(poses), len(labelled))
    counts = {"probes": len(poses), "faces_not_found": poses.count(None), "unreadable": unreadable}
    return Findings(score_poses(labelled, poses) | {"counts": counts, "versions": versions()})


def labelled_face(faces: Sequence[Face], label: LabelledFace) -> Face | None:
    """The face that the label is about. A bystander does not stand in for one that was missed."""
    inside = [face for face in faces if label.box.contains(*face.box.centre)]
    return max(inside, key=lambda face: face.box.area, default=None)


def score_poses(labelled: Sequence[LabelledFace], poses: Sequence[Pose | None]) -> Figures:
    """Errors in degrees. None is a missed face, and is scored as frontal."""
    true = Rotation.from_matrix([label.rotation for label in labelled])
    read = Rotation.from_matrix([(pose or Pose(0, 0)).matrix() for pose in poses])
    found = np.array([pose is not None for pose in poses])
    # Sets disagree on how a level head is held, which is one rotation in the head's own axes.
    offset = (read[found].inv() * true[found]).mean() if found.any() else Rotation.identity()
    errors_deg = np.degrees(((read * offset).inv() * true).magnitude())
    yaws_deg = np.abs([label.angles_deg.yaw for label in labelled])
    bins = BIN_DEG * (np.minimum(yaws_deg, 89) // BIN_DEG).astype(int)
    return {
        "rotation_error": mean(errors_deg.tolist()),
        "rotation_error_beyond_60": mean(errors_deg[yaws_deg > STEEP_YAW_DEG].tolist()),
        "euler_error": _euler_error(labelled, read.as_matrix()),
        "offset": Pose.from_matrix(offset.as_matrix())._asdict(),
        "faces_not_found": float(np.mean(~found)),
        "error_by_yaw": [
            {"degrees": int(low), "probes": int(np.sum(bins == low)), "error": errors_deg[bins == low].mean()}
            for low in np.unique(bins)
        ],
    }


def _euler_error(labelled: Sequence[LabelledFace], rotations: Floats) -> Figures | None:
    """As papers give it: in the set's own angles, with no offset removed."""
    true = np.array([label.angles_deg for label in labelled])
    differences = [aflw_angles_of(rotation) for rotation in rotations] - true
    differences = differences[np.abs(true).max(axis=1) <= LARGEST_EULER_DEG]
    if not len(differences):
        return None
    errors = np.abs((differences + 180) % 360 - 180).mean(axis=0).tolist()
    return dict(zip(AflwAngles._fields, errors, strict=True)) | {"mean": mean(errors)}
