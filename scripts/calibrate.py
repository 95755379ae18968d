"""Fit each descriptor's thresholds to the strangers of the tuning set. Takes about ten minutes.

Usage: python -m scripts.calibrate DATA
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, get_args

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from headturn.core.decision import (
    CALIBRATED_TURNS_DEG,
    TINY_SIZE_PX,
    Calibration,
    normal_quantile,
    spread_out,
)
from headturn.core.dictionary import Dictionary
from headturn.core.fitted import FOLDER
from headturn.core.lattice import Cell
from headturn.parallel import ordered_map
from headturn.pipeline.crops import cut_crop, read_crop
from headturn.pipeline.enrolment import SMALLEST_FACE_PX
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.settings import DescriptorName
from scripts.tuning_set import tuning_samples

PAIR_RATES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5)
LEAST_ABOVE = 3  # a quantile is believed only with this many pairs above it
LEAST_PROBES = 60
MOST_ENROLLED = 400
ONE_CAMERA_SETS = ("pointing04", "georgia_tech", "orl", "yale_b")
SAME_LOOK_RATE = 1e-3


class Trial(NamedTuple):
    turn_deg: float
    cohort: float
    strangers: list[float]  # the highest similarities to other people, above the cohort's
    pairs: int


def enrol(descriptor, finder, samples):
    enrolled = [sample for sample in samples if sample.enrols][:MOST_ENROLLED]
    crops = (cut_crop(sample.rgb, sample.face, []) for sample in enrolled)
    templates = np.concatenate(list(ordered_map(lambda c: descriptor.template(*read_crop(finder, c)), crops)))
    return Dictionary(descriptor, templates, [sample.person for sample in enrolled], range(len(enrolled)))


def trials(dictionary, samples, video=False):
    def trial(sample):
        probe = dictionary.descriptor.probe(sample.rgb, sample.face, video=video)
        match = dictionary.match(probe, Cell.nearest(sample.face.pose))
        cohort = max(spread_out(match.cohort), 0)
        strangers = [spread_out(c.similarity) - cohort for c in match.candidates if c.name != sample.person]
        return Trial(sample.face.pose.turn_deg, cohort, strangers, len(dictionary) - 1)

    return list(ordered_map(trial, samples))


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
    """One slope for all; centres that cover the worse of the varied sets; a gain that covers the rest."""
    groups = {(name, turn): group for name, found in plain.items() for turn, group in by_turn(found).items()}
    tails = {key: np.array([*tail(group).items()]).T for key, group in groups.items()}
    cohorts = {key: np.mean([trial.cohort for trial in group]) for key, group in groups.items()}
    varied = [key for key in groups if key[0] not in ONE_CAMERA_SETS]
    deviation = np.mean([np.polyfit(*tails[key], 1)[0] for key in varied])
    levels = {key: np.mean(similarities - deviation * z) for key, (z, similarities) in tails.items()}
    turns = range(len(CALIBRATED_TURNS_DEG))
    centres = [max(levels[key] for key in varied if key[1] == turn) for turn in turns]
    gain = 1 + max(0, *((levels[key] - centres[key[1]]) / cohorts[key] for key in groups.keys() - varied))
    rooms = [max(cohort for key, cohort in cohorts.items() if key[1] == turn) for turn in turns]
    return centres, deviation, gain, rooms


def surcharge(plain, harder):
    """How much higher the tail lies under the harder condition, in the data set where it rises most."""
    tails = [(tail(plain[name]), tail(found)) for name, found in harder.items()]
    return max(0, *(np.mean([hard[z] - easy[z] for z in hard.keys() & easy.keys()]) for easy, hard in tails))


def shrunk(finder, sample, size_px):
    scale = size_px / sample.face.size_px
    rgb = cv2.resize(sample.rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    region = sample.face.region
    region = region._replace(x=region.x * scale, y=region.y * scale, side=region.side * scale)
    return sample._replace(rgb=rgb, face=finder.settle(rgb, region, passes=2))


def same_look(descriptor, samples):
    """What frames of two different people reach, with one camera and at nearly one pose."""
    probes = np.array(list(ordered_map(lambda s: descriptor.probe(s.rgb, s.face, video=True), samples)))
    people, poses = np.array([s.person for s in samples]), np.array([s.face.pose[:2] for s in samples])
    alike = (people[:, None] != people) & (np.linalg.norm(poses[:, None] - poses, axis=2) < 15)
    return np.quantile((probes @ probes.T)[alike], 1 - SAME_LOOK_RATE)


def calibrate(descriptor, finder, samples):
    dictionaries = {name: enrol(descriptor, finder, found) for name, found in samples.items()}
    probes = {name: [s for s in found if not s.enrols or name == "lfw"] for name, found in samples.items()}
    plain = {name: trials(dictionaries[name], probes[name]) for name in samples}
    small, video = {}, {}
    for name in ("lfw", "georgia_tech"):
        # The worst case for tiny faces is a gallery of the smallest faces that can be enrolled.
        blurred = [shrunk(finder, sample, SMALLEST_FACE_PX) for sample in samples[name] if sample.enrols]
        tiny = [shrunk(finder, sample, TINY_SIZE_PX) for sample in probes[name]]
        small[name] = trials(enrol(descriptor, finder, blurred), tiny)
        video[name] = trials(dictionaries[name], probes[name], video=True)
    look = max(same_look(descriptor, samples[name]) for name in ONE_CAMERA_SETS)
    values = *fit_tails(plain), surcharge(plain, small), surcharge(plain, video), look
    return Calibration(*(np.round(np.array(value, float), 4).tolist() for value in values))


def main(data):
    finder = load_finder()
    samples = tuning_samples(data, finder)
    names = get_args(DescriptorName)
    thresholds = {name: asdict(calibrate(load_descriptor(name), finder, samples)) for name in names}
    (FOLDER / "thresholds.json").write_text(json.dumps(thresholds, indent=2) + "\n")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]))
