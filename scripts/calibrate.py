"""Fit the measure of evidence, for each descriptor and each choice of networks. Takes a few minutes.

Usage: python -m scripts.calibrate DATA [DESCRIPTOR...]
"""

import json
import math
import sys
import zlib
from dataclasses import asdict, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple, get_args

import cv2
import numpy as np
from scipy.optimize import minimize

from headturn.core.decision import LEAST_PHOTO_QUALITY
from headturn.core.dictionary import Dictionary
from headturn.core.evidence import (
    CALIBRATED_TURNS_DEG,
    Calibration,
    Cohort,
    Probe,
    Traits,
    fisher_z,
    likeness_terms,
    shared_turn,
    shared_unreadability,
    shared_youth,
)
from headturn.core.fitted import FOLDER
from headturn.core.warp import Square
from headturn.parallel import ordered_map, shared_workers
from headturn.pipeline.enrolment.crops import cut_crop, read_crop
from headturn.pipeline.faces.quality import POSSIBLE_FACE, SURE_FACE, described
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.settings import DescriptorName
from scripts.degradations import degraded
from scripts.tuning_set import age_of, tuning_samples

PAIR_RATES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4)  # rarer matches are largely one person under two names
LEAST_ABOVE = 8  # a quantile is believed only with this many pairs above it
GALLERIES = 4  # with few people, one gallery gives too few pairs
FRONTAL_DEG, STEEP_DEG, TURNED_PHOTO_DEG = 15, 47, (34, 60)
LEAST_RISE = 0.03  # a smaller rise of the cohort is noise
VARIED_SETS, ONE_CAMERA_SETS = ("lfw", "cfp"), ("pointing04", "georgia_tech", "orl", "yale_b")
SAME_VISIT_SETS, SAME_VISIT_PAIRS = ("pointing04", "georgia_tech", "orl"), 3000
BLUR_SHARES = 0.02, 0.06  # sigma, in face heights
CHILD_YEARS = 12


class Pairs(NamedTuple):
    """Each probe of a set with each photo of a gallery."""

    traits: list[Traits]
    photos: list[Traits]
    cosines: dict[str, np.ndarray]  # by network, (probes, photos)
    is_same: np.ndarray
    is_other: np.ndarray  # not the enrolled photo itself

    def rows(self, shares):
        """(z, is the same person, the probe's traits, the photo's, the cohort) for each pair."""
        similarities = sum(share * self.cosines[name] for name, share in shares.items())
        for row, traits, same, other in zip(
            similarities, self.traits, self.is_same, self.is_other, strict=True
        ):
            cohort = Cohort((row.sum() - row.max()) / (len(row) - 1), len(row) - 1)
            for column in other.nonzero()[0]:
                yield Row(fisher_z(row[column]), same[column], traits, self.photos[column], cohort)


class Row(NamedTuple):
    z: float
    is_same: bool
    face: Traits
    photo: Traits
    cohort: Cohort


def probes_of(descriptor, samples):
    """(sample, probe) pairs, by cell, so that rendered views are reused."""

    def probe(sample):
        face = described(sample.rgb, sample.face, descriptor.networks)
        return sample._replace(face=face), descriptor.probe(sample.rgb, face)

    return list(ordered_map(probe, sorted(samples, key=lambda sample: descriptor.cell_of(sample.face))))


def pairs_of(descriptor, finder, enrolled, probes):
    crops = (cut_crop(sample.rgb, sample.face, []) for sample in enrolled)
    templates = np.concatenate(list(ordered_map(lambda c: descriptor.template(*read_crop(finder, c)), crops)))
    is_fit = templates["quality"] >= LEAST_PHOTO_QUALITY
    enrolled, templates = (
        [sample for sample, fit in zip(enrolled, is_fit, strict=True) if fit],
        templates[is_fit],
    )
    dictionary = Dictionary.of_names(descriptor, templates, [sample.person for sample in enrolled])

    def cosines(name, probed):
        """As `Dictionary.match` gives them. Rendering everyone's block takes long, so most stay coarse."""
        sample, whole = probed
        probe, cell = (
            Probe({name: whole.vectors[name]}, whole.traits, whole.measure),
            descriptor.cell_of(sample.face),
        )
        row = descriptor.coarse_scores(templates, probe, cell)
        for candidate in dictionary.match(probe, cell).candidates:
            row[candidate.photo_id] = candidate.similarity
        return row

    return Pairs(
        [probe.traits for _, probe in probes],
        [Traits(*map(float, facts)) for facts in templates[list(Traits._fields)]],
        {
            name: np.array(list(ordered_map(partial(cosines, name), probes)))
            for name in descriptor.measure.weights
        },
        np.array([[sample.person == photo.person for photo in enrolled] for sample, _ in probes]),
        np.array([[sample.path != photo.path for photo in enrolled] for sample, _ in probes]),
    )


def choices(samples, count=GALLERIES):
    """Galleries of one photo a person, spread evenly over each one's photos."""
    people = [list(photos) for _, photos in groupby(samples, lambda sample: sample.person)]
    return [[photos[len(photos) * choice // count] for photos in people] for choice in range(count)]


def spoilt(finder, sample, *, blurred):
    """As a lens out of focus would give it, or else a poor camera."""
    random = np.random.default_rng(zlib.crc32(sample.path.name.encode()))
    if blurred:
        rgb, scale = (
            cv2.GaussianBlur(sample.rgb, (0, 0), sample.face.size_px * random.uniform(*BLUR_SHARES)),
            1,
        )
    else:
        rgb, scale = degraded(sample.rgb, sample.face.size_px, random)
    region = Square(*np.multiply(sample.face.region[:3], scale), sample.face.region.angle)
    return sample._replace(rgb=rgb, face=finder.measurer.measure(rgb, region))


def gather(descriptor, finder, samples):
    """Each experiment's pairs; and pairs of frames, each of one person or of two, from one camera."""
    probes = {name: probes_of(descriptor, found) for name, found in samples.items()}

    def poor(name, *, blurred=False):
        copies = ordered_map(partial(spoilt, finder, blurred=blurred), samples[name])
        return probes_of(descriptor, [copy for copy in copies if copy.face.confidence >= POSSIBLE_FACE])

    def against(galleries, probed):
        return [pairs_of(descriptor, finder, gallery, probed) for gallery in galleries]

    found = {
        name: against([[s for s in samples[name] if s.enrols]], probes[name] + poor(name)[::3])
        for name in VARIED_SETS
    }
    found["masks"] = against([[s for s in samples["masks"] if s.path.stem == "bare"]], probes["masks"])
    for name in ONE_CAMERA_SETS:
        found[name] = against(
            choices([s for s in samples[name] if s.face.pose.turn_deg < FRONTAL_DEG]), probes[name]
        )
    children = [probed for probed in probes["ages"] if age_of(probed[0].path) <= CHILD_YEARS]
    found["children"] = against(
        choices([s for s in samples["ages"] if age_of(s.path) <= CHILD_YEARS]), children
    )
    lowest, highest = TURNED_PHOTO_DEG
    turned = [
        s
        for s in samples["pointing04"]
        if lowest < s.face.pose.turn_deg < highest and s.face.quality > SURE_FACE
    ]
    steep = [probed for probed in probes["pointing04"] if probed[0].face.pose.turn_deg > STEEP_DEG]
    found["turned"] = against(choices(turned, 2 * GALLERIES), steep)

    random, visits = np.random.default_rng(0), []
    for name in SAME_VISIT_SETS:
        everyone = sorted(probes[name] + poor(name), key=lambda probed: probed[0].person)
        people = [list(photos) for _, photos in groupby(everyone, lambda probed: probed[0].person)]
        for photos in (people[number] for number in random.integers(len(people), size=SAME_VISIT_PAIRS)):
            (first, one), (second, other) = (
                photos[number] for number in random.integers(len(photos), size=2)
            )
            visits += [(one, other)] if first.path != second.path else []
    blurred = poor("lfw", blurred=True)
    strangers = (random.choice(len(blurred), 2, replace=False) for _ in range(10 * SAME_VISIT_PAIRS))
    unreadable = [
        (blurred[i][1], blurred[j][1]) for i, j in strangers if blurred[i][0].person != blurred[j][0].person
    ]
    return found, visits, unreadable


def frame_rows(pairs, shares, is_same):
    for one, other in pairs:
        similarity = sum(
            share * float(one.vectors[name] @ other.vectors[name]) for name, share in shares.items()
        )
        yield Row(fisher_z(similarity), is_same, one.traits, other.traits, Cohort(0, 10**6))


def tail(values):
    """{normal quantile: value} at each rate that so many values can show."""
    ranked = np.sort(values)[::-1]
    return {
        -NormalDist().inv_cdf(r): ranked[int(r * len(ranked))]
        for r in PAIR_RATES
        if r * len(ranked) >= LEAST_ABOVE
    }


def by_turn(rows):
    """The rows nearest each calibrated turn, where there are enough of them."""
    nearest = np.abs(np.subtract.outer([row.face.turn_deg for row in rows], CALIBRATED_TURNS_DEG)).argmin(
        axis=1
    )
    groups = {turn: [rows[each] for each in (nearest == turn).nonzero()[0]] for turn in set(nearest.tolist())}
    return {turn: group for turn, group in groups.items() if tail([row.z for row in group])}


def fit_strangers(strangers):
    """Photos from all over set the line, and sets from one camera how fast it rises with the cohort."""
    varied = by_turn([row for name in VARIED_SETS for row in strangers[name]])
    rooms = [(turn, group) for name in ONE_CAMERA_SETS for turn, group in by_turn(strangers[name]).items()]
    turns = range(len(CALIBRATED_TURNS_DEG))
    deviation = np.polyfit(*np.array([*tail([row.z for row in varied[0]]).items()]).T, 1)[0]

    def levels(group):
        return [value - deviation * z for z, value in tail([row.z for row in group]).items()]

    def cohorts(group):
        return [fisher_z(row.cohort.similarity) for row in group]

    centres = [np.mean(levels(varied[turn])) for turn in turns]
    usual = [np.quantile(cohorts(varied[turn]), 0.75) for turn in turns]

    def gain(turn, group):
        return (max(levels(group)) - centres[turn]) / max(np.mean(cohorts(group)) - usual[turn], LEAST_RISE)

    gains = [max(1, *(gain(at, group) for at, group in rooms if at == turn)) for turn in turns]
    # Not the worst room, which is Yale B, whose faces are cut out on black.
    alike = [
        np.quantile([np.mean(cohorts(group)) for at, group in rooms if at == turn], 0.75) for turn in turns
    ]
    return Calibration(centres, gains, usual, alike, deviation, 0, 0, 0, [0] * 6, [0] * 6, 0)


def fit_lift(calibration, field, rows, shared):
    """The least lift with which these strangers' tail is no higher than the usual one."""
    rows = [row for row in rows if shared(row.face, row.photo) > 0]
    if not tail([row.z for row in rows]):
        return calibration
    low, high = 0, 4
    for _ in range(10):
        tried = replace(calibration, **{field: (low + high) / 2})
        excess = [row.z - tried.odds(row.face, row.photo, row.cohort).strangers for row in rows]
        is_low = np.mean([value - tried.deviation * z for z, value in tail(excess).items()]) > 0
        low, high = ((low + high) / 2, high) if is_low else (low, (low + high) / 2)
    return replace(calibration, **{field: high})


def fit_same(rows):
    """A logistic distribution, by maximum likelihood. Only its lower side matters, so that sets the scale."""
    terms, z = (
        np.array([likeness_terms(row.face, row.photo) for row in rows]),
        np.array([row.z for row in rows]),
    )

    def cost(parameters):
        u = (z - terms @ parameters[:-1]) / np.exp(parameters[-1])
        return np.mean(np.logaddexp(0, u) + np.logaddexp(0, -u)) + parameters[-1]

    weights = minimize(cost, [*np.linalg.lstsq(terms, z)[0], -2]).x[:-1]
    return [*weights, np.quantile(terms @ weights - z, 0.99) / math.log(99)]


def fit_slack(calibration, strangers):
    """The most that keeps every set of strangers within its rate."""
    slacks = []
    for rows in strangers.values():
        evidence = [calibration.odds(r.face, r.photo, r.cohort).evidence(math.tanh(r.z)) for r in rows]
        reached = tail(evidence).items()
        slacks += (
            [np.mean([-math.log(NormalDist().cdf(-z)) - value for z, value in reached])] if reached else []
        )
    return replace(calibration, slack=min(slacks))


def fit(gathered, shares):
    found, visits, unreadable = gathered
    rows = {name: [row for pairs in each for row in pairs.rows(shares)] for name, each in found.items()}
    strangers = {name: [row for row in each if not row.is_same] for name, each in rows.items()}
    calibration = fit_strangers(strangers)
    calibration = fit_lift(calibration, "turned_lift", strangers["turned"], shared_turn)
    calibration = fit_lift(calibration, "young_lift", strangers["children"], shared_youth)
    blurred = list(frame_rows(unreadable, shares, False))
    calibration = fit_lift(calibration, "unreadable_gain", blurred, shared_unreadability)
    other_day = fit_same(
        [row for name in (*VARIED_SETS, "masks", "children") for row in rows[name] if row.is_same]
    )
    calibration = replace(
        calibration, other_day=other_day, same_visit=fit_same([*frame_rows(visits, shares, True)])
    )
    return fit_slack(calibration, strangers)


def calibrations(measure, gathered):
    for networks in [*([name] for name in measure.weights), measure.weights]:
        shares = measure.shares(networks)
        values = asdict(fit(gathered, shares)).items()
        yield "+".join(shares), {key: np.round(np.array(value, float), 4).tolist() for key, value in values}


def main(data, names):
    path = FOLDER / "thresholds.json"
    for name in names or get_args(DescriptorName):
        descriptor = load_descriptor(name)
        finder = load_finder(descriptor=descriptor)
        gathered = gather(descriptor, finder, tuning_samples(data, finder))
        fitted = json.loads(path.read_bytes()) | dict(calibrations(descriptor.measure, gathered))
        lines = (f"  {json.dumps(networks)}: {json.dumps(values)}" for networks, values in fitted.items())
        path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with shared_workers():
        main(Path(sys.argv[1]), sys.argv[2:])
