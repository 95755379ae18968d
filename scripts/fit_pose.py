"""Fit the correction from the rigid fit to the true pose, on AFLW2000 and on views rendered from LFW.

Usage: python -m scripts.fit_pose DATA

The weights that are kept have seen all of DATA/aflw2000, so the figures that it prints come from
cross-validation here: each photo is read by weights that were fitted without it.
"""

import sys
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.spatial.transform import Rotation

from headturn.core.face import region_of
from headturn.core.fitted import FOLDER, fitted
from headturn.core.head import build_head
from headturn.core.renderer import render
from headturn.core.rotation import Pose
from headturn.core.warp import Square
from headturn.evaluation.aflw2000 import labelled_face, score_poses
from headturn.evaluation.aflw2000_files import read_aflw2000
from headturn.models.landmarks import Landmarker
from headturn.models.store import LANDMARKS, model_path
from headturn.parallel import ordered_map, shared_workers
from headturn.pipeline.faces.pose_reading import as_in_patch, pose_inputs
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.sources.photo import load_photo
from scripts.degradations import degraded
from scripts.doc_tables import markdown_table
from scripts.tuning_set import tuning_people

FOLDS = 4
COPIES, DEGRADED_COPIES = 12, 4
# Photos seldom show a steep pitch, and their labels are themselves a fit. A rendered view's pose is exact.
VIEWS_A_HEAD, MOST_YAW_DEG, PITCHES_DEG, ROLL_DEG = 12, 65, (-70, 60), 8
STEEP_YAW_DEG, STEEP_WEIGHT = 60, 2
# Chosen by cross-validation. With a thousand photos, the dropout and the decay matter most.
HIDDEN, EPOCHS, BATCH, DROPOUT, DECAY, RATE, RADIANS = 64, 20, 128, 0.35, 1.5, 0.002, 0.2


class Example(NamedTuple):
    photo: int  # -1 for a rendered view
    inputs: np.ndarray
    rigid: np.ndarray
    true: np.ndarray


def example_of(photo, mesh, rotation):
    return Example(photo, *pose_inputs(mesh), as_in_patch(rotation, mesh))


def photo_examples(finder, landmarker, number, label):
    random, photo = np.random.default_rng(number), load_photo(label.path)
    if (face := labelled_face(finder.find(photo), label)) is None:
        return
    x, y, side, angle = face.region
    for copy in range(COPIES):
        rgb, scale = (
            degraded(photo, face.size_px, random, mild=True) if copy < DEGRADED_COPIES else (photo, 1)
        )
        across, down, zoom, roll = random.normal(0, (0.025 * side, 0.025 * side, 0.06, 0.12))
        region = Square((x + across) * scale, (y + down) * scale, side * np.exp(zoom) * scale, angle + roll)
        yield example_of(number, landmarker.locate(rgb, region, mirrored=copy % 2 == 1), label.rotation)


def view_examples(finder, landmarker, number, path):
    random, rgb = np.random.default_rng(number), load_photo(path)
    face = finder.measurer.measure(rgb, Square(125, 130, 170))  # where LFW's faces are
    if face.quality < 0.8 or abs(face.landmarks[234, 2] - face.landmarks[454, 2]) > 0.2 * face.size_px:
        return
    head = build_head(rgb, face.landmarks)
    for _ in range(VIEWS_A_HEAD):
        angles = random.uniform(-MOST_YAW_DEG, MOST_YAW_DEG), random.uniform(*PITCHES_DEG)
        rotation = Pose(*angles, random.normal(0, ROLL_DEG)).matrix()
        placed = head.vertices @ rotation.T * 110 + 110
        view = render(head, placed[None], 220)[0]
        first = landmarker.locate(view, region_of(placed[:468]))
        mesh = landmarker.locate(view, region_of(first.landmarks))
        if mesh.presence > 0:
            yield example_of(-1, mesh, rotation)


def fit(examples):
    photo, inputs, rigid, true = map(np.array, zip(*examples, strict=True))
    # AFLW's level head is pitched a few degrees from ours.
    frontal = (photo >= 0) & (true[:, 2, 2] > 0.85)
    true[photo >= 0] @= Rotation.from_matrix(true[frontal].mT @ rigid[frontal]).mean().as_matrix()
    corrections = Rotation.from_matrix(true @ rigid.mT).as_rotvec() / RADIANS
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    spread[-9:] /= 4  # the rotation's nine numbers would be lost among the features
    weights = np.where(true[:, 2, 2] < np.cos(np.radians(STEEP_YAW_DEG)), STEEP_WEIGHT, 1)
    first, bias, second = train((inputs - mean) / spread, corrections.astype(np.float32), weights)
    first /= spread[:, None]
    return {"first": first, "bias": bias - mean @ first, "second": second * RADIANS}


def train(inputs, targets, weights):
    """One hidden layer, by AdamW on the distance to the target, so that wrong labels count for little."""
    random = np.random.default_rng(0)
    shapes = (inputs.shape[1], HIDDEN), (HIDDEN,), (HIDDEN, 3)
    layers = [random.normal(0, 0.01, shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    masks = ((random.random((16 * BATCH, inputs.shape[1])) > DROPOUT) / (1 - DROPOUT)).astype(np.float32)
    masks[:, -9:] = 1
    batches = random.choice(len(inputs), (EPOCHS * len(inputs) // BATCH, BATCH), p=weights / weights.sum())
    for step, rows in enumerate(batches):
        seen = inputs[rows] * masks[random.integers(15 * BATCH) :][:BATCH]
        hidden = np.maximum(seen @ layers[0] + layers[1], 0)
        errors = hidden @ layers[2] - targets[rows]
        errors /= np.sqrt(np.square(errors).sum(axis=1, keepdims=True) + 0.02)
        back = errors @ layers[2].T * (hidden > 0)
        gradients = seen.T @ back, back.sum(axis=0), hidden.T @ errors
        for layer, gradient, mean, square in zip(layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= RATE * (1 - step / len(batches)) * (mean / (np.sqrt(square) + 1e-5) + DECAY * layer)
    return layers


def cross_validated(finder, labels, examples):
    def pose_in(label):
        face = labelled_face(finder.find(load_photo(label.path)), label)
        return face and face.pose

    poses = [None] * len(labels)
    for fold in range(FOLDS):
        with patch.dict(fitted("pose"), fit([e for e in examples if e.photo < 0 or e.photo % FOLDS != fold])):
            poses[fold::FOLDS] = ordered_map(pose_in, labels[fold::FOLDS])
    return score_poses(labels, poses)


def main(data):
    finder, landmarker = load_finder(descriptor=load_descriptor("learned")), Landmarker(model_path(LANDMARKS))
    labels = read_aflw2000(data / "aflw2000")
    jobs = [(photo_examples, *job) for job in enumerate(labels)]
    jobs += [(view_examples, n, paths[0]) for n, paths in enumerate(tuning_people(data)["lfw"].values())]
    found = ordered_map(lambda job: list(job[0](finder, landmarker, *job[1:])), jobs)
    examples = [example for some in found for example in some]
    np.savez_compressed(FOLDER / "pose.npz", **fit(examples))
    scores = cross_validated(finder, labels, examples)
    rows = [
        ("Mean angle between the read and the true rotation", f"{scores['rotation_error']:.1f}°"),
        ("The same, beyond 60° of yaw", f"{scores['rotation_error_beyond_60']:.1f}°"),
        ("Mean absolute Euler error, as papers give it", f"{scores['euler_error']['mean']:.1f}°"),
        ("Faces not found", f"{scores['faces_not_found']:.1%}"),
    ]
    print(markdown_table([f"AFLW2000, {len(labels)} photos", ""], rows))


if __name__ == "__main__":
    with shared_workers():
        main(Path(sys.argv[1]))
