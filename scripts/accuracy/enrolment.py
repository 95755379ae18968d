"""What enrolment refuses and what it lets in, on people who were not tuned on."""

import re
import shutil
from contextlib import contextmanager
from itertools import permutations
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from headturn import HeadturnError, Recogniser
from headturn.evaluation.wording import percent
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files
from scripts.doc_tables import DOCS, markdown_table, rewrite_table
from scripts.tuning_set import tuning_people, tuning_things

OFFERED, STRANGERS = 10, 100
BLURS_PX = (4, 5, 6, 7)
TURNED_45 = re.compile(r"\d[+-]0[+-]45\.")
FRONTAL = re.compile(r"n\d\d1\d\d\+0\+0|bare")


def held_out(data, name, folder=None):
    """Each person's photos, with the one to enrol first."""
    tuned_on = tuning_people(data)[name]
    return {
        person.name: sorted(photo_files(person), key=lambda path: not FRONTAL.search(path.name))
        for person in sorted((data / (folder or name)).iterdir())
        if person.is_dir() and person.name not in tuned_on
    }


def held_out_things(data):
    return sorted(set(photo_files(data / "not_human")) - set(tuning_things(data)))


@contextmanager
def new_gallery(lab):
    with TemporaryDirectory(dir=lab.scratch) as folder, Recogniser(folder) as recogniser:
        yield recogniser


def enrolled(recogniser, named):
    """The names that got in."""
    outcomes = recogniser.enrol_many(named, "centre")
    return [outcome.person.name for outcome in outcomes if not isinstance(outcome, HeadturnError)]


def accepted(recogniser, named):
    """(how many got in, how many were offered) under the names that exist. Each meets the same gallery."""
    named = [(name, photo) for name, photo in named if recogniser.gallery.person(name)]
    count = 0
    for name, photo in named:
        (outcome,) = recogniser.enrol_many([(name, photo)], "centre")
        if not isinstance(outcome, HeadturnError):
            recogniser.undo(outcome.change)
            count += 1
    return count, len(named)


def share(count, total):
    return f"{percent(count / total)} ({count} of {total})"


def defect_rows(lab):
    people = [paths[0] for paths in held_out(lab.data, "lfw").values()][: OFFERED + STRANGERS]
    things = held_out_things(lab.data)
    photos = list(map(load_photo, people))
    for defect, spoilt in {
        "Blurred, \N{GREEK SMALL LETTER SIGMA} 4 to 7": [
            cv2.GaussianBlur(rgb, (0, 0), BLURS_PX[number % len(BLURS_PX)])
            for number, rgb in enumerate(photos)
        ],
        "Upside down": [np.rot90(rgb, 2) for rgb in photos],
        "Animals and things": things,
    }.items():
        with new_gallery(lab) as recogniser:
            names = enrolled(recogniser, ((f"{n}", photo) for n, photo in enumerate(spoilt[:OFFERED])))
            named = [any(face.name for face in faces) for faces in recogniser.identify_many(spoilt[OFFERED:])]
        yield [defect, f"{len(names)} of {OFFERED}", f"{sum(named)} of {len(named)}"]


def acceptance_rows(lab):
    with new_gallery(lab) as recogniser:
        things = held_out_things(lab.data)
        yield [
            "Animals and things",
            share(len(enrolled(recogniser, ((p.stem, p) for p in things))), len(things)),
        ]

    lfw = held_out(lab.data, "lfw")
    pairs = {name: paths for name, paths in lfw.items() if len(paths) > 1}
    others = [paths[0] for paths in lfw.values() if len(paths) == 1]
    with new_gallery(lab) as recogniser:
        names = enrolled(recogniser, ((name, paths[0]) for name, paths in pairs.items()))
        yield ["LFW, first photos", share(len(names), len(pairs))]
        yield [
            "LFW, second photos",
            share(*accepted(recogniser, ((n, paths[1]) for n, paths in pairs.items()))),
        ]
        yield ["LFW, someone else's photo", share(*accepted(recogniser, zip(pairs, others, strict=False)))]

    for title, people, is_offered in (
        ("Real masks", held_out(lab.data, "masks"), lambda path: "masked" in path.name),
        (
            "Pointing'04 at 45 degrees",
            held_out(lab.data, "pointing04"),
            lambda path: TURNED_45.search(path.name),
        ),
        (
            "CFP, full profiles",
            held_out(lab.data, "cfp", "cfp/Data/Images"),
            lambda path: path.match("profile/01*"),
        ),
    ):
        with new_gallery(lab) as recogniser:
            enrolled(recogniser, ((name, paths[0]) for name, paths in people.items()))
            offers = [(name, path) for name, paths in people.items() for path in filter(is_offered, paths)]
            yield [f"{title}, as second photos", share(*accepted(recogniser, offers))]

    orl = {name: paths[0] for name, paths in held_out(lab.data, "orl").items()}
    halves = list(orl)[::2], list(orl)[1::2]
    for title, galleries in (
        ("half of the people", list(permutations(halves))),
        ("only that person", [([name], others) for own, others in permutations(halves) for name in own]),
    ):
        counts = np.zeros(2, int)
        for names, intruders in galleries:
            with new_gallery(lab) as recogniser:
                enrolled(recogniser, ((name, orl[name]) for name in names))
                counts += accepted(recogniser, ((name, orl[other]) for name in names for other in intruders))
        yield [f"ORL, someone else's photo from the same camera, {title} enrolled", share(*counts)]


def numbered_rows(lab):
    lfw = [paths for paths in held_out(lab.data, "lfw").values() if len(paths) > 1][:STRANGERS]
    orl = [paths[0] for paths in held_out(lab.data, "orl").values()]
    for title, pairs in {
        "LFW, one person": [paths[:2] for paths in lfw],
        "LFW, two people": [(lfw[n][0], lfw[n - 1][1]) for n in range(len(lfw))],
        "ORL, two people": [(one, other) for one, other in permutations(orl, 2) if one < other],
    }.items():
        cells = []
        for endings in ("_1", "_2"), ("", " (2)"):
            with TemporaryDirectory(dir=lab.scratch) as folder, new_gallery(lab) as recogniser:
                for number, pair in enumerate(pairs):
                    for photo, ending in zip(pair, endings, strict=True):
                        shutil.copy(photo, f"{folder}/{number} Name{ending}{photo.suffix}")
                names = {name for name, _ in recogniser.name_photos(folder, pick="centre")}
            cells.append(share(2 * len(pairs) - len(names), len(pairs)))
        yield [title, *cells]


def rewrite(lab):
    for mark, header, rows in (
        ("defects", ["Ten photos offered", "Enrolled", "Strangers with that defect named"], defect_rows),
        ("accepted", ["Offered", "Let in"], acceptance_rows),
        ("numbered", ["Joined into one person", "`Name_1`, `Name_2`", "`Name`, `Name (2)`"], numbered_rows),
    ):
        rewrite_table(DOCS / "gallery.md", mark, markdown_table(header, rows(lab)))
