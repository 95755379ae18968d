"""Who the photos in a folder show. Names say it where they can, and the faces settle the rest."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from headturn.core.evidence import Probe
from headturn.errors import HeadturnError
from headturn.gallery.names import NOBODY, name_key
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment import likeness
from headturn.pipeline.enrolment.file_names import (
    names_nobody,
    naming_folders,
    only_describes,
    stem_of,
    without_number,
)
from headturn.sources.photo_folders import photo_files

SAMPLE = 4  # photos that tell one person's folder or series from many people's
FEWEST_IN_A_CLASS = 3  # two unlike faces in a folder are more likely a misfiled photo


class NamedPhoto(NamedTuple):
    name: str | None  # None if neither the file nor its folder says
    path: Path


class _Filed(NamedTuple):
    path: Path
    names: tuple[str, ...]  # outermost first; the last is taken unless the faces say otherwise
    is_own: bool  # the last is the file's own name
    is_copy: bool = False

    def named(self) -> NamedPhoto:
        return NamedPhoto(self.names[-1] if self.names else None, self.path)


def named_photos(*paths: Path) -> list[NamedPhoto]:
    """The photos among these files and folders, going by their names alone."""
    return [filed.named() for filed in _filed(paths)]


class FolderReader:
    """look_at gives None for a photo that will not do. enrolled looks at whoever has one of the names."""

    def __init__(
        self,
        is_keen: bool,
        look_at: Callable[[Path], Probe | None],
        enrolled: Callable[[str], Probe | None],
        names: Iterable[str],
    ) -> None:
        self._is_keen, self._look_at, self._enrolled = is_keen, look_at, enrolled
        self._taken = set(map(name_key, names))

    def read(self, paths: Sequence[Path], progress: Progress | None = None) -> list[NamedPhoto]:
        """`named_photos`, put right by the faces of the few photos whose names can be read two ways."""
        photos = _filed(paths)
        order = {filed.path: number for number, filed in enumerate(photos)}
        for settle, group_of in (self._split_class, _folder_of), (self._join_series, _series_of):
            groups = _grouped(photos, group_of)
            photos = []
            with closing(ordered_map(settle, groups)) as settled:
                for done, group in enumerate(settled, 1):
                    photos += group
                    if progress:
                        progress("Sorting photos", done, len(groups))
        photos.sort(key=lambda filed: order[filed.path])
        return [filed.named() for filed in photos]

    def _split_class(self, folder: list[_Filed]) -> list[_Filed]:
        """Class/Ada.jpg, Class/Ben.jpg and Class/Cy.jpg are three people, if no two are alike."""
        first = folder[0]
        if first.is_own or not first.names or name_key(first.names[-1]) in (NOBODY, *self._taken):
            return folder
        by_stem = [_by_own_name(filed.path) for filed in folder]
        named = [filed for filed in by_stem if filed.names and _is_a_word(filed.names[0])]
        one_each = [group[0] for group in _grouped(named, _series_of)]
        if not self._is_keen or len(one_each) < FEWEST_IN_A_CLASS:
            return folder
        looks = [look for filed in one_each[:SAMPLE] if (look := self._look_at(filed.path))]
        pairs = [(one, [other]) for one, other in combinations(looks, 2)]
        unlike = sum(not likeness.may_agree(*pair) for pair in pairs)
        is_mixed = 2 * unlike > len(pairs) and not any(likeness.agrees(*pair) for pair in pairs)
        is_class = is_mixed and len(looks) >= FEWEST_IN_A_CLASS
        return by_stem if is_class else folder

    def _join_series(self, series: list[_Filed]) -> list[_Filed]:
        """Ada_1 and Ada_2, or Ada/Work and Ada/Holiday, are one person if most of their faces agree."""
        shared = _shared_name(series[0])
        # Someone who is enrolled as Ada_1 already must not be doubled as Ada.
        if not shared or any(_own_key(f) in self._taken and _own_key(f) != name_key(shared) for f in series):
            return series
        parts = _grouped(series, _own_key)
        is_enrolled = name_key(shared) in self._taken
        if len(parts) + is_enrolled < 2 or all(_own_key(filed) == name_key(shared) for filed in series):
            return series
        looks = [self._look_at(part[0].path) for part in parts[:SAMPLE]]
        sample = [look for look in (self._enrolled(shared) if is_enrolled else None, *looks) if look]
        # A system marks a copy because the name was the same, which is as good as the user's word.
        trusted = self._is_keen and all(filed.is_copy for filed in series) and len(parts) <= 2
        agrees = likeness.may_agree if trusted else likeness.agrees
        person = max(([b for b in sample if a is b or agrees(b, [a])] for a in sample), key=len, default=[])
        if len(person) < 2 or 2 * len(person) <= len(sample):
            return series
        looks += [self._look_at(part[0].path) for part in parts[SAMPLE:]]
        return [
            filed._replace(names=(shared,)) if look is None or agrees(look, person) else filed
            for part, look in zip(parts, looks, strict=True)
            for filed in part
        ]


def _filed(paths: Iterable[Path]) -> list[_Filed]:
    photos = []
    for top in paths:
        found = photo_files(top) if top.is_dir() else [top]
        if not found:
            raise HeadturnError(f"{top} holds no photos; put them in it as Name.jpg or Name/photo.jpg.")
        for path in found:
            folders = naming_folders(path.relative_to(top).parts[:-1])
            photos.append(_Filed(path, folders, is_own=False) if folders else _by_own_name(path))
    return photos


def _by_own_name(path: Path) -> _Filed:
    stem = stem_of(path)
    base, is_copy = without_number(stem)
    return _Filed(path, () if names_nobody(stem) else (base, stem), True, is_copy)


def _is_a_word(name: str) -> bool:
    return sum(map(str.isalpha, name)) > 1 and not only_describes(name)


def _folder_of(filed: _Filed) -> object:
    return filed.path if filed.is_own else filed.names


def _shared_name(filed: _Filed) -> str:
    """The name that the photo would take if it and its neighbours showed one person."""
    return filed.names[-2:][0] if filed.names else ""


def _series_of(filed: _Filed) -> object:
    return name_key(_shared_name(filed))


def _own_key(filed: _Filed) -> str:
    return name_key(filed.names[-1])


def _grouped(photos: Iterable[_Filed], key: Callable[[_Filed], object]) -> list[list[_Filed]]:
    groups = defaultdict(list)
    for filed in photos:
        groups[key(filed)].append(filed)
    return list(groups.values())
