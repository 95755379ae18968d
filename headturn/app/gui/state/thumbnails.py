"""Small pictures of people, made only when they are on screen."""

import io
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial

import cv2
import numpy as np
from cachetools import LRUCache
from psygnal import Signal

from headturn.app.gui.state.directory import Directory
from headturn.app.gui.state.work import Latest, Worker
from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.gallery.records import Person
from headturn.gallery.store import Gallery
from headturn.sources.photo import load_photo

MOST_KEPT = 400  # a few screens
# Shares of a crop's side. The face is about 0.59 of it.
WIDEST, TIGHTEST = 0.72, 0.56
BLACK_LEVEL = 12  # JPEG leaves the black beyond a photo's edge a little uneven
EDGE_PX = 7  # and rings beside it


class OnDemand[Key: Hashable, Value]:
    """Makes one at a time. A view asks again at each `changed`, so what was scrolled past is never made."""

    changed = Signal()

    def __init__(self, make: Callable[[Key], Value], worker: Worker) -> None:
        self._make, self._report = make, worker.background.report
        self._work = Latest(worker, self._give_up)
        self._making: Key | None = None
        self._kept = LRUCache[Key, Value | None](MOST_KEPT)

    def __len__(self) -> int:
        return len(self._kept)

    def of(self, key: Key) -> Value | None:
        """None until it has been made."""
        if key not in self._kept and self._making is None:
            self._making = key
            self._work.submit(partial(self._make, key), self._keep)
        return self._kept.get(key)

    def keep_only(self, is_current: Callable[[Key], bool]) -> None:
        self._work.discard()
        self._making = None
        for key in [key for key in self._kept if not is_current(key)]:
            del self._kept[key]
        self.changed.emit()

    def _keep(self, made: Value | None) -> None:
        assert self._making is not None
        self._kept[self._making], self._making = made, None
        self.changed.emit()

    def _give_up(self, error: Exception) -> None:
        self._report(error)
        self._keep(None)


class Thumbnails(OnDemand[Person, Image | None]):
    def __init__(self, directory: Directory, worker: Worker) -> None:
        super().__init__(self._read, worker)
        self._directory = directory
        directory.changed.connect(self._drop_the_gone)

    def _read(self, person: Person) -> Image | None:
        gallery = self._directory.gallery
        try:
            return thumbnail_of(gallery, gallery.photo_ids(person.name)[0])
        except HeadturnError:
            return None

    def _drop_the_gone(self) -> None:
        self.keep_only(lambda person: self._directory.find(person.name) == person)


def thumbnail_of(gallery: Gallery, photo_id: int) -> Image | None:
    with suppress(HeadturnError):  # a damaged photo must stay in its list, so that it can be removed
        if photo := gallery.photo(photo_id):
            return thumbnail_in(photo.crop)
    return None


def thumbnail_in(crop: bytes) -> Image:
    return close_up(load_photo(io.BytesIO(crop)))


def close_up(crop: Image) -> Image:
    """The middle of a gallery's crop, without the black that lies beyond the edges of a tight photo."""
    size = len(crop)
    lit = cv2.bitwise_not(cv2.inRange(crop, np.zeros(3), np.full(3, float(BLACK_LEVEL))))
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    inside = np.zeros((size, size), np.uint8)
    if outlines:
        cv2.fillConvexPoly(inside, cv2.convexHull(np.vstack(outlines)), 1)
    beyond = 1 - cv2.erode(inside, np.ones((EDGE_PX, EDGE_PX), np.uint8))
    room = cv2.distanceTransform(1 - beyond, cv2.DIST_C, 3)[size // 2, size // 2]
    edge = round(size / 2 - np.clip(room - 1, TIGHTEST * size / 2, WIDEST * size / 2))
    middle = slice(edge, size - edge)
    # Corners that are left take the blurred colours beside them.
    weights = (1 - beyond[middle, middle, None]).astype(np.float32)
    if weights.all():
        return crop[middle, middle].copy()
    blurred = cv2.stackBlur(np.dstack([crop[middle, middle] * weights, weights]), (size // 4 | 1,) * 2)
    filling = blurred[..., :3] / np.maximum(blurred[..., 3:], 1e-4)
    return np.where(weights, crop[middle, middle], filling.clip(0, 255)).astype(np.uint8)
