"""Saving faces in the gallery, many at a time."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from headturn.core.arrays import Floats
from headturn.core.dictionary import Dictionary
from headturn.core.face import Face
from headturn.core.lattice import Cell
from headturn.errors import HeadturnError, error_as_result
from headturn.gallery.names import clean_name
from headturn.gallery.records import NewPhoto, Person
from headturn.gallery.store import Gallery
from headturn.parallel import batches, ordered_map
from headturn.pipeline.enrolment import Photo, Pick, Portrait, as_rgb, make_portrait
from headturn.pipeline.finding import FaceFinder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.roster import Roster

PHOTOS_PER_REFRESH = 8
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


class Registrar:
    def __init__(self, gallery: Gallery, finder: FaceFinder, matcher: Matcher, roster: Roster) -> None:
        self._gallery, self._finder, self._matcher, self._roster = gallery, finder, matcher, roster

    def enrol(
        self, photos: Iterable[tuple[str, Photo | Portrait]], pick: Pick, threads: int | None
    ) -> Generator[Enrolled | HeadturnError, None, None]:
        with closing(
            ordered_map(error_as_result(lambda named: self._prepare(*named, pick)), photos, threads)
        ) as prepared:
            for batch in batches(prepared, PHOTOS_PER_REFRESH):
                saved = [
                    item if isinstance(item, HeadturnError) else (item, *self._save(item)) for item in batch
                ]
                dictionary = self._roster.refresh()
                for outcome in saved:
                    if isinstance(outcome, HeadturnError):
                        yield outcome
                    else:
                        item, person, is_new = outcome
                        yield Enrolled(person, is_new, self._lookalike(dictionary, item, person))

    def _prepare(self, name: str, photo: Photo | Portrait, pick: Pick) -> _Prepared:
        name = clean_name(name)
        portrait = photo if isinstance(photo, Portrait) else make_portrait(self._finder, as_rgb(photo), pick)
        descriptor = self._matcher.descriptor
        cache = {self._roster.recipe: descriptor.template(portrait.rgb, portrait.face).tobytes()}
        probe = descriptor.probe(portrait.rgb, portrait.face, video=False)
        return _Prepared(name, NewPhoto(portrait.crop, cache), portrait.face, probe)

    def _save(self, prepared: _Prepared) -> tuple[Person, bool]:
        before = self._gallery.person(prepared.name)
        person = self._gallery.add(prepared.name, [prepared.photo])
        return person, person != before

    def _lookalike(self, dictionary: Dictionary, prepared: _Prepared, person: Person) -> str | None:
        match = dictionary.match(prepared.probe, Cell.nearest(prepared.face.pose))
        least = self._matcher.calibration.threshold(match, prepared.face, LOOKALIKE_RATE, video=False)
        return next(
            (c.name for c in match.candidates if c.name != person.name and c.similarity >= least), None
        )
