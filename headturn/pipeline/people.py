"""Enrolling people and editing them, with the dictionary kept in step."""

from collections.abc import Callable, Generator, Iterable
from functools import partial
from pathlib import Path

from headturn.core.dictionary import Dictionary, EnrolledPhoto
from headturn.errors import HeadturnError
from headturn.gallery.records import Change, Counts, Person
from headturn.gallery.store import Gallery
from headturn.models.store import Progress
from headturn.pipeline.enrolment.enroller import Enroller, Offered
from headturn.pipeline.enrolment.folders import NamedPhoto
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import Photo, Pick, Portrait, as_rgb, make_portrait
from headturn.pipeline.enrolment.review import ReviewedPhoto
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.template_index import TemplateIndex
lazy from headturn.gallery.archive import export_gallery, import_gallery


class People:
    """The half of a `Recogniser` that changes its gallery."""

    def __init__(
        self, gallery: Gallery, finder: FaceFinder, matcher: Matcher, progress: Progress | None
    ) -> None:
        self.gallery, self.finder, self.matcher, self._progress = gallery, finder, matcher, progress
        self._index = TemplateIndex(gallery, finder, matcher.descriptor)
        self._enroller = Enroller(gallery, finder, matcher, self._index)

    def refresh(self, progress: Progress | None = None) -> Dictionary:
        """Catch up with the gallery now, rebuilding what is stale. Other methods do so by themselves."""
        return self._index.refresh(progress or self._progress)

    def portrait(self, photo: Photo, pick: Pick = None) -> Portrait:
        """The face that `enrol` would save, to look at first."""
        return make_portrait(self.finder, as_rgb(photo), pick)

    def enrol(
        self, name: str, photo: Photo | Portrait, pick: Pick = None, *, force: bool = False
    ) -> Enrolled:
        """Add a person, or one more photo of them. `force` adds a photo that does not look like them."""
        (outcome,) = self.enrol_many([(name, photo)], pick, force=force)
        if isinstance(outcome, HeadturnError):
            raise outcome
        return outcome

    def enrol_many(
        self,
        photos: Iterable[Offered],
        pick: Pick = None,
        threads: int | None = None,
        *,
        force: bool = False,
    ) -> Generator[Enrolled | HeadturnError]:
        """Enrol (name, photo) pairs, by default on all cores. Each gives its result, or its error."""
        self.refresh()
        return self._enroller.enrol(photos, pick, threads, force)

    def name_photos(
        self, *paths: str | Path, pick: Pick = None, progress: Progress | None = None
    ) -> list[NamedPhoto]:
        """Whom these files, and the photos in these folders, show: pairs for `enrol_many`. Saves nothing."""
        return self._enroller.name_photos([Path(path) for path in paths], pick, progress)

    def people(self) -> list[Person]:
        """Everyone who is enrolled, in order of name."""
        return self.gallery.people()

    def photos(self, name: str) -> list[ReviewedPhoto]:
        """Someone's photos, oldest first, each with its pose and whatever is wrong with it."""
        return self._enroller.review(name)

    def unfit_photos(self) -> list[EnrolledPhoto]:
        """Stored photos that are too poor to give a name."""
        self.refresh()
        return list(self._index.unfit)

    def rename(self, old: str, new: str) -> Person:
        """Change someone's name. A name that is taken is refused."""
        return self._caught_up(self.gallery.rename(old, new))

    def remove(self, name: str) -> Person:
        """Erase someone and all their photos, for good."""
        return self._caught_up(self.gallery.remove(name))

    def remove_photo(self, name: str, photo_id: int) -> Change:
        """Erase one of someone's photos. Their last one is refused."""
        return self._caught_up(self.gallery.remove_photo(name, photo_id))

    def move_photo(self, name: str, photo_id: int, to: str) -> Change:
        """Give one of someone's photos to another person, who may be new."""
        return self._caught_up(self.gallery.move_photo(name, photo_id, to))

    def merge(self, name: str, into: str) -> Change:
        """Make two names one person, who is called `into`."""
        return self._caught_up(self.gallery.merge(name, into))

    def undo(self, *changes: Change) -> None:
        """Take back changes, given in the order in which they were made: all of them or none."""
        self.gallery.undo(*changes)
        self.refresh()

    def export_people(
        self, file: str | Path, progress: Progress | None = None, *, force: bool = False
    ) -> Counts:
        """Write everyone's name and face crops to a file. `force` replaces one that is not an export."""
        return export_gallery(self.gallery, Path(file), _counting("Exporting", progress), force=force)

    def import_people(self, file: str | Path, progress: Progress | None = None) -> Counts:
        """Add the people of an export: all of them or, if any of the file is damaged, none."""
        counts = import_gallery(self.gallery, Path(file), progress=_counting("Checking photos", progress))
        self.refresh(progress)
        return counts

    def _caught_up[Result](self, result: Result) -> Result:
        self.refresh()
        return result


def _counting(task: str, progress: Progress | None) -> Callable[[int, int], None] | None:
    return partial(progress, task) if progress else None
