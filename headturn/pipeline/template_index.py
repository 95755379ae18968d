"""Keeping the dictionary in step with the gallery, whichever process changes it."""

import logging
import threading
import time
from collections.abc import Generator
from contextlib import closing
from itertools import batched

import numpy as np

from headturn.core.descriptors.base import Descriptor, Templates
from headturn.core.dictionary import Dictionary, EnrolledPhoto
from headturn.errors import HeadturnError
from headturn.gallery.store import Gallery
from headturn.models.store import Progress
from headturn.parallel import ordered_map
from headturn.pipeline.enrolment.crops import read_crop
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.loading import recipe_of

logger = logging.getLogger(__name__)

POLL_PERIOD_S = 0.5
REBUILT_PER_POLL = 1  # a running video must not stall for another program's big import
REBUILT_PER_SAVE = 16


class TemplateIndex:
    def __init__(self, gallery: Gallery, finder: FaceFinder, descriptor: Descriptor) -> None:
        self._gallery, self._finder, self._descriptor = gallery, finder, descriptor
        self.recipe = recipe_of(descriptor)
        self.dictionary = Dictionary(descriptor, np.empty(0, descriptor.template_type), [])
        self._stamp: object = None
        self._checksums: dict[int, bytes] = {}  # of the crops that the dictionary was made from
        self._polled_s = 0.0
        self._lock = threading.Lock()

    def refresh(self, progress: Progress | None = None) -> Dictionary:
        """Everyone in the gallery. Stale templates are saved as they are rebuilt, so a stop loses little."""
        with self._lock:
            self._update(progress, most_rebuilt=None)
        return self.dictionary

    def poll(self) -> Dictionary:
        """For every frame of a video: looks at the gallery only now and then, and never waits its turn."""
        if time.monotonic() - self._polled_s > POLL_PERIOD_S and self._lock.acquire(blocking=False):
            try:
                self._update(None, REBUILT_PER_POLL)
            finally:
                self._polled_s = time.monotonic()
                self._lock.release()
        return self.dictionary

    def _update(self, progress: Progress | None, most_rebuilt: int | None) -> None:
        stamp = self._gallery.stamp()
        if stamp == self._stamp:
            return
        listed = self._gallery.listing()
        photos = {row[0]: EnrolledPhoto(*row[:3]) for row in listed}
        checksums = {photo_id: checksum for photo_id, _, _, checksum in listed}
        # A gallery that was restored from elsewhere has other faces under the same ids.
        old = self.dictionary
        kept = [row for row, was in enumerate(old.photos) if checksums.get(was.id) == self._checksums[was.id]]
        if len(kept) == len(old) == len(photos) and all(photos[was.id] == was for was in old.photos):
            self._stamp = stamp
            return
        templates = np.empty(len(photos), self._descriptor.template_type)
        np.take(old.templates, np.array(kept, int), out=templates[: len(kept)], mode="clip")  # no second copy
        photo_ids = [old.photos[row].id for row in kept]

        def append(photo_id: int, template: Templates) -> None:
            templates[len(photo_ids)] = template[0]
            photo_ids.append(photo_id)

        for photo_id, stored in self._gallery.cached(self.recipe, photos.keys() - set(photo_ids)):
            if len(stored) == templates.itemsize:
                append(photo_id, np.frombuffer(stored, np.uint8).view(templates.dtype))
        stale = sorted(photos.keys() - set(photo_ids))
        for photo_id, template in self._rebuild(stale[:most_rebuilt], progress):
            append(photo_id, template)
        if len(kept) < len(old):
            self._descriptor.forget()
        enrolled = [photos[photo_id] for photo_id in photo_ids]
        self.dictionary = Dictionary(self._descriptor, templates[: len(photo_ids)], enrolled)
        self._checksums = checksums
        self._stamp = stamp if len(stale[:most_rebuilt]) == len(stale) else None

    def _rebuild(self, photo_ids: list[int], progress: Progress | None) -> Generator[tuple[int, Templates]]:
        with closing(ordered_map(self._template_of, photo_ids)) as templates:
            for number, batch in enumerate(
                batched(zip(photo_ids, templates, strict=True), REBUILT_PER_SAVE, strict=False)
            ):
                built = [(photo_id, template) for photo_id, template in batch if template is not None]
                try:
                    self._gallery.put_cached(self.recipe, [(photo_id, t.tobytes()) for photo_id, t in built])
                except HeadturnError as error:
                    logger.debug(
                        "The rebuilt templates are not saved: %s", error
                    )  # a read-only gallery works
                yield from built
                if progress:
                    progress("Preparing faces", number * REBUILT_PER_SAVE + len(batch), len(photo_ids))

    def _template_of(self, photo_id: int) -> Templates | None:
        photo = self._gallery.photo(photo_id)
        return self._descriptor.template(*read_crop(self._finder, photo.crop)) if photo else None
