"""Keeping the dictionary in step with the gallery, whichever process changes it."""

import logging
import threading
import time
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import batched, chain

import numpy as np

from headturn.core.decision import LEAST_PHOTO_QUALITY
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
REBUILT_PER_POLL = 2  # a running video keeps most of the processor during another program's big import
REBUILT_PER_SAVE = 16


class TemplateIndex:
    def __init__(self, gallery: Gallery, finder: FaceFinder, descriptor: Descriptor) -> None:
        self._gallery, self._finder, self._descriptor = gallery, finder, descriptor
        self.recipe = recipe_of(descriptor, finder)
        self.dictionary = Dictionary(descriptor, np.empty(0, descriptor.template_type), [])
        self.unfit: list[EnrolledPhoto] = []  # too poor to give a name, and so left out of the dictionary
        self._stamp: object = None
        self._checksums: dict[int, bytes] = {}  # of the crops that both were made from
        self._lock, self._polling = threading.Lock(), threading.Lock()
        self._poller = ThreadPoolExecutor(1, "headturn-gallery")
        self._poll: Future[None] | None = None
        self._polled_s = 0.0

    def refresh(self, progress: Progress | None = None) -> Dictionary:
        """Everyone in the gallery. Stale templates are saved as they are rebuilt, so a stop loses little."""
        self._update(progress, most_rebuilt=None)
        self._polled_s = time.monotonic()
        return self.dictionary

    def poll(self) -> Dictionary:
        """For every frame of a video. It never waits: the gallery is read now and then, on another thread."""
        with self._polling:
            if time.monotonic() - self._polled_s > POLL_PERIOD_S and (
                self._poll is None or self._poll.done()
            ):
                last, self._poll = self._poll, self._poller.submit(self._update, None, REBUILT_PER_POLL)
                self._polled_s = time.monotonic()
                if last:
                    last.result()  # a gallery that has been damaged is reported
        return self.dictionary

    def close(self) -> None:
        """A video that is still ending keeps the last dictionary."""
        with self._polling:
            self._polled_s = float("inf")
        self._poller.shutdown()

    def _update(self, progress: Progress | None, most_rebuilt: int | None) -> None:
        with self._lock:
            if (stamp := self._gallery.stamp()) != self._stamp:
                is_whole = self._read(progress, most_rebuilt)
                self._stamp = stamp if is_whole else None

    def _read(self, progress: Progress | None, most_rebuilt: int | None) -> bool:
        listed, old = self._gallery.listing(), self.dictionary
        photos = {row[0]: EnrolledPhoto(*row[:3]) for row in listed}
        checksums = {photo_id: checksum for photo_id, _, _, checksum in listed}
        if checksums == self._checksums and set(photos.values()) == {*old.photos, *self.unfit}:
            return True
        # A gallery that was restored from elsewhere has other faces under the same photo ids.
        same = {
            photo_id for photo_id, checksum in checksums.items() if checksum == self._checksums.get(photo_id)
        }
        kept = [row for row, was in enumerate(old.photos) if was.id in same]
        templates = np.empty(len(photos), self._descriptor.template_type)
        np.take(old.templates, np.array(kept, int), out=templates[: len(kept)], mode="clip")  # no second copy
        fit, unfit = [old.photos[row].id for row in kept], [was.id for was in self.unfit if was.id in same]

        def stale() -> list[int]:
            return sorted(photos.keys() - {*fit, *unfit})

        def rebuilt() -> Generator[tuple[int, Templates]]:
            yield from self._rebuild(stale()[:most_rebuilt], progress)

        cached = (
            (photo_id, np.frombuffer(stored, np.uint8).view(templates.dtype))
            for photo_id, stored in self._gallery.cached(self.recipe, stale())
            if len(stored) == templates.itemsize
        )
        for photo_id, template in chain(cached, rebuilt()):
            templates[len(fit)] = template[0]
            (fit if template["quality"][0] >= LEAST_PHOTO_QUALITY else unfit).append(photo_id)
        if len(kept) < len(old):
            self._descriptor.forget()
        self.dictionary = Dictionary(self._descriptor, templates[: len(fit)], [photos[each] for each in fit])
        self.unfit, self._checksums = [photos[each] for each in unfit], checksums
        return not stale()

    def _rebuild(self, photo_ids: list[int], progress: Progress | None) -> Generator[tuple[int, Templates]]:
        with closing(ordered_map(self._template_of, photo_ids)) as templates:
            batches = batched(zip(photo_ids, templates, strict=True), REBUILT_PER_SAVE, strict=False)
            for number, batch in enumerate(batches):
                built = [(photo_id, template) for photo_id, template in batch if template is not None]
                try:
                    self._gallery.put_cached(self.recipe, [(photo_id, t.tobytes()) for photo_id, t in built])
                except HeadturnError as error:  # a read-only gallery works
                    logger.debug("The rebuilt templates are not saved: %s", error)
                yield from built
                if progress:
                    progress("Preparing faces", number * REBUILT_PER_SAVE + len(batch), len(photo_ids))

    def _template_of(self, photo_id: int) -> Templates | None:
        photo = self._gallery.photo(photo_id)
        return self._descriptor.template(*read_crop(self._finder, photo.crop)) if photo else None
