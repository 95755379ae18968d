"""Fit each descriptor's thresholds to the strangers of the tuning set. Takes a few minutes.

Usage: python -m scripts.calibrate DATA [DESCRIPTOR...]
"""

import json
import sys
import zlib
from dataclasses import asdict
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple, get_args

import cv2
import numpy as np

from headturn.core.decision import (
    CALIBRATED_TURNS_DEG,
    Calibration,
    fisher_z,
    normal_quantile,
    shared_unreadability,
)
from headturn.core.dictionary import Dictionary
from headturn.core.fitted import FOLDER
from headturn.parallel import ordered_map, shared_workers
from headturn.pipeline.enrolment.crops import cut_crop, read_crop
from headturn.pipeline.faces.quality import SURE_FACE
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.settings import DescriptorName
from scripts.tuning_set import tuning_samples

PAIR_RATES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4)  # rarer matches are largely one person under two names
LEAST_ABOVE = 10  # a quantile is believed only with this many pairs above it
LEAST_PROBES = 60
GALLERIES_PER_ROOM = 3  # with few people, one gallery gives too few pairs
FRONTAL_DEG, STEEP_DEG = 15, 47
TURNED_PHOTO_DEG, TURNED_GALLERIES = (34, 60), 8
LEAST_RISE = 0.03  # a smaller rise of the cohort is noise
ONE_CAMERA_SETS = ("pointing04", "georgia_tech", "orl", "yale_b")
SAME_LOOK_RATE = 1e-3
BLUR_SHARES = 0.02, 0.06  # sigma, in face heights
QUALITY_BANDS = (0.3, 0.6, 0.85, 0.97)


class Trial(NamedTuple):
    turn_deg: float
    cohort: float
    strangers: list[float]  # the highest similarities to other people
    pairs: int


def enrol(descriptor, finder, enrolled):
    crops = (cut_crop(sample.rgb, sample.face, []) for sample in enrolled)
    templates = np.concatenate(list(ordered_map(lambda c: descriptor.template(*read_crop(finder, c)), crops)))
    return Dictionary.of_names(descriptor, templates, [sample.person for sample in enrolled])


def probes_of(descriptor, samples, careful=True):
    """(sample, probe) pairs, by cell, so that rendered views are reused."""
    samples = sorted(samples, key=lambda sample: descriptor.cell_of(sample.face))
    return list(ordered_map(lambda s: (s, descriptor.probe(s.rgb, s.face, careful=careful)), samples))


def trials(dictionary, probes):
    def trial(probed):
        sample, probe = probed
        match = dictionary.match(probe, dictionary.descriptor.cell_of(sample.face))
        strangers = [fisher_z(c.similarity) for c in match.candidates if c.name != sample.person]
        return Trial(sample.face.pose.turn_deg, fisher_z(match.cohort), strangers, len(dictionary) - 1)

    return list(ordered_map(trial, probes))


def tail(found):
    """{normal quantile: similarity} at each rate that these trials can show."""
    ranked = sorted((similarity for trial in found for similarity in trial.strangers), reverse=True)
    pairs = sum(trial.pairs for trial in found)
    shown = [rate for rate in PAIR_RATES if LEAST_ABOVE <= rate * pairs < len(ranked) / 2.2]
    return {normal_quantile(rate): ranked[int(rate * pairs)] for rate in shown}


def by_turn(found):
    """The trials nearest each calibrated turn, where there are enough of them."""
    nearest = np.abs(np.subtract.outer([trial.turn_deg for trial in found], CALIBRATED_TURNS_DEG)).argmin(
        axis=1
    )
    groups = {turn: [t for t, n in zip(found, nearest, strict=True) if n == turn] for turn in set(nearest)}
    return {turn: group for turn, group in groups.items() if len(group) >= LEAST_PROBES}


def fit_tails(plain):
    """Photos from all over set the line, and sets from one camera how fast it rises with the cohort."""
    varied = by_turn([t for name, found in plain.items() if name not in ONE_CAMERA_SETS for t in found])
    rooms = [(turn, group) for name in ONE_CAMERA_SETS for turn, group in by_turn(plain[name]).items()]
    turns = range(len(CALIBRATED_TURNS_DEG))
    deviation = np.polyfit(*np.array([*tail(varied[0]).items()]).T, 1)[0]

    def level(group):
        return np.mean([similarity - deviation * z for z, similarity in tail(group).items()])

    def cohorts(group):
        return [trial.cohort for trial in group]

    centres = [level(varied[turn]) for turn in turns]
    usual = [np.quantile(cohorts(varied[turn]), 0.75) for turn in turns]

    def gain(turn, group):
        rise = max(similarity - deviation * z for z, similarity in tail(group).items()) - centres[turn]
        return rise / max(np.mean(cohorts(group)) - usual[turn], LEAST_RISE)

    gains = [max(1, *(gain(at, group) for at, group in rooms if at == turn)) for turn in turns]
    # Not the worst room, which is Yale B, whose faces are cut out on black.
    alike_rooms = [
        np.quantile([np.mean(cohorts(g)) for at, g in rooms if at == turn], 0.75) for turn in turns
    ]
    return centres, deviation, gains, usual, alike_rooms


def blurred(finder, sample):
    random = np.random.default_rng(zlib.crc32(sample.path.name.encode()))
    rgb = cv2.GaussianBlur(sample.rgb, (0, 0), sample.face.size_px * random.uniform(*BLUR_SHARES))
    return sample._replace(rgb=rgb, face=finder.at(rgb, sample.face.region))


def unreadable_gain(descriptor, finder, samples, plain):
    """How much higher the tail lies when both photos are blurred, for each unit of their unreadability."""
    poor, easy, gains = list(ordered_map(partial(blurred, finder), samples)), tail(plain), [0]
    for low, high in pairwise(QUALITY_BANDS):
        band = [sample for sample in poor if low <= sample.face.quality < high]
        if len(band) >= LEAST_PROBES:
            hard = tail(trials(enrol(descriptor, finder, band), probes_of(descriptor, band)))
            quality = np.median([sample.face.quality for sample in band])
            rises = [hard[z] - easy[z] for z in hard.keys() & easy.keys()]
            gains += [np.mean(rises) / shared_unreadability(quality, quality)] if rises else []
    return max(gains)


def turned_lift(descriptor, finder, samples, plain):
    """How much higher the tail of steep probes lies when the enrolled photos are turned too."""
    steep = probes_of(descriptor, [s for s in samples if s.face.pose.turn_deg > STEEP_DEG])
    lowest, highest = TURNED_PHOTO_DEG
    turned = [s for s in samples if lowest < s.face.pose.turn_deg < highest and s.face.quality > SURE_FACE]
    dictionaries = (enrol(descriptor, finder, gallery) for gallery in choices(turned, TURNED_GALLERIES))
    hard = tail([trial for dictionary in dictionaries for trial in trials(dictionary, steep)])
    easy = tail([trial for trial in plain if trial.turn_deg > STEEP_DEG])
    return max(np.mean([hard[z] - easy[z] for z in hard.keys() & easy.keys()]), 0)


def same_look(descriptor, samples):
    """What frames of two different people reach, with one camera and at nearly one pose."""
    samples, vectors = zip(*probes_of(descriptor, samples, careful=False), strict=True)
    probes = np.array(vectors)
    people, poses = np.array([s.person for s in samples]), np.array([s.face.pose[:2] for s in samples])
    alike = (people[:, None] != people) & (np.linalg.norm(poses[:, None] - poses, axis=2) < 15)
    return np.quantile((probes @ probes.T)[alike], 1 - SAME_LOOK_RATE)


def galleries(name, samples):
    """One photo of each person; for a set from one camera, several such choices."""
    yield [sample for sample in samples if sample.enrols]
    if name in ONE_CAMERA_SETS:
        frontal = [s for s in samples if s.face.pose.turn_deg < FRONTAL_DEG and not s.enrols]
        yield from choices(frontal, GALLERIES_PER_ROOM)[1:]


def choices(samples, count):
    """Galleries of one photo a person, spread evenly over each one's photos."""
    people = [list(photos) for _, photos in groupby(samples, lambda sample: sample.person)]
    return [[photos[len(photos) * choice // count] for photos in people] for choice in range(count)]


def calibrate(name, data):
    descriptor = load_descriptor(name)
    finder = load_finder(descriptor=descriptor)
    samples, plain = tuning_samples(data, finder), {}
    del samples["masks"]  # too few to show a tail
    for dataset, found in samples.items():
        probes = probes_of(descriptor, found)
        dictionaries = [enrol(descriptor, finder, gallery) for gallery in galleries(dataset, found)]
        plain[dataset] = [trial for dictionary in dictionaries for trial in trials(dictionary, probes)]
    gain = unreadable_gain(descriptor, finder, samples["lfw"], plain["lfw"])
    lift = turned_lift(descriptor, finder, samples["pointing04"], plain["pointing04"])
    look = max(same_look(descriptor, samples[room]) for room in ONE_CAMERA_SETS)
    values = *fit_tails(plain), gain, lift, look
    return Calibration(*(np.round(np.array(value, float), 4).tolist() for value in values))


def main(data, names):
    path = FOLDER / "thresholds.json"
    for name in names or get_args(DescriptorName):
        fitted = {name: asdict(calibrate(name, data))}
        path.write_text(json.dumps(json.loads(path.read_bytes()) | fitted, indent=2) + "\n")


if __name__ == "__main__":
    with shared_workers():
        main(Path(sys.argv[1]), sys.argv[2:])
