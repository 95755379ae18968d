"""Fit each descriptor's thresholds to the strangers of the tuning set. Takes about ten minutes.

Usage: python -m scripts.calibrate DATA
"""

import json
import sys
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, get_args

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from headturn.core.decision import (
    CALIBRATED_TURNS_DEG,
    TINY_SIZE_PX,
    Calibration,
    fisher_z,
    normal_quantile,
)
from headturn.core.dictionary import Dictionary
from headturn.core.fitted import FOLDER
from headturn.core.lattice import Cell
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.crops import cut_crop, read_crop
from headturn.pipeline.enrolment.portraits import SMALLEST_FACE_PX
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.settings import DescriptorName
from scripts.tuning_set import tuning_samples

PAIR_RATES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
LEAST_ABOVE = 10  # a quantile is believed only with this many pairs above it
LEAST_PROBES = 60
GALLERIES_PER_ROOM = 3  # with few people, one gallery gives too few pairs
FRONTAL_DEG = 15
LEAST_RISE = 0.03  # a smaller rise of the cohort is noise
ONE_CAMERA_SETS = ("pointing04", "georgia_tech", "orl", "yale_b")
SAME_LOOK_RATE = 1e-3


class Trial(NamedTuple):
    turn_deg: float
    cohort: float
    strangers: list[float]  # the highest similarities to other people
    pairs: int


def enrol(descriptor, finder, enrolled):
    crops = (cut_crop(sample.rgb, sample.face, []) for sample in enrolled)
    templates = np.concatenate(list(ordered_map(lambda c: descriptor.template(*read_crop(finder, c)), crops)))
    return Dictionary.of_names(descriptor, templates, [sample.person for sample in enrolled])


def probes_of(descriptor, samples, video=False):
    """(sample, probe) pairs, by cell, so that rendered views are reused."""
    samples = sorted(samples, key=lambda sample: Cell.nearest(sample.face.pose))
    return list(ordered_map(lambda s: (s, descriptor.probe(s.rgb, s.face, video=video)), samples))


def trials(dictionary, probes):
    def trial(probed):
        sample, probe = probed
        match = dictionary.match(probe, Cell.nearest(sample.face.pose))
        strangers = [fisher_z(c.similarity) for c in match.candidates if c.name != sample.person]
        return Trial(sample.face.pose.turn_deg, fisher_z(match.cohort), strangers, len(dictionary) - 1)

    return list(ordered_map(trial, probes))


def tail(found):
    """{normal quantile: similarity} at each rate that these trials can show."""
    ranked = sorted((similarity for trial in found for similarity in trial.strangers), reverse=True)
    pairs = sum(trial.pairs for trial in found)
    shown = [rate for rate in PAIR_RATES if LEAST_ABOVE <= rate * pairs < len(ranked) / 4]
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
    gains = [
        (level(group) - centres[turn]) / max(np.mean(cohorts(group)) - usual[turn], LEAST_RISE)
        for turn, group in rooms
    ]
    worst_rooms = [max(np.mean(cohorts(group)) for at, group in rooms if at == turn) for turn in turns]
    return centres, deviation, max(1, *gains), usual, worst_rooms


def surcharge(plain, harder):
    """How much higher the tail lies under the harder condition."""
    easy, hard = tail(plain), tail(harder)
    return max(0, np.mean([hard[z] - easy[z] for z in hard.keys() & easy.keys()]))


def shrunk(finder, sample, size_px):
    scale = size_px / sample.face.size_px
    rgb = cv2.resize(sample.rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    region = sample.face.region
    region = region._replace(x=region.x * scale, y=region.y * scale, side=region.side * scale)
    return sample._replace(rgb=rgb, face=finder.settle(rgb, region, passes=2))


def same_look(descriptor, samples):
    """What frames of two different people reach, with one camera and at nearly one pose."""
    samples, vectors = zip(*probes_of(descriptor, samples, video=True), strict=True)
    probes = np.array(vectors)
    people, poses = np.array([s.person for s in samples]), np.array([s.face.pose[:2] for s in samples])
    alike = (people[:, None] != people) & (np.linalg.norm(poses[:, None] - poses, axis=2) < 15)
    return np.quantile((probes @ probes.T)[alike], 1 - SAME_LOOK_RATE)


def galleries(name, samples):
    """One photo of each person; for a set from one camera, several such choices."""
    yield [sample for sample in samples if sample.enrols]
    if name in ONE_CAMERA_SETS:
        frontal = [s for s in samples if s.face.pose.turn_deg < FRONTAL_DEG and not s.enrols]
        people = [list(photos) for _, photos in groupby(frontal, lambda sample: sample.person)]
        for choice in range(1, GALLERIES_PER_ROOM):
            yield [photos[len(photos) * choice // GALLERIES_PER_ROOM] for photos in people]


def measure(descriptor, finder, samples):
    """Trials on each set; on LFW also in video's precision, and with the smallest faces on both sides."""
    plain = {}
    for name, found in samples.items():
        probes = probes_of(descriptor, found)
        dictionaries = [enrol(descriptor, finder, gallery) for gallery in galleries(name, found)]
        plain[name] = [trial for dictionary in dictionaries for trial in trials(dictionary, probes)]
        if name == "lfw":
            video = trials(dictionaries[0], probes_of(descriptor, found, video=True))
            blurred = [shrunk(finder, sample, SMALLEST_FACE_PX) for sample in found if sample.enrols]
            tiny = [shrunk(finder, sample, TINY_SIZE_PX) for sample in found]
            small = trials(enrol(descriptor, finder, blurred), probes_of(descriptor, tiny))
    return plain, small, video, max(same_look(descriptor, samples[name]) for name in ONE_CAMERA_SETS)


def calibrate(plain, small, video, look):
    values = *fit_tails(plain), surcharge(plain["lfw"], small), surcharge(plain["lfw"], video), look
    return Calibration(*(np.round(np.array(value, float), 4).tolist() for value in values))


def main(data):
    finder = load_finder()
    samples = tuning_samples(data, finder)
    names = get_args(DescriptorName)
    thresholds = {name: asdict(calibrate(*measure(load_descriptor(name), finder, samples))) for name in names}
    (FOLDER / "thresholds.json").write_text(json.dumps(thresholds, indent=2) + "\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
