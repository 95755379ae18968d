"""Trying photos against galleries, with the pipeline's own steps, describing each photo only once."""

import logging
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Image
from headturn.core.descriptors.base import Templates
from headturn.core.dictionary import Dictionary
from headturn.core.face import Face
from headturn.core.lattice import Cell
from headturn.core.rotation import Pose
from headturn.errors import HeadturnError
from headturn.evaluation.outcomes import NO_FACE, Answer, Shot
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.portraits import make_portrait, pick_face
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.matching import DOUBTS, Look, Matcher
from headturn.sources.photo import load_photo

logger = logging.getLogger(__name__)


class Enrolment(NamedTuple):
    template: Templates
    crop: bytes


class Described(NamedTuple):
    face: Face
    pose: Pose
    looks: Iterator[Look]  # made as they are needed, and kept for the next gallery


@dataclass(frozen=True, eq=False)
class Examiner:
    """The face at a photo's centre stands for it. A photo that is of no use is remembered as None."""

    finder: FaceFinder
    matcher: Matcher
    progress: Progress | None = None
    enrolments: dict[Path, Enrolment | None] = field(default_factory=dict)
    described: dict[Path, Described | None] = field(default_factory=dict)
    unreadable: set[Path] = field(default_factory=set)

    def answers(self, enrolled: Sequence[Shot], probes: Sequence[Shot]) -> list[Answer]:
        """What a gallery of the `enrolled` says of each probe."""
        dictionary = self.dictionary(enrolled)
        self._fill(self.described, probes, self._describe, "Describing probes")
        found = [(shot.path, described) for shot in probes if (described := self.described[shot.path])]
        found.sort(key=lambda item: Cell.nearest(item[1].face.pose))  # near cells share rendered views

        def answer(item: tuple[Path, Described]) -> tuple[Path, Answer]:
            return item[0], Answer.of(self.matcher.result(dictionary, item[1].pose, copy(item[1].looks)))

        answers = dict(ordered_map(answer, found))
        return [answers.get(shot.path, NO_FACE) for shot in probes]

    def dictionary(self, enrolled: Sequence[Shot]) -> Dictionary:
        self._fill(self.enrolments, enrolled, self._enrol, "Enrolling")
        descriptor = self.matcher.descriptor
        usable = [(shot.person, made.template) for shot in enrolled if (made := self.enrolments[shot.path])]
        templates = np.concatenate([np.empty(0, descriptor.template_type), *(t for _, t in usable)])
        return Dictionary.of_names(descriptor, templates, [person for person, _ in usable])

    def _enrol(self, path: Path, rgb: Image) -> Enrolment | None:
        try:
            portrait = make_portrait(self.finder, rgb, "centre")
        except HeadturnError as error:
            logger.warning("%s was not enrolled. %s", path, error)
            return None
        return Enrolment(self.matcher.descriptor.template(portrait.rgb, portrait.face), portrait.crop)

    def _describe(self, path: Path, rgb: Image) -> Described | None:
        faces = self.finder.find(rgb)
        if not faces:
            return None
        face = pick_face(faces, rgb, "centre")
        (looks,) = tee(self._looks(path, face), 1)
        return Described(face, self.matcher.pose_of(face, rgb, None), looks)

    def _looks(self, path: Path, face: Face) -> Iterator[Look]:
        """The photo is read again for each, since a whole set's would not fit in memory."""
        for stage in range(len(DOUBTS) + 1 if self.matcher.descriptor.networks else 1):
            face, probe = next(islice(self.matcher.looks(load_photo(path), face), stage, None))
            yield face, probe

    def _fill[Made](
        self,
        known: dict[Path, Made | None],
        shots: Sequence[Shot],
        make: Callable[[Path, Image], Made | None],
        task: str,
    ) -> None:
        def read_and_make(path: Path) -> Made | None:
            try:
                rgb = load_photo(path)
            except HeadturnError as error:
                logger.warning("%s", error)
                self.unreadable.add(path)
                return None
            return make(path, rgb)

        paths = list(dict.fromkeys(shot.path for shot in shots if shot.path not in known))
        for done, (path, made) in enumerate(zip(paths, ordered_map(read_and_make, paths), strict=True), 1):
            known[path] = made
            if self.progress:
                self.progress(task, done, len(paths))
