"""Saving faces in the gallery, many at a time."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.descriptors.base import Templates
from headturn.core.dictionary import Dictionary
from headturn.core.face import Face
from headturn.core.lattice import Cell
from headturn.errors import HeadturnError, error_as_result
from headturn.gallery.names import clean_name
from headturn.gallery.records import NewPhoto, Person
from headturn.gallery.store import Gallery
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.portraits import Photo, Pick, Portrait, as_rgb, make_portrait
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.template_index import TemplateIndex

PHOTOS_PER_REFRESH = 32  # a refresh copies every template, so newer photos are compared on their own
# In a big folder, a warning should mean a double far more often than a chance likeness.
LOOKALIKE_RATE = 0.001


@dataclass(frozen=True)
class Enrolled:
    person: Person
    is_new_photo: bool  # False if this very photo was theirs already
    lookalike: str | None  # someone else in the gallery who seems to be the same person

    @property
    def message(self) -> str:
        name, photos = self.person.name, self.person.photos
        if not self.is_new_photo:
            return f"{name} already has this photo."
        return f"Enrolled {name}." if photos == 1 else f"Added a photo to {name}, who now has {photos}."

    @property
    def warning(self) -> str | None:
        if self.lookalike is None:
            return None
        return (
            f"{self.person.name} looks like {self.lookalike}, who is enrolled already. "
            "If they are one person, remove one of the names, or the face will stay unknown."
        )


class _Prepared(NamedTuple):
    name: str
    photo: NewPhoto
    face: Face
    probe: Floats
    template: Templates


class Enroller:
    def __init__(self, gallery: Gallery, finder: FaceFinder, matcher: Matcher, index: TemplateIndex) -> None:
        self._gallery, self._finder, self._matcher, self._index = gallery, finder, matcher, index

    def enrol(
        self, photos: Iterable[tuple[str, Photo | Portrait]], pick: Pick, threads: int | None
    ) -> Generator[Enrolled | HeadturnError, None, None]:
        with closing(
            ordered_map(error_as_result(lambda named: self._prepare(*named, pick)), photos, threads)
        ) as prepared:
            recent: list[_Prepared] = []  # saved since the last refresh
            try:
                for item in prepared:
                    if isinstance(item, HeadturnError):
                        yield item
                        continue
                    if len(recent) == PHOTOS_PER_REFRESH:
                        self._index.refresh()
                        recent.clear()
                    person, is_new = self._save(item)
                    recent.append(item._replace(name=person.name))
                    yield Enrolled(person, is_new, self._lookalike(recent))
            finally:
                if recent:
                    self._index.refresh()

    def _prepare(self, name: str, photo: Photo | Portrait, pick: Pick) -> _Prepared:
        name = clean_name(name)
        portrait = photo if isinstance(photo, Portrait) else make_portrait(self._finder, as_rgb(photo), pick)
        descriptor = self._matcher.descriptor
        template = descriptor.template(portrait.rgb, portrait.face)
        probe = descriptor.probe(portrait.rgb, portrait.face, video=False)
        saved = NewPhoto(portrait.crop, {self._index.recipe: template.tobytes()})
        return _Prepared(name, saved, portrait.face, probe, template)

    def _save(self, prepared: _Prepared) -> tuple[Person, bool]:
        before = self._gallery.person(prepared.name)
        person = self._gallery.add(prepared.name, [prepared.photo])
        return person, person != before

    def _lookalike(self, recent: list[_Prepared]) -> str | None:
        """Someone else whom the last of these photos seems to show."""
        new, cell = recent[-1], Cell.nearest(recent[-1].face.pose)
        templates, names = np.concatenate([item.template for item in recent]), [item.name for item in recent]
        dictionaries = self._index.dictionary, Dictionary.of_names(self._matcher.descriptor, templates, names)
        matches = [dictionary.match(new.probe, cell) for dictionary in dictionaries]
        least = max(self._matcher.calibration.threshold(m, new.face, LOOKALIKE_RATE) for m in matches)
        alike = (c.name for match in matches for c in match.candidates if c.similarity >= least)
        return next((name for name in alike if name != new.name), None)
