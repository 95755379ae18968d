"""Which photos of a data set enrol, and which are probes."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from headturn.core.rotation import Pose
from headturn.errors import HeadturnError
from headturn.evaluation.outcomes import Shot
from headturn.evaluation.papers.datasets import list_photos
from headturn.sources.photo_folders import photo_files

MODERATE_PAN_DEG, MODERATE_TILT_DEG = 45, 30

_POINTING_PHOTO = re.compile(r"person(?:ne)?(\d\d)([12])\d\d([+-]\d+)([+-]\d+)", re.IGNORECASE)
# How the frontal, evenly lit photo's name ends, in sets where it is not the first.
_FRONTAL_ENDINGS = {"yale_b": "A+000E+00", "fei": "-11", "feret": "_fa"}

_People = dict[str, tuple[list[Shot], list[Shot]]]  # each person's photos to enrol, and their probes


@dataclass(frozen=True)
class Split:
    enrolled: list[Shot]
    probes: list[Shot]
    strangers: list[Shot] = field(default_factory=list)

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys(shot.person for shot in self.enrolled))

    def only(self, keep: Callable[[Shot], bool]) -> Split:
        return Split(*(list(filter(keep, shots)) for shots in (self.enrolled, self.probes, self.strangers)))


def read_split(dataset: str, folder: Path, train: int = 1) -> Split:
    """Enrol `train` photos a person, starting with the frontal one."""
    if dataset == "pointing04":
        people = _pointing04(folder, train)
    elif dataset == "cfp":
        people = _cfp(folder, train)
    else:
        people = _first_photos("folders" if dataset == "lfw" else dataset, folder, train)
    enrolled: list[Shot] = []
    probes: list[Shot] = []
    strangers: list[Shot] = []
    for first, rest in people.values():
        if first and (rest or dataset != "lfw"):
            enrolled += first
            probes += rest
        else:
            strangers += first + rest
    if not probes:
        raise HeadturnError(
            f"{folder} has nothing left to probe after enrolling {train} of each person's photos; "
            + ("add more photos." if train == 1 else "train on fewer.")
        )
    return Split(enrolled, probes, strangers)


def read_pointing04(folder: Path) -> dict[tuple[str, int], dict[Pose, Shot]]:
    """The photos of each person's series, 1 or 2, by the pose that they were told to take."""
    series: dict[tuple[str, int], dict[Pose, Shot]] = defaultdict(dict)
    for path in photo_files(folder):
        if match := _POINTING_PHOTO.fullmatch(path.stem):
            person, pose = f"Person{match[1]}", Pose(yaw=int(match[4]), pitch=-int(match[3]))
            series[person, int(match[2])][pose] = Shot(person, path, pose)  # Front/ repeats some photos
    if not series:
        raise HeadturnError(
            f"{folder} holds no pointing04 photos; choose the folder with files like person01146+0+0.jpg."
        )
    return dict(series)


def is_moderate(shot: Shot) -> bool:
    pose = shot.pose
    return pose is not None and abs(pose.yaw) <= MODERATE_PAN_DEG and abs(pose.pitch) <= MODERATE_TILT_DEG


def _pointing04(folder: Path, train: int) -> _People:
    series = read_pointing04(folder)
    people = {}
    for person in sorted({person for person, _ in series}):
        first, second = (series.get((person, number), {}) for number in (1, 2))
        frontal_first = sorted(first, key=lambda pose: pose.turn_deg)
        people[person] = [first[pose] for pose in frontal_first[:train]], list(second.values())
    return people


def _cfp(folder: Path, train: int) -> _People:
    views: dict[str, dict[str, list[Shot]]] = defaultdict(lambda: {"frontal": [], "profile": []})
    for path in photo_files(folder):
        if path.parent.name in ("frontal", "profile"):
            person = path.absolute().parents[1].name
            views[person][path.parent.name].append(Shot(person, path))
    if not views:
        raise HeadturnError(
            f"{folder} holds no cfp photos; choose the folder with files like 001/frontal/01.jpg."
        )
    return {person: (shots["frontal"][:train], shots["profile"]) for person, shots in views.items()}


def _first_photos(dataset: str, folder: Path, train: int) -> _People:
    ending = _FRONTAL_ENDINGS.get(dataset, "")
    people = {}
    for person, paths in list_photos(dataset, folder).items():
        shots = [Shot(person, path) for path in sorted(paths, key=lambda p: not p.stem.endswith(ending))]
        people[person] = shots[:train], shots[train:]
    return people
