"""Fit what all faces have in common, which the descriptors subtract, and the ranges of the 8-bit networks.

Usage: python -m scripts.fit_descriptors DATA. Run scripts.fit_quality and scripts.calibrate afterwards.
"""

import sys
from pathlib import Path

import numpy as np

from headturn.core.arrays import unit
from headturn.core.descriptors.learned import profileness
from headturn.core.descriptors.rendered import grey_head
from headturn.core.descriptors.texture import MEAN_GRID, Texture, histograms
from headturn.core.fitted import FOLDER, fitted
from headturn.models.espdl import read_layers
from headturn.models.espressif import build_model, convolutions
from headturn.models.face_networks import MBF_NETWORK, MFN_NETWORK
from headturn.models.runtime import openvino_core, ops, with_outputs
from headturn.models.store import model_path
from headturn.parallel import ordered_map, shared_workers
from headturn.pipeline.loading import load_descriptor, load_finder
from scripts.tuning_set import age_of, tuning_samples

RANGE_FACES = 300
MFN_FEATURES = 192  # of its 512; they hold 99.99% of the variance
CHILD_YEARS, BABY_YEARS = 8, 2
HEADS = 120
NUISANCE_DIRECTIONS = 80
NUISANCE_STRENGTH = 1000


def refit(name, **arrays):
    np.savez_compressed(FOLDER / f"{name}.npz", **fitted(name) | arrays)
    fitted.cache_clear()


def fit_integers(built_in, samples):
    """Each convolution's least and greatest input. Clipping any costs more than coarser steps do."""
    model = build_model(read_layers(model_path(built_in.model).read_bytes()))
    inputs = [layer.input_value(0) for layer in convolutions(model)]
    ends = [
        ops.concat([end(each, [0, 2, 3]) for each in inputs], 0) for end in (ops.reduce_min, ops.reduce_max)
    ]
    outputs = [*(end.output(0) for end in ends), model.get_result().input_value(0)]
    run = openvino_core().compile_model(
        with_outputs(model, outputs), "CPU", {"INFERENCE_PRECISION_HINT": "f32"}
    )
    aligned = (s.face.aligned(s.rgb) for s in samples)
    results = [
        run((rgb.transpose(2, 0, 1)[None] / 127.5 - 1).astype(np.float32)).to_tuple() for rgb in aligned
    ]
    lows, highs, embeddings = map(np.vstack, zip(*results, strict=True))
    refit(built_in.name, ranges=np.float16([lows.min(axis=0).clip(max=0), highs.max(axis=0).clip(min=1e-3)]))
    if built_in is MFN_NETWORK:
        refit(built_in.name, projection=np.float16(np.linalg.svd(embeddings)[2][:MFN_FEATURES].T))


def fit_means(samples, frontal):
    descriptor = load_descriptor("learned")
    adults, ages = samples["lfw"] + samples["cfp"], samples["ages"]
    faces = list(ordered_map(lambda s: s.face.embedded(s.rgb, descriptor.networks), adults + ages))
    views = list(ordered_map(lambda s: descriptor.view_embeddings(s.rgb, s.face), frontal))
    turned = np.array([profileness(face) for face in faces])
    mixing, years = np.column_stack([1 - turned, turned]), np.array([age_of(s.path) for s in ages])
    for name in (network.name for network in descriptor.networks):
        embeddings = unit(np.array([face.embeddings[name] for face in faces]))
        photos = np.linalg.lstsq(mixing[: len(adults)], embeddings[: len(adults)])[0]
        own = (embeddings - mixing @ photos)[len(adults) :]
        young = unit(own[years <= CHILD_YEARS].mean(axis=0))
        youths = [np.quantile(own[years > 20] @ young, 0.75), np.median(own[years <= BABY_YEARS] @ young)]
        means = {"photos": photos, "views": np.mean([each[name] for each in views], axis=0)}
        means |= {"young": young, "youth_range": youths}
        refit(name, **{key: np.array(value, np.float32) for key, value in means.items()})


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
            probe = raw.probe(sample.rgb, sample.face).fused()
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
    everyone = [sample for found in samples.values() for sample in found]
    for built_in in MBF_NETWORK, MFN_NETWORK:
        fit_integers(built_in, everyone[:: len(everyone) // RANGE_FACES])
    fit_means(samples, frontal)
    fit_texture(samples, frontal)


if __name__ == "__main__":
    with shared_workers():
        main(Path(sys.argv[1]))
