"""One person's photos, and the head of the one that is selected."""

from functools import partial
from typing import NamedTuple

from psygnal import Signal

from headturn.app.gui.state.directory import Directory
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.thumbnails import thumbnail_of
from headturn.app.gui.state.turntable import Turntable
from headturn.app.gui.state.work import Latest, Worker
from headturn.core.arrays import Image
from headturn.core.rotation import Pose
from headturn.gallery.records import Person
from headturn.gallery.store import Gallery
from headturn.pipeline.enrolment.review import ReviewedPhoto


class AlbumPhoto(NamedTuple):
    id: int
    thumbnail: Image | None
    pose: Pose | None = None
    problem: str | None = None


class Album:
    """The photos show without the recogniser, so that one which keeps it from loading can be removed."""

    changed = Signal()

    def __init__(self, directory: Directory, engine: Engine, worker: Worker, slow_worker: Worker) -> None:
        self.person: Person | None = None
        self.photos: list[AlbumPhoto] = []
        self.selected: AlbumPhoto | None = None
        self.is_reviewed = False  # the poses and problems are in
        self.turntable = Turntable(worker)
        self._directory, self._engine = directory, engine
        # These fail when the person has just been renamed or removed, and then another reading follows.
        self._reading, self._modelling, self._reviewing = (
            Latest(each, lambda _: None) for each in (worker, worker, slow_worker)
        )
        self._is_chosen = False  # the user has picked a photo
        directory.changed.connect(self._follow_directory)
        engine.changed.connect(self._review)

    def open(self, person: Person | None) -> None:
        for work in self._reading, self._reviewing, self._modelling:
            work.discard()
        if not (person and self.person and person.id == self.person.id):
            self.photos, self._is_chosen = [], False
            self._select(None)
        self.person, self.is_reviewed = person, False
        if person:
            self._reading.submit(partial(_read, self._directory.gallery, person), self._adopt)
        self.changed.emit()

    def select(self, photo_id: int) -> None:
        self._is_chosen = True
        self._select(photo_id)
        self.changed.emit()

    def _follow_directory(self) -> None:
        if self.person:
            self.open(self._directory.by_id(self.person.id))

    def _adopt(self, photos: list[AlbumPhoto]) -> None:
        self.photos = photos
        self._select(self.selected.id if self.selected else None)
        self._review()
        self.changed.emit()

    def _review(self) -> None:
        if self.person and (recogniser := self._engine.recogniser):
            self._reviewing.submit(partial(recogniser.photos, self.person.name), self._adopt_review)

    def _adopt_review(self, reviewed: list[ReviewedPhoto]) -> None:
        thumbnails = {photo.id: photo.thumbnail for photo in self.photos}
        self.photos = [AlbumPhoto(p.id, thumbnails.get(p.id), p.pose, p.problem) for p in reviewed]
        self.is_reviewed = True
        doubtful = next((photo for photo in self.photos if photo.problem), None)
        shown = doubtful if doubtful and not self._is_chosen else self.selected
        self._select(shown.id if shown else None)
        self.changed.emit()

    def _select(self, photo_id: int | None) -> None:
        """That photo, or else the first."""
        was = self.selected.id if self.selected else None
        self.selected = next((p for p in self.photos if p.id == photo_id), next(iter(self.photos), None))
        if not self.selected or self.selected.id != was:
            self._modelling.discard()
            self.turntable.mount(None)
        if self.selected and not self.turntable.head and (recogniser := self._engine.recogniser):
            self._modelling.submit(partial(recogniser.head_of, self.selected.id), self.turntable.mount)


def _read(gallery: Gallery, person: Person) -> list[AlbumPhoto]:
    return [
        AlbumPhoto(photo_id, thumbnail_of(gallery, photo_id)) for photo_id in gallery.photo_ids(person.name)
    ]
