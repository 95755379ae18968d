"""Readers for the papers' face sets, laid out as they are distributed."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from headturn.core.arrays import Image, Indices
from headturn.errors import HeadturnError
from headturn.evaluation.papers.pie import read_pie
from headturn.parallel import ordered_map
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files

type Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class _Layout:
    example: str
    # Matches the end of "folder/name", without the suffix, and captures the person. None: a folder each.
    pattern: str | None = None


_LAYOUTS = {
    "orl": _Layout("s1/1.pgm"),
    "georgia_tech": _Layout("s01_01.jpg or s01/01.jpg", r"(s\d+)[_/]\d+"),
    "yale_b": _Layout("yaleB01/yaleB01_P00A+000E+00.pgm", r"(yaleB\d+)_P\d+A[+-]\d+E[+-]\d+"),
    "ar": _Layout("M-001-01.bmp", r"([MW]-\d+)-\d+"),
    "fei": _Layout("1-01.jpg", r"(\d+)-\d+"),
    "feret": _Layout("00001/00001_930831_fa.ppm, one folder a person"),
    "folders": _Layout("Ada/1.jpg, one folder a person"),
}
DATASETS = (*_LAYOUTS, "pie")


@dataclass(frozen=True)
class Faces:
    images: Image  # (photos, height, width), grey
    owners: Indices  # (photos,), numbered from 0
    positions: Indices  # (photos,), each photo's place among its owner's, from 0


def list_photos(dataset: str, folder: Path) -> dict[str, list[Path]]:
    """Each person's photos; people and photos are in natural order."""
    if dataset not in _LAYOUTS:
        raise HeadturnError(f"'{dataset}' is not a set of photo files; choose one of {', '.join(_LAYOUTS)}.")
    layout = _LAYOUTS[dataset]
    photos = photo_files(folder)
    people = _group_by_name(photos, layout.pattern) if layout.pattern else _group_by_folder(photos, folder)
    if not people:
        raise HeadturnError(
            f"{folder} holds no {dataset} photos; choose the folder with files like {layout.example}."
        )
    return people


def load_faces(dataset: str, folder: Path, size: Size) -> Faces:
    """Every photo of a set in grey, squeezed to `size`."""
    if dataset == "pie":
        people = [[_resize(image, size) for image in images] for images in read_pie(folder)]
    else:

        def load_person(photos: list[Path]) -> list[Image]:
            return [_resize(load_photo(photo), size) for photo in photos]

        people = list(ordered_map(load_person, list_photos(dataset, folder).values()))
    counts = [len(images) for images in people]
    return Faces(
        images=np.concatenate(people),
        owners=np.repeat(np.arange(len(people)), counts),
        positions=np.concatenate([np.arange(count) for count in counts]),
    )


def _resize(image: Image, size: Size) -> Image:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    return np.asarray(cv2.resize(grey, size[::-1], interpolation=cv2.INTER_AREA), dtype=np.uint8)


def _group_by_name(photos: list[Path], pattern: str) -> dict[str, list[Path]]:
    people = defaultdict(list)
    for photo in photos:
        if match := re.search(f"(?:^|/){pattern}$", f"{photo.parent.name}/{photo.stem}", re.IGNORECASE):
            people[match[1]].append(photo)
    return dict(people)


def _group_by_folder(photos: list[Path], folder: Path) -> dict[str, list[Path]]:
    in_subfolders = [photo for photo in photos if photo.parent != folder]
    if not in_subfolders:
        return {}
    # Archives often unpack into a wrapping folder, which is not a person.
    root = os.path.commonpath([photo.parent.parent for photo in in_subfolders])
    people = defaultdict(list)
    for photo in in_subfolders:
        people[photo.relative_to(root).parts[0]].append(photo)
    return dict(people)
