"""Fit each face's confidence and quality, on the tuning people and the tuning half of not_human/.

Usage: python -m scripts.fit_quality DATA
"""

import math
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from headturn.core.arrays import unit
from headturn.core.face import NOSE_TIP, Face
from headturn.core.fitted import FOLDER, fitted
from headturn.core.warp import Square
from headturn.evaluation.aflw2000 import labelled_face
from headturn.evaluation.aflw2000_files import read_aflw2000
from headturn.models.detectors import BlazeFace, YuNet
from headturn.models.landmarks import Landmarker
from headturn.models.store import BLAZEFACE, LANDMARKS, YUNET, model_path
from headturn.parallel import ordered_map
from headturn.pipeline.faces import finder as finder_module
from headturn.pipeline.faces import measuring
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.faces.quality import EXAMINER, Cues, quality_inputs
from headturn.pipeline.loading import load_descriptor
from headturn.sources.photo import load_photo
from scripts.degradations import degraded
from scripts.tuning_set import tuning_people, tuning_things

READABLE_SIMILARITY = 0.35  # about what a name needs in a small gallery
PROBES_A_PERSON = {"lfw": 1, "cfp": 4, "pointing04": 60, "yale_b": 5, "masks": 4}
DEGRADED_COPIES = 3
DISCERNIBLE_DETECTION = 0.7
THING_WEIGHT = 2  # they are few beside the people; without the embedding, they look too much like profiles
# How freely the embedding's weights may grow, for the confidence and the quality; by cross-validation.
EMBEDDING_SCALES = 1.5, 0.5


class Example(NamedTuple):
    group: str  # the person or the thing
    face: Face
    is_face: bool
    is_readable: bool | None = False  # None if there is no other photo to tell by


def poor_copy(finder, rgb, face, random, **options):
    poor, scale = degraded(rgb, face.size_px, random, **options)
    region = Square(*np.multiply(face.region[:3], scale), face.region.angle)
    return finder.assess(poor, finder.measurer.measure(poor, region))


def half_hidden(finder, rgb, face, random):
    """What a search finds of a face in a crowd: small, and behind some other part of its own picture."""
    x, y, side, _ = face.region
    angle, reach = random.uniform(0, math.tau), side * random.uniform(0.3, 0.5)
    centre = round(x + reach * math.cos(angle)), round(y + reach * abs(math.sin(angle)))
    mask = cv2.circle(np.zeros(rgb.shape[:2], np.uint8), centre, round(0.38 * side), 1, -1)
    other = np.roll(rgb[::-1], random.integers(0, len(rgb)), axis=1)
    poor, scale = degraded(np.where(mask[..., None], other, rgb), face.size_px, random, mild=True)
    found = finder.search(poor, finder.tiles(poor))
    return [finder.assess(poor, f) for f in found if face.box.contains(*np.divide(f.box.centre, scale))][:1]


def is_discernible(face):
    """Some copies are so poor that nobody could tell them from a fold in a curtain."""
    cues = Cues(*face.cues)
    return cues.presence > 0 or cues.detected > DISCERNIBLE_DETECTION


def person_examples(finder, job):
    """Their photos as they are, degraded and cut by an edge; and, as no face, upside down or beside it."""
    seed, (person, first, probes) = job
    random, centre = np.random.default_rng(seed), fitted(EXAMINER)["photos"][0]
    examples = []

    def at(rgb, region):
        return finder.assess(rgb, finder.measurer.measure(rgb, region))

    def central(rgb):
        """The person's face. In a picture of one person, anything else is an ear or a neck."""
        faces = finder.search(rgb, finder.tiles(rgb))
        if person.startswith("lfw"):
            faces = [face for face in faces if face.box.contains(rgb.shape[1] / 2, rgb.shape[0] / 2)]
        faces.sort(key=lambda face: -np.linalg.norm(finder.assess(rgb, face).embeddings[EXAMINER]))
        examples.extend(Example(person, finder.assess(rgb, other), False) for other in faces[1:])
        return next(iter(faces), None)

    def example(face):
        own, first = (unit(unit(each.embeddings[EXAMINER]) - centre) for each in (face, reference))
        similarity = own @ first
        return Example(person, face, True, similarity > READABLE_SIMILARITY)

    if (found := central(rgb := load_photo(first))) is None:
        return []
    reference = finder.assess(rgb, found)
    for path in probes:
        if (face := central(rgb := load_photo(path))) is None:
            continue
        x, y, side, angle = face.region
        examples.append(example(finder.assess(rgb, face)))
        copies = (poor_copy(finder, rgb, face, random) for _ in range(DEGRADED_COPIES))
        examples += [example(copy) for copy in copies if is_discernible(copy)]
        examples += map(example, half_hidden(finder, rgb, face, random))
        cut = rgb.copy()
        edge = max(int(face.landmarks[NOSE_TIP, 0] + side * random.uniform(0.05, 0.25)), 0)
        cut[:, edge:] = random.integers(0, 160, 3)
        examples += [example(part) for part in [at(cut, face.region)] if is_discernible(part)]
        beside = Square(x + side * random.uniform(-0.5, 0.5), y + side * random.uniform(0.7, 1), side * 0.6)
        ear = Square(x + side * math.copysign(0.45, face.pose.yaw), y, side * 0.5)
        for wrong in at(rgb, beside), at(rgb, ear), at(rgb, face.region._replace(angle=angle + math.pi)):
            if (
                not wrong.box.contains(*face.landmarks[NOSE_TIP, :2])
                or math.cos(wrong.region.angle - angle) < -0.5
            ):
                examples.append(Example(person, wrong, False))
        examples.append(Example(person, poor_copy(finder, rgb, at(rgb, beside), random), False))
    return examples


def varied_examples(finder, job):
    """AFLW has what the other sets lack: children, make-up, hard light and wild angles."""
    seed, label = job
    rgb = load_photo(label.path)
    if (face := labelled_face(finder.search(rgb, finder.tiles(rgb)), label)) is None:
        return []
    random = np.random.default_rng(seed)
    copy = poor_copy(finder, rgb, face, random)
    faces = [
        finder.assess(rgb, face),
        *half_hidden(finder, rgb, face, random),
        *filter(is_discernible, [copy]),
    ]
    return [Example(label.path.name, each, True, None) for each in faces]


def thing_examples(finder, job):
    seed, path = job
    random, photo, examples = np.random.default_rng(seed), load_photo(path), []
    for scale, turn_deg, mirrored in product(
        (1.5, 1, 0.6, 0.35, 0.2), (-30, -15, 0, 15, 30, 90), (False, True)
    ):
        rgb = cv2.resize(photo[:, ::-1] if mirrored else photo, None, None, scale, scale, cv2.INTER_AREA)
        height, width = rgb.shape[:2]
        rgb = cv2.warpAffine(
            rgb, cv2.getRotationMatrix2D((width / 2, height / 2), turn_deg, 1), (width, height)
        )
        rgb = (rgb * random.uniform(0.5, 1)).astype(np.uint8)
        for face in finder.search(rgb, finder.tiles(rgb)):
            copies = (poor_copy(finder, rgb, face, random) for _ in range(2))
            examples += [Example(f"thing {path.name}", f, False) for f in (finder.assess(rgb, face), *copies)]
    return examples


def gather(finder, data, every=1):
    people = [
        (f"{name} {person}", paths[0], paths[1:][:: max((len(paths) - 1) // count, 1)][-count:])
        for name, count in PROBES_A_PERSON.items()
        for person, paths in tuning_people(data)[name].items()
        if len(paths) > 1
    ]
    varied = read_aflw2000(data / "aflw2000")[::2]
    unrated = {"rated": lambda face: face}
    with patch.multiple(measuring, **unrated), patch.multiple(finder_module, **unrated):
        found = [
            *ordered_map(lambda job: person_examples(finder, job), enumerate(people[::every])),
            *ordered_map(lambda job: varied_examples(finder, job), enumerate(varied[::every])),
            *ordered_map(lambda job: thing_examples(finder, job), enumerate(tuning_things(data)[::every])),
        ]
    return [example for examples in found for example in examples]


def fit(examples, network):
    """(2, inputs): the weights for the confidence, and for the quality."""
    inputs = np.array([quality_inputs(example.face, network) for example in examples])
    is_embedding = np.arange(inputs.shape[1]) > len(quality_inputs(examples[0].face, None))
    scales, quality_scales = (np.where(is_embedding, scale, 3) for scale in EMBEDDING_SCALES)
    model = LogisticRegression(fit_intercept=False, max_iter=2000)
    weights = [THING_WEIGHT if network and e.group.startswith("thing") else 1 for e in examples]
    confidence = model.fit(inputs * scales, [e.is_face for e in examples], weights).coef_[0]
    known = [row for row, e in enumerate(examples) if e.is_readable is not None]
    quality = model.fit(inputs[known] * quality_scales, [examples[row].is_readable for row in known]).coef_[0]
    return np.array([confidence * scales, quality * quality_scales], np.float32)


def main(data):
    networks, landmarker = load_descriptor("learned").networks, Landmarker(model_path(LANDMARKS))
    weights = {}
    for detector, every in (YuNet(model_path(YUNET)), 1), (BlazeFace(model_path(BLAZEFACE)), 5):
        examples = gather(FaceFinder(landmarker, detector, networks), data, every)
        weights[detector.name] = fit(examples, None)
        weights |= {f"{detector.name}_{network.name}": fit(examples, network.name) for network in networks}
    np.savez(FOLDER / "quality.npz", **weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
