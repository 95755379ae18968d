"""Saving faces in the gallery, many at a time."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headturn.core.descriptors.base import Templates
from headturn.core.dictionary import Dictionary, EnrolledPhoto
from headturn.core.evidence import Probe
from headturn.errors import HeadturnError, error_as_result
from headturn.gallery.names import new_name
from headturn.gallery.records import NewPhoto
from headturn.gallery.store import Gallery
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.folders import FolderReader, NamedPhoto
from headturn.pipeline.enrolment.likeness import may_be
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.enrolment.portraits import (
    Photo,
    Pick,
    Portrait,
    as_rgb,
    checked_portrait,
    make_portrait,
)
from headturn.pipeline.enrolment.review import ReviewedPhoto, review
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.matching import Look, Matcher
from headturn.pipeline.template_index import TemplateIndex

PHOTOS_PER_REFRESH = 32  # a refresh copies every template, so newer photos are compared on their own
# In a big folder, a warning should mean a double far more often than a chance likeness.
LOOKALIKE_RATE = 0.001

Offered = tuple[str | None, Photo | Portrait]


class _Prepared(NamedTuple):
    name: str
    photo: NewPhoto
    look: Look
    template: Templates


class Enroller:
    def __init__(self, gallery: Gallery, finder: FaceFinder, matcher: Matcher, index: TemplateIndex) -> None:
        self._gallery, self._finder, self._matcher, self._index = gallery, finder, matcher, index
        self._descriptor = matcher.descriptor

    def enrol(
        self,
        photos: Iterable[Offered],
        pick: Pick,
        threads: int | None,
        force: bool,
    ) -> Generator[Enrolled | HeadturnError]:
        """Photos are described on all cores, and then judged and saved in order."""
        recent = self._nobody()  # saved since the last refresh
        prepare = error_as_result(partial(self._prepare, pick))
        with closing(ordered_map(prepare, photos, threads)) as prepared:
            try:
                for item in prepared:
                    if isinstance(item, HeadturnError):
                        yield item
                        continue
                    if len(recent) == PHOTOS_PER_REFRESH:
                        self._index.refresh()
                        recent = self._nobody()
                    try:
                        enrolled = self._save(item, recent, force)
                    except SomeoneElse as refusal:
                        yield refusal.with_traceback(None)
                        continue
                    recent = self._including(recent, enrolled, item.template)
                    yield enrolled
            finally:
                if len(recent):
                    self._index.refresh()

    def name_photos(self, paths: Sequence[Path], pick: Pick, progress: Progress | None) -> list[NamedPhoto]:
        def look_at(path: Path) -> Probe | None:
            with suppress(HeadturnError):  # enrolling it will say what is wrong
                return self._look(make_portrait(self._finder, as_rgb(path), pick))[1]
            return None

        names = [person.name for person in self._gallery.people()]
        return FolderReader(self._descriptor.measure.is_keen, look_at, self._look_of, names).read(
            paths, progress
        )

    def review(self, name: str) -> list[ReviewedPhoto]:
        return review(self._gallery, name, self._look_at_crop)

    def _look_of(self, name: str) -> Probe | None:
        with suppress(HeadturnError):
            if oldest := self._gallery.photo(self._gallery.photo_ids(name)[0]):
                return self._look_at_crop(oldest.crop)[1]
        return None

    def _look_at_crop(self, crop: bytes) -> Look:
        return self._look(checked_portrait(self._finder, crop))

    def _look(self, portrait: Portrait) -> Look:
        """It keeps the quality that the portrait was judged by."""
        face = portrait.face.embedded(portrait.rgb, self._descriptor.networks)
        return face, self._descriptor.probe(portrait.rgb, face)

    def _prepare(self, pick: Pick, offered: Offered) -> _Prepared:
        name, photo = offered
        if name is None:
            if isinstance(photo, Path):
                as_rgb(photo)  # a better name would not help a file that cannot be read
            raise HeadturnError(
                "The file's name does not say who this is; rename it, or use `headturn enrol NAME PHOTO`."
            )
        name = new_name(name)
        portrait = photo if isinstance(photo, Portrait) else make_portrait(self._finder, as_rgb(photo), pick)
        look = self._look(portrait)
        template = self._descriptor.template(portrait.rgb, look[0])
        saved = NewPhoto(portrait.crop, {self._index.recipe: template.tobytes()})
        return _Prepared(name, saved, look, template)

    def _save(self, new: _Prepared, recent: Dictionary, force: bool) -> Enrolled:
        known, dictionaries = self._gallery.person(new.name), (self._index.dictionary, recent)
        face, probe = new.look
        matches = [self._matcher.match(dictionary, probe, face) for dictionary in dictionaries]
        everyone = max(matches, key=lambda match: match.photo_count)
        sure = probe.evidence_for(LOOKALIKE_RATE / max(everyone.photo_count, 1))
        others = (c for match in matches for c in match.candidates if not known or c.person_id != known.id)
        lookalike = next((c for c in others if everyone.odds(c).evidence(c.similarity) >= sure), None)
        name = lookalike.name if lookalike else None
        if known and not force and (theirs := self._photos_of(known.id, dictionaries)):
            match = self._matcher.match(theirs, probe, face)
            (nearest,) = match.candidates
            is_outdone = lookalike and everyone.odds(nearest).evidence(nearest.similarity) < sure
            if is_outdone or not may_be(match, everyone.cohort):
                raise SomeoneElse(known.name, nearest.photo_id, name)
        return Enrolled(self._gallery.add_photo(new.name, new.photo), name)

    def _photos_of(self, person_id: int, dictionaries: Iterable[Dictionary]) -> Dictionary:
        found = {
            photo: dictionary.templates[row : row + 1]
            for dictionary in dictionaries
            for row, photo in enumerate(dictionary.photos)
            if photo.person_id == person_id
        }
        if not found:
            return self._nobody()
        return Dictionary(self._descriptor, np.concatenate([*found.values()]), [*found])

    def _including(self, recent: Dictionary, enrolled: Enrolled, template: Templates) -> Dictionary:
        if not enrolled.is_new_photo:
            return recent
        (row,) = enrolled.change.after
        photos = [*recent.photos, EnrolledPhoto(max(row.photo_ids), row.id, row.name)]
        return Dictionary(self._descriptor, np.concatenate([recent.templates, template]), photos)

    def _nobody(self) -> Dictionary:
        return Dictionary(self._descriptor, np.empty(0, self._descriptor.template_type), [])
