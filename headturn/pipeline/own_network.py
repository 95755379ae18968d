"""The descriptor of a network of the user's own, calibrated on the demo's faces.

Those are 13 people at one camera, who look more alike than strangers usually do. What they cannot show, such
as turns, blur and children, is taken from the built-in network that is worst at it.
"""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from headturn.atomic import write_atomically
from headturn.core.arrays import Floats, Image, unit
from headturn.core.descriptors.learned import Learned
from headturn.core.evidence import Calibration, Measure, Traits, fitted_calibrations, likeness_terms
from headturn.core.face import Face
from headturn.core.face_network import ALIGNED_PX, FaceNetwork
from headturn.folders import cache_folder
from headturn.models.demo_photos import orl_photos
from headturn.models.onnx_file import Convention, OnnxFile
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.faces.finder import FaceFinder
from headturn.sources.photo import load_photo

CALIBRATION_VERSION = 1
CONVENTIONS = Convention(), Convention(0, 1), Convention(0, 255), Convention(127.5, 1), Convention(115, 58)
TRIAL_PHOTOS = 3  # of each person, to choose a convention on
# The photos are grey, so they are tinted. A network gives a longer and less changed embedding for the tint of
# skin than for its blue counterpart: by 2% or more for the built-in ones. Short of a clear lead, RGB stands.
SKIN, BGR_LEAD = np.array([1.0, 0.5, 0.3]), 1.015
# In deviations, between one person's similarity and strangers'. The built-in networks reach 6.
LEAST_SEPARATION = 3.5
# Strangers reach up to 2% further than their deviation here says under the built-in networks.
TAIL_WIDTH = 1.15
DAY_LOSS = 0.7  # they keep this share of one person's similarity, from one visit to another day

type Embed = Callable[[Image], Floats]


def own_descriptor(
    path: Path, finder: FaceFinder, followers: Sequence[FaceNetwork], progress: Progress | None
) -> Learned:
    """followers: a built-in network that follows settled faces, and tells children and poor faces."""
    file = OnnxFile(path)
    stored = cache_folder() / "calibrations" / f"{file.sha256}-{CALIBRATION_VERSION}.npz"
    try:
        with np.load(stored) as arrays:
            found = dict(arrays)
    except OSError, ValueError, EOFError, BadZipFile:
        found = _calibrate(file, finder, progress)
        np.savez(content := io.BytesIO(), allow_pickle=False, **found)
        with suppress(OSError):  # without it, the next start is only slower
            write_atomically(stored, content.getvalue())
    name = f"own-{file.sha256[:12]}"
    network = FaceNetwork(name, file.embedder(Convention(*found["convention"].tolist())), found, stored.stem)
    weights = {name: 1.0} | {follower.name: 0.0 for follower in followers}
    calibrations = fitted_calibrations() | {name: _calibration(*found["similarities"].tolist())}
    return Learned([network, *followers], Measure(weights, calibrations), "own")


def _calibrate(file: OnnxFile, finder: FaceFinder, progress: Progress | None) -> dict[str, Floats]:
    people = list(orl_photos(progress).values())

    def read(path: Path) -> tuple[Image, Face]:
        rgb = load_photo(path)
        return rgb, max(finder.find(rgb), key=lambda face: face.size_px)

    def report(step: int) -> None:
        if progress:
            progress(f"Calibrating {file.path.name}", step, len(CONVENTIONS) + 3)

    report(0)
    file.embedder(Convention())(np.zeros((ALIGNED_PX, ALIGNED_PX, 3), np.uint8))  # a bad file fails at once
    photos = list(ordered_map(read, [path for paths in people for path in paths]))
    aligned = [face.aligned(rgb) for rgb, face in photos]
    greys = np.array(aligned).reshape(len(people), -1, ALIGNED_PX, ALIGNED_PX, 3)
    faces = _varied(greys)
    separations = {}
    for step, convention in enumerate(CONVENTIONS, 1):
        separations[convention] = _separation(
            _similarities(_embed(file.embedder(convention), faces[:, :TRIAL_PHOTOS]))
        )
        report(step)
    convention = max(separations, key=separations.__getitem__)
    grey, tinted = _embed(file.embedder(convention), greys[:, :2]), (greys[:, :2] * SKIN).astype(np.uint8)
    as_rgb, as_bgr = (
        np.vdot(grey, [[*map(file.embedder(convention._replace(bgr=bgr)), own)] for own in tinted])
        for bgr in (False, True)
    )
    convention = convention._replace(bgr=bool(as_bgr > BGR_LEAD * as_rgb))
    report(len(CONVENTIONS) + 1)
    embed = file.embedder(convention)
    embeddings = _embed(embed, faces)
    if not _separation(similarities := _similarities(embeddings)) >= LEAST_SEPARATION:
        raise file.refusal("does not tell faces apart, however its pixels are scaled or ordered")
    report(len(CONVENTIONS) + 2)
    means = {"photos": np.zeros((2, embeddings.shape[-1]), np.float32)}
    viewer = Learned([FaceNetwork("own", embed, means, "")], Measure({"own": 1}))
    views = list(ordered_map(lambda photo: viewer.view_embeddings(*photo)["own"], photos[:: len(people[0])]))
    report(len(CONVENTIONS) + 3)
    shifts = np.mean(views, axis=0) - grey[:, 0].mean(axis=0)
    return means | {"views": shifts, "convention": np.array(convention, float), "similarities": similarities}


def _varied(greys: Image) -> Image:
    """Mirrored and lit differently in turn, so that a network cannot get by on the pixels being alike."""
    faces = greys.astype(np.float32) / 255
    faces[:, 1::2] = faces[:, 1::2, :, ::-1]
    faces[:, 1::3] *= np.linspace(0.4, 1, ALIGNED_PX)[:, None]
    faces[:, 2::3] **= 0.6
    return (255 * faces).astype(np.uint8)


def _embed(embed: Embed, faces: Image) -> Floats:
    """(people, photos, size, size, 3) to unit (people, photos, features)."""
    embeddings = np.array(list(ordered_map(embed, list(faces.reshape(-1, *faces.shape[2:])))))
    return unit(np.nan_to_num(embeddings, posinf=0, neginf=0)).reshape(*faces.shape[:2], -1)


def _similarities(embeddings: Floats) -> Floats:
    """On Fisher's scale: the strangers' mean and deviation, and then one person's."""
    people, photos, features = embeddings.shape
    flat, owners = embeddings.reshape(-1, features), np.repeat(range(people), photos)
    z, is_same = np.arctanh(np.clip(flat @ flat.T, -0.999, 0.999)), owners[:, None] == owners
    strangers, same = z[~is_same], z[is_same & ~np.eye(len(z), dtype=bool)]
    return np.array([strangers.mean(), strangers.std(), same.mean(), same.std()])


def _separation(similarities: Floats) -> float:
    strangers, deviation, same, same_deviation = similarities.tolist()
    return float((same - strangers) / (np.hypot(deviation, same_deviation) / 2**0.5 + 1e-3))


def _calibration(strangers: float, deviation: float, same: float, _: float) -> Calibration:
    built_in = [fitted_calibrations()[name] for name in ("mbf", "sface", "mfn")]
    deviation *= TAIL_WIDTH

    def worst(lift: Callable[[Calibration], float]) -> float:
        return deviation * max(lift(each) / each.deviation for each in built_in)

    def like(weights: list[float], wanted: float) -> list[float]:
        """The same dependence on the traits, from the strangers' level up to this for clear faces."""
        *terms, scale = weights
        stretch = (wanted - strangers) / np.dot(terms, likeness_terms(Traits(0.99), Traits(0.99)))
        return [stretch * terms[0] + strangers, *(stretch * each for each in (*terms[1:], scale))]

    model = built_in[0]
    return replace(
        model,
        centres=[strangers] * len(model.centres),
        usual_cohorts=[strangers] * len(model.centres),
        room_cohorts=[0.0] * len(model.centres),
        deviation=deviation,
        unreadable_gain=worst(lambda each: each.unreadable_gain),
        turned_lift=worst(lambda each: each.turned_lift),
        young_lift=2 * worst(lambda each: each.young_lift),  # what children share is not taken out here
        other_day=like(model.other_day, strangers + DAY_LOSS * (same - strangers)),
        same_visit=like(model.same_visit, same),
        slack=min(each.slack for each in built_in),
    )
