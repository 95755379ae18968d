"""The people that means and thresholds are fitted on. Everyone else is held out, to report on."""

import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from headturn.core.arrays import Image
from headturn.core.face import Face
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.portraits import pick_face
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files

DEMO_PEOPLE = {f"s{number}" for number in (5, 6, 10, 11, 12, 16, 18, 22, 26, 27, 34, 35, 40)}


class Sample(NamedTuple):
    person: str
    path: Path
    rgb: Image
    face: Face
    enrols: bool  # it is the person's first frontal photo


def tuning_people(data: Path) -> dict[str, dict[str, list[Path]]]:
    """For each data set, each tuning person's photos, with the one to enrol first."""

    def folders(name):
        return {folder.name: photo_files(folder) for folder in sorted((data / name).iterdir())}

    def frontal_first(people, pattern):
        return {name: sorted(paths, key=lambda p: not re.search(pattern, p.name)) for name, paths in people}

    def by_prefix(name):
        return {prefix: [*paths] for prefix, paths in groupby(photo_files(data / name), lambda p: p.name[:3])}

    return {
        "lfw": dict(list(folders("lfw").items())[::2]),
        "cfp": dict(list(folders("cfp/Data/Images").items())[:125]),
        "pointing04": frontal_first(list(folders("pointing04").items())[:6], r"n\d\d1\d\d\+0\+0"),
        "georgia_tech": by_prefix("georgia_tech"),
        "orl": {name: paths for name, paths in folders("orl").items() if name not in DEMO_PEOPLE},
        "ages": dict(list(by_prefix("ages").items())[::2]),
        "masks": dict(list(folders("masks").items())[::2]),
        "yale_b": frontal_first(list(folders("yale_b").items())[::2], r"\+000E\+00"),
    }


def age_of(path: Path) -> int:
    """In years, from the name of one of FG-NET's photos."""
    return int(path.name[4:6])


def tuning_things(data: Path) -> list[Path]:
    return photo_files(data / "not_human")[::2]


def tuning_samples(data: Path, finder) -> dict[str, list[Sample]]:
    def read(job):
        person, path, enrols = job
        rgb = load_photo(path)
        faces = finder.find(rgb)
        return Sample(person, path, rgb, pick_face(faces, rgb, "centre"), enrols) if faces else None

    samples = {}
    for name, people in tuning_people(data).items():
        jobs = [(person, path, path == paths[0]) for person, paths in people.items() for path in paths]
        samples[name] = [sample for sample in ordered_map(read, jobs) if sample]
    return samples
