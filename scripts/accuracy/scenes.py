"""Videos in which it is known who is where: the doorway, and scenes composed from labelled photos."""

import csv
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise, permutations
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from headturn.core.face import Box
from headturn.core.rotation import Pose
from headturn.evaluation.splits import read_pointing04
from headturn.sources.frame import Frame
from headturn.sources.opening import open_source
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files
from scripts.tuning_set import DEMO_PEOPLE, tuning_people

FPS, SIZE_WH = 15, (480, 360)
WHOLE = Box(0, 0, *SIZE_WH)
PAIRS = 20


class Scene(NamedTuple):
    frames: Callable[[], Iterator[tuple[Frame, dict[str, Box | None]]]]  # None: they are only partly there
    enrolled: dict[str, Path]


def doorway_halves(data):
    photos = photo_files(data / "doorway/people")
    return photos[: len(photos) // 2], photos[len(photos) // 2 :]


def doorway(data, *, mirrored=False, gain=1.0, scale=1.0, every=1):
    """Each half of the eight people is enrolled in turn."""
    labels = defaultdict(dict)
    with (data / "doorway/faces.csv").open() as file:
        for number, person, *box in list(csv.reader(file))[1:]:
            labels[int(number)][person] = Box(*(scale * float(value) for value in box))

    def frames():
        with open_source(str(data / "doorway/doorway.mp4")) as source:
            for frame in (frame for frame in source.frames() if frame.number % every == 0):
                rgb = cv2.convertScaleAbs(
                    cv2.resize(frame.rgb, None, None, scale, scale, cv2.INTER_AREA), alpha=gain
                )
                boxes = labels[frame.number]
                if mirrored:
                    rgb = cv2.flip(rgb, 1)
                    boxes = {
                        who: box._replace(x=rgb.shape[1] - box.x - box.width) for who, box in boxes.items()
                    }
                yield Frame(frame.number, frame.time_s, rgb), boxes

    return [Scene(frames, {photo.stem: photo for photo in half}) for half in doorway_halves(data)]


def pairs(data, *, held_out):
    """((person, photo to enrol, photo to show), (stranger, photo)), both from one camera."""
    tuned = tuning_people(data)
    series = read_pointing04(data / "pointing04")
    pointing = [
        (person, series[person, 1][Pose(0, 0)].path, series[person, 2][Pose(0, 0)].path)
        for person, number in series
        if number == 1
        and held_out != any(series[person, 1][Pose(0, 0)].path in p for p in tuned["pointing04"].values())
    ]
    orl = [
        (f.name, *photo_files(f)[:2])
        for f in sorted((data / "orl").glob("s*"))
        if held_out == (f.name in DEMO_PEOPLE)
    ]
    chosen = [*permutations(pointing, 2)][:12] + list(pairwise(orl))
    return [(one, (other[0], other[2])) for one, other in chosen[:PAIRS]]


@cache
def _picture(path, height=SIZE_WH[1]):
    """Tight crops get room round them."""
    rgb = load_photo(path)
    scale = height / len(rgb) * (1 if rgb.shape[1] > len(rgb) else 0.5)
    return cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)


def _shown(path, time_s, x=0.0, behind=None):
    """The photo, swaying a little. x: its place, in widths of the frame from the centre."""
    rgb = _picture(path)
    centre = np.array(rgb.shape[1::-1]) / 2
    placing = cv2.getRotationMatrix2D(tuple(centre), 3 * math.sin(2 * time_s), 1)
    placing[:, 2] += np.array(SIZE_WH) / 2 - centre + (x * SIZE_WH[0] + 6 * math.sin(3 * time_s), 0)
    canvas = np.full((*SIZE_WH[::-1], 3), 70, np.uint8) if behind is None else behind
    return cv2.warpAffine(rgb, placing, SIZE_WH, canvas, borderMode=cv2.BORDER_TRANSPARENT)


def _scene(seconds, draw, enrolled):
    def frames():
        random = np.random.default_rng(0)
        for number in range(round(seconds * FPS)):
            rgb, truth = draw(number / FPS)
            noise = random.integers(0, 6, rgb.shape, np.uint8)
            yield Frame(number, number / FPS, cv2.add(rgb, noise)), truth

    return Scene(frames, enrolled)


def dissolve(pair, seconds, *, backwards=False):
    """From the enrolled person to the stranger, in the same place. With no seconds, it is a cut."""
    (name, enrolled, shown), stranger = pair
    (first, first_photo), (last, last_photo) = [(name, shown), stranger][:: -1 if backwards else 1]

    def draw(time_s):
        share = float(np.clip((time_s - 1.5) / (seconds or 1e-6), 0, 1))
        rgb = cv2.addWeighted(_shown(first_photo, time_s), 1 - share, _shown(last_photo, time_s), share, 0)
        return rgb, {first: WHOLE} if share == 0 else {last: WHOLE} if share == 1 else {
            first: None,
            last: None,
        }

    return _scene(3 + seconds, draw, {name: enrolled})


def hiding(pair):
    """A board passes in front, and whoever comes out from behind it is someone else."""
    (name, enrolled, shown), (stranger, photo) = pair

    def draw(time_s):
        rgb, left = _shown(shown if time_s < 2 else photo, time_s), round(SIZE_WH[0] * (time_s - 2 + 0.1))
        rgb[:, max(left, 0) : max(left + round(0.8 * SIZE_WH[0]), 0)] = 150, 120, 90
        return rgb, {name if time_s < 2 else stranger: None if abs(time_s - 2) < 0.6 else WHOLE}

    return _scene(4, draw, {name: enrolled})


def crossing(pair):
    """The stranger walks past, in front. Only tight crops can."""
    (name, enrolled, shown), (stranger, photo) = pair
    height, width = _picture(photo).shape[:2]

    def draw(time_s):
        x = 0.18 * time_s - 0.36
        boxes = [
            Box((0.5 + at) * SIZE_WH[0] - width / 2, (SIZE_WH[1] - height) / 2, width, height)
            for at in (0, x)
        ]
        truth = {stranger: boxes[1], name: None if boxes[0].overlap(boxes[1]) > 0.2 else boxes[0]}
        return _shown(photo, time_s, x, _shown(shown, time_s)), truth

    return _scene(4, draw, {name: enrolled})


def queue(data, rounds=1):
    """Georgia Tech's 50 people, none enrolled, one after another in one place: two photos each, a round."""
    people = list(tuning_people(data)["georgia_tech"].items())

    def draw(time_s):
        step = int(time_s / 0.4 + 1e-6)
        name, photos = people[step // 2 % len(people)]
        return _shown(photos[step % 2 + 7 * (step // (2 * len(people)))], time_s), {name: WHOLE}

    return _scene(0.8 * rounds * len(people), draw, {})
