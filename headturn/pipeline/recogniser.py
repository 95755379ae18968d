"""The one object behind the window, the command line and the Python API."""

from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from headturn.core.arrays import Image
from headturn.core.decision import LEAST_PHOTO_QUALITY
from headturn.core.dictionary import Dictionary, EnrolledPhoto
from headturn.core.head import Head, build_head
from headturn.core.warp import Square
from headturn.errors import HeadturnError, error_as_result
from headturn.gallery.archive import export_gallery, import_gallery
from headturn.gallery.records import Change, Counts, Person
from headturn.gallery.store import Gallery
from headturn.models.runtime import prepare_for_all_threads
from headturn.models.store import Progress
from headturn.parallel import ordered_map, shared_workers
from headturn.pipeline.enrolment.crops import read_crop
from headturn.pipeline.enrolment.enroller import Enroller, Offered
from headturn.pipeline.enrolment.folders import NamedPhoto
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import Photo, Pick, Portrait, as_rgb, make_portrait
from headturn.pipeline.enrolment.review import ReviewedPhoto
from headturn.pipeline.explanation import Explanation, explain
from headturn.pipeline.fallback import Fallback
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.settings import Settings
from headturn.pipeline.template_index import TemplateIndex
from headturn.sources.frame import Frame
from headturn.sources.opening import open_source
from headturn.sources.photo import checked_rgb
from headturn.sources.source import Source, paced
lazy from headturn.pipeline.video import VideoRun, frame_by_frame  # photos start sooner without it
lazy from headturn.pipeline.visits.events import Event
lazy from headturn.pipeline.visits.watch import Watch


class Recogniser:
    """Enrols people and names them. Any thread may call it.

    gallery: its folder; by default the user's own. progress: hears of downloads and of rebuilt caches.
    """

    def __init__(
        self,
        gallery: str | Path | None = None,
        settings: Settings | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self._progress = progress
        with ExitStack() as opened:
            self.gallery = opened.enter_context(Gallery(Path(gallery) if gallery else None))
            self.gallery.revision()  # a damaged gallery should be reported before any download
            self.descriptor = load_descriptor(
                "pixels" if self.settings.paper else self.settings.descriptor, progress
            )
            self.finder = load_finder(progress, self.descriptor)
            self.fallback = Fallback.announced(self.settings, self.descriptor)
            self.matcher = Matcher(self.descriptor, self.settings)
            self._index = TemplateIndex(self.gallery, self.finder, self.descriptor)
            self._enroller = Enroller(self.gallery, self.finder, self.matcher, self._index)
            opened.enter_context(shared_workers())
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the gallery and the worker threads."""
        self._opened.close()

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
        dictionary = self.refresh()
        return list(compress(dictionary.photos, dictionary.templates["quality"] < LEAST_PHOTO_QUALITY))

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

    def identify(self, photo: Photo) -> list[FaceResult]:
        """Every face in a photo, from left to right."""
        self.refresh()
        return self._identify(photo)

    def identify_many(self, photos: Iterable[Photo]) -> Generator[list[FaceResult] | HeadturnError]:
        """`identify` on all cores. Each photo gives its faces, or the error that it caused."""
        self.refresh()
        return ordered_map(error_as_result(self._identify), photos)

    def replay(
        self,
        source: str | int | Path | Source,
        *,
        realtime: bool = False,
        fast: bool = False,
        tracking: bool = True,
    ) -> Generator[FrameResult]:
        """Recognise each frame of a recording or a camera, and close it afterwards.

        realtime: play a recording at its own speed. fast: describe a settled track only now and then.
        """
        with (
            source if isinstance(source, Source) else open_source(str(source)) as opened,
            closing(opened.frames()) as frames,
        ):
            played = paced(frames, opened.closed) if realtime and not opened.live else frames
            with closing(
                self.watch(played, live=realtime or opened.live, fast=fast, tracking=tracking)
            ) as results:
                yield from results

    def watch(
        self,
        frames: Iterable[Frame],
        *,
        live: bool,
        fast: bool = False,
        tracking: bool = True,
        thorough: bool = False,
    ) -> Generator[FrameResult]:
        """Recognise consecutive frames from anywhere. `live` takes one at a time, for the least lag.

        thorough: search every frame in full, for when a missed face is the harm.
        """
        self.refresh()
        frames = (replace(frame, rgb=checked_rgb(frame.rgb)) for frame in frames)
        if not tracking:
            return frame_by_frame(self.finder, self.matcher, self._index, frames, live=live)
        run = VideoRun(self.finder, self.matcher, self._index, fast=fast, thorough=thorough)
        return run.live(frames) if live else run.flat_out(frames)

    def visits(
        self,
        *sources: str | int | Path | Source,
        absence_s: float | None = None,
        history: bool = True,
        ask_turn: bool = False,
    ) -> Generator[Event]:
        """Arrivals and departures at all these sources at once. A `Watch` can also name strangers."""
        yield from Watch(self, sources or None, absence_s=absence_s, history=history, ask_turn=ask_turn)

    def warm_up(self) -> None:
        """Load the gallery and compile what video needs, so that the first frame does not wait for it."""
        prepare_for_all_threads()
        blank = np.zeros((200, 200, 3), np.uint8)
        list(self.watch([Frame(0, 0, blank)], live=True))
        face = self.finder.at(blank, Square(100, 100, 150))
        self.matcher.match(self.refresh(), self.descriptor.probe(blank, face), face)

    def head_of(self, photo_id: int) -> Head | None:
        """The 3D head of an enrolled photo; None if it has been removed."""
        photo = self.gallery.photo(photo_id)
        if photo is None:
            return None
        rgb, face = read_crop(self.finder, photo.crop)
        return build_head(rgb, face.landmarks)

    def explain(self, rgb: Image, result: FaceResult) -> Explanation:
        """Pictures of what a face in this photo or frame was compared with."""
        nearest = result.decision.candidate
        photo = self.gallery.photo(nearest.photo_id) if nearest else None
        best = Portrait(photo.crop, *read_crop(self.finder, photo.crop)) if photo else None
        return explain(self.descriptor, rgb, result.face, best, result.decision.threshold)

    def _identify(self, photo: Photo) -> list[FaceResult]:
        rgb = as_rgb(photo)
        return self.matcher.recognise(self._index.poll(), rgb, self.finder.find(rgb))

    def _caught_up[Result](self, result: Result) -> Result:
        self.refresh()
        return result


def _counting(task: str, progress: Progress | None) -> Callable[[int, int], None] | None:
    return partial(progress, task) if progress else None
