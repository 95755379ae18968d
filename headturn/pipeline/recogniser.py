"""The one object behind the window, the command line and the Python API."""

from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from headturn.core.arrays import Image
from headturn.core.head import Head, build_head
from headturn.core.warp import Square
from headturn.errors import HeadturnError, error_as_result
from headturn.gallery.store import Gallery
from headturn.models.runtime import prepare_for_all_threads
from headturn.models.store import Progress
from headturn.parallel import ordered_map, shared_workers
from headturn.pipeline.enrolment.crops import read_crop
from headturn.pipeline.enrolment.portraits import Photo, Portrait, as_rgb
from headturn.pipeline.explanation import Explanation, explain
from headturn.pipeline.fallback import Fallback
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.matching import Matcher
from headturn.pipeline.people import People
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.settings import Settings
from headturn.sources.frame import Frame
from headturn.sources.opening import open_source
from headturn.sources.photo import checked_rgb
from headturn.sources.source import Source, paced
lazy from headturn.pipeline.cameras.watch import Watch
lazy from headturn.pipeline.tracks.scheduler import FAST, USUAL
lazy from headturn.pipeline.video import VideoRun, frame_by_frame  # photos start sooner without it
lazy from headturn.pipeline.visits.events import Event


class Recogniser(People):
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
        with ExitStack() as opened:
            store = opened.enter_context(Gallery(Path(gallery) if gallery else None))
            store.revision()  # a damaged gallery should be reported before any download
            name = "pixels" if self.settings.paper else self.settings.descriptor
            self.descriptor = load_descriptor(name, progress, self.settings.network)
            finder = load_finder(progress, self.descriptor)
            self.fallback = Fallback.announced(self.settings, self.descriptor, finder.detector.name)
            super().__init__(store, finder, Matcher(self.descriptor, self.settings), progress)
            opened.callback(self._index.close)
            opened.enter_context(shared_workers())
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the gallery and the worker threads."""
        self._opened.close()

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
    ) -> Generator[FrameResult]:
        """Recognise consecutive frames from anywhere. `live` takes one at a time, for the least lag."""
        self.refresh()
        frames = (replace(frame, rgb=checked_rgb(frame.rgb)) for frame in frames)
        if not tracking:
            return frame_by_frame(self.finder, self.matcher, self._index, frames, live=live)
        run = VideoRun(self.finder, self.matcher, self._index, FAST if fast else USUAL)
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
        blank = np.zeros((200, 200, 3), np.uint8)
        list(self.watch([Frame(0, 0, blank)], live=True))
        face, probe = self.matcher.look(
            blank, self.finder.at(blank, Square(100, 100, 150)), self.descriptor.networks
        )
        self.matcher.match(self.refresh(), probe, face)
        prepare_for_all_threads()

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
