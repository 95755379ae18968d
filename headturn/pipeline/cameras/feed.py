"""One camera or recording, opened and recognised on a thread of its own."""

import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, Protocol

from headturn.errors import HeadturnError
from headturn.gallery.store import Gallery
from headturn.pipeline.cameras.areas import Blanking
from headturn.pipeline.cameras.health import Health, HealthEvent
from headturn.pipeline.cameras.saved import Camera
from headturn.pipeline.results import FrameResult
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.log import VisitLog
from headturn.sources.frame import Frame
from headturn.sources.opening import is_live, open_source
from headturn.sources.source import Source, State, Status, paced

HANDOVER_S = 0.5  # enough for the last feed to free its webcam; a silent stream is not waited for


class Recognises(Protocol):
    """What watching needs of a `Recogniser`."""

    @property
    def gallery(self) -> Gallery: ...
    def warm_up(self) -> None: ...
    def watch(self, frames: Iterable[Frame], *, live: bool, fast: bool = False) -> Generator[FrameResult]: ...


@dataclass
class Options:
    """Shared by the feeds of a watch. Any thread may set one, and it holds from each feed's next frame."""

    recogniser: Recognises | None  # while there is none, cameras stay connected and their frames are dropped
    absence_s: float | None = None
    ask_turn: bool = False
    fast: bool = False
    realtime: bool = False  # read when a recording is opened
    resolution_wh: tuple[int, int] | None = None  # what webcams are asked for
    on_result: Callable[[Feed, FrameResult], object] | None = None  # called on the feed's thread


class _Run(NamedTuple):
    """What stays the same for as long as tracks and visits go on."""

    recogniser: Recognises | None
    absence_s: float | None
    fast: bool
    name: str | None


class Feed:
    """Its attributes may be read from any thread.

    source: given, if it is not to be opened from the camera's address. after: the feed that this replaces.
    """

    def __init__(
        self,
        camera: Camera,
        source: Source | None,
        options: Options,
        log: VisitLog,
        announce: Callable[[Event | HealthEvent], object],
        after: Feed | None = None,
    ) -> None:
        self.camera = camera  # the watch replaces it when its name or its areas change
        self.source, self.is_given = source, source is not None
        self.result: FrameResult | None = None  # the newest, with the whole picture
        self.failure: Exception | None = None
        self.ended_s: float | None = None  # by the monotonic clock
        self.live = source.live if source else is_live(camera.address)
        self.resolution_wh = options.resolution_wh
        self._health: Health = after._health if after else Health()
        self._options, self._log, self._announce = options, log, announce
        self._is_stopping = False
        self.thread: threading.Thread = threading.Thread(
            target=self._run, args=[after and after.thread], name="headturn-feed", daemon=True
        )

    @property
    def status(self) -> Status:
        """Its state now and, when something is wrong, a sentence for the user."""
        if self.failure:
            is_ours = isinstance(self.failure, HeadturnError)  # other errors may quote the password
            surprise = f"{self.camera.title} stopped unexpectedly ({type(self.failure).__name__})."
            return Status(State.CLOSED, str(self.failure) if is_ours else surprise)
        return self.source.status if self.source else Status(State.CONNECTING)

    @property
    def is_online(self) -> bool | None:
        """What the last event said, so a brief loss leaves it True. None until known, and for a recording."""
        return self._health.is_online

    def check_health(self) -> None:
        """Announce any change. Call it a few times a second."""
        status, has_failed = self.status, self.failure is not None
        is_over = status.state == State.CLOSED and not has_failed
        if (
            self.live
            and not is_over
            and self._health.observe(status, time.monotonic(), has_failed=has_failed)
        ):
            label = self.source.label if self.source else self.camera.source
            reason = "" if self.is_online else status.message or f"{self.camera.title} does not answer."
            self._announce(
                HealthEvent("online" if self.is_online else "offline", self.camera.name, label, reason)
            )

    def stop(self) -> None:
        """This never waits."""
        self._is_stopping = True
        if self.source:
            self.source.interrupt()

    def _run(self, after: threading.Thread | None) -> None:
        if after:
            after.join(HANDOVER_S)
        try:
            self.source = self.source or open_source(
                self.camera.address, resolution_wh=self.resolution_wh, keep_trying=True
            )
            with self.source as source:
                if not self._is_stopping:  # while it opened, `stop` had nothing to interrupt
                    self._play(source)
        except Exception as error:
            self.failure = error
        finally:
            self.ended_s = time.monotonic()

    def _play(self, source: Source) -> None:
        live = source.live or self._options.realtime
        with closing(source.frames()) as frames:
            played = paced(frames, source.closed) if live and not source.live else frames
            for run, its_frames in groupby(played, lambda _: self._current_run()):
                try:
                    self._recognise(source, its_frames, run, live=live)
                except Exception:
                    if run == self._current_run():  # or else its recogniser was closed on being replaced
                        raise

    def _current_run(self) -> _Run:
        options = self._options
        return _Run(options.recogniser, options.absence_s, options.fast, self.camera.name)

    def _recognise(self, source: Source, frames: Iterable[Frame], run: _Run, *, live: bool) -> None:
        if run.recogniser is None:
            return
        blanking = Blanking(lambda: self.camera.ignore)
        self._log.begin(source, run.absence_s, camera=run.name, announce=self._announce)
        try:
            with closing(run.recogniser.watch(blanking.blanked(frames), live=live, fast=run.fast)) as results:
                for result in map(blanking.outside, results):
                    self._log.add(result, source, ask_turn=self._options.ask_turn)
                    self.result = blanking.restored(result)
                    if on_result := self._options.on_result:
                        on_result(self, self.result)
        finally:
            self._log.end(source)  # before closing, which waits for a silent stream
