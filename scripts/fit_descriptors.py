"""Fit what all faces have in common, which the descriptors subtract. Run scripts.calibrate afterwards.

Usage: python -m scripts.fit_descriptors DATA
"""

import sys
from pathlib import Path

import numpy as np

from headturn.core.descriptors.learned import FEATURES, Learned, profileness
from headturn.core.descriptors.rendered import grey_head
from headturn.core.descriptors.texture import MEAN_GRID, Texture, histograms
from headturn.core.fitted import FOLDER
from headturn.models.sface import SFace
from headturn.models.store import SFACE, model_path
from headturn.parallel import ordered_map, shared_workers
from headturn.pipeline.loading import load_descriptor, load_finder
from scripts.tuning_set import tuning_samples

HEADS = 120
NUISANCE_DIRECTIONS = 80
NUISANCE_STRENGTH = 1000


def fit_learned(samples, frontal):
    raw = Learned(SFace(model_path(SFACE)).embed, {"photos": np.zeros((2, FEATURES), np.float32)})
    photos = samples["lfw"] + samples["cfp"]
    probes = np.array(list(ordered_map(lambda s: raw.probe(s.rgb, s.face, careful=True), photos)))
    turned = np.array([profileness(sample.face) for sample in photos])
    means = np.linalg.lstsq(np.column_stack([1 - turned, turned]), probes)[0]
    views = np.mean(list(ordered_map(lambda s: raw.view_embeddings(s.rgb, s.face), frontal)), axis=0)
    np.savez(FOLDER / "learned.npz", photos=means.astype(np.float32), views=views)


def fit_texture(samples, frontal):
    width = Texture.features // Texture.parts
    statistics = {"means": np.zeros(1), "nuisance": np.zeros((Texture.parts, width, 1))}
    viewer, turns = Texture(statistics), MEAN_GRID.turns()
    views = [viewer.views(grey_head(sample.rgb, sample.face), turns)[..., 0] for sample in frontal]
    both_ways = [side for view in views for side in (view, view[MEAN_GRID.opposite(), :, ::-1])]
    statistics["means"] = np.mean([histograms(view) for view in both_ways], axis=0).astype(np.float16)

    # Damp the directions in which real faces vary most, and those in which they differ from their own views.
    raw = Texture(statistics)
    probes, differences = [], []
    for name in ("lfw", "cfp", "orl", "yale_b"):
        heads = {}
        for sample in with_mirror_images(samples[name]):
            probe = raw.probe(sample.rgb, sample.face)
            probes.append(probe)
            if sample.enrols:
                heads.setdefault(sample.person, grey_head(sample.rgb, sample.face))
            elif sample.person in heads:
                turn = [raw.cell_of(sample.face)[:2]]
                differences.append(
                    probe - raw.describe(raw.views(heads[sample.person], turn)[..., 0], turn)[0]
                )
    scaled = np.vstack(
        [np.array(rows) * (NUISANCE_STRENGTH / len(rows)) ** 0.5 for rows in (probes, differences)]
    )
    parts = scaled.reshape(len(scaled), Texture.parts, width).swapaxes(0, 1)
    variances, directions = np.linalg.eigh(parts.swapaxes(1, 2) @ parts)
    kept = np.sqrt(
        (1 + variances[:, -NUISANCE_DIRECTIONS - 1, None]) / (1 + variances[:, -NUISANCE_DIRECTIONS:])
    )
    statistics["nuisance"] = (directions[:, :, -NUISANCE_DIRECTIONS:] * np.sqrt(1 - kept)[:, None]).astype(
        np.float16
    )
    np.savez_compressed(FOLDER / "texture.npz", **statistics)


def with_mirror_images(samples):
    for sample in samples:
        yield sample
        yield sample._replace(rgb=sample.rgb[:, ::-1].copy(), face=sample.face.mirrored(sample.rgb.shape[1]))


def main(data):
    samples = tuning_samples(data, load_finder(descriptor=load_descriptor("learned")))
    frontal = [sample for sample in samples["lfw"] if sample.face.pose.turn_deg < 12][:HEADS]
    fit_learned(samples, frontal)
    fit_texture(samples, frontal)


if __name__ == "__main__":
    with shared_workers():
        main(Path(sys.argv[1]))
