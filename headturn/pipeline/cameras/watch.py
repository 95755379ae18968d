"""Several cameras and recordings followed at once, as one stream of events."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Visit
from headturn.pipeline.cameras.areas import Area, AreaLike
from headturn.pipeline.cameras.feed import Feed, Options, Recognises
from headturn.pipeline.cameras.health import HealthEvent
from headturn.pipeline.cameras.saved import Camera, Cameras, named
from headturn.pipeline.enrolment.best_view import CanEnrol
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.log import VisitLog
from headturn.plurals import count_of
from headturn.sources.opening import expand_source, is_live
from headturn.sources.source import Source

logger = logging.getLogger(__name__)

TICK_S = 0.25
RETRY_REFUSED_S = 600.0  # cameras lock an address out after a few bad logins in a row

Wanted = str | int | Path | Source
type _Key = int | str | Source  # a saved camera's id, an address, or a source that is open


class _Recogniser(Recognises, CanEnrol, Protocol):
    pass


class Watch:
    """Iterate over it once for arrivals and departures, or over `events()` for the cameras' health too.

    The events end when all sources have ended, or after `stop`. A camera is tried again for as long as
    it takes. Any other failure of a source is logged while the rest go on, and raised after the last event.

    sources: saved cameras' names, or anything that `replay` takes; by default every saved camera. Changes
    to saved cameras are followed. absence_s: how long someone may be out of sight within one visit; by
    default 30 s at a camera and 3 s in a recording. history: False keeps this run out of it. realtime,
    fast: as for `replay`. ask_turn: a visit starts only once its head has been seen to be solid. ignore:
    areas of every source, as (x, y, width, height) in fractions of the picture.

    log: for a program that has its own, and ticks it. Such a watch ends only with `stop`, and failures
    stay in their feeds.
    """

    def __init__(
        self,
        recogniser: _Recogniser,
        sources: Wanted | Iterable[Wanted] | None = None,
        *,
        absence_s: float | None = None,
        history: bool = True,
        realtime: bool = False,
        fast: bool = False,
        ask_turn: bool = False,
        ignore: Iterable[AreaLike] = (),
        log: VisitLog | None = None,
    ) -> None:
        if absence_s is not None and not absence_s >= 0:
            raise HeadturnError("An absence is a number of seconds, from 0.")
        self.gallery = log.gallery if log else recogniser.gallery
        self.options = Options(recogniser, absence_s, ask_turn, fast, realtime)
        self.saving_failures = 0  # how many times saving visits has stopped working
        self._recogniser, self._ignore = recogniser, tuple(map(Area.of, ignore))
        self._cameras = Cameras(self.gallery.folder)
        self._log, self._is_hosted = log or VisitLog(self.gallery, keep=history), log is not None
        self._events: SimpleQueue[Event | HealthEvent | None] = SimpleQueue()
        self._feeds: dict[_Key, Feed] = {}
        self._leaving: list[Feed] = []
        self._to_retry: set[Feed] = set()
        self._reported: set[Feed] = set()
        self._troubles: dict[str, str] = {}
        self._crash: Exception | None = None
        self._is_stopping = False
        self._saved: dict[_Key, Camera] = {}
        self._read_saved() if sources is None else self._follow_saved()
        self.follow([] if sources is None else sources, all_saved=sources is None)
        if sources is None and not self._saved:
            raise HeadturnError("No camera is saved; name a source, or see `headturn cameras add --help`.")

    def __iter__(self) -> Generator[Event]:
        with closing(self.events()) as events:
            yield from (event for event in events if isinstance(event, Event))

    def events(self) -> Generator[Event | HealthEvent]:
        """Arrivals and departures, and cameras going offline and coming back."""
        if not self._is_hosted:
            self._recogniser.warm_up()
        supervisor = threading.Thread(target=self._supervise, name="headturn-watch", daemon=True)
        supervisor.start()
        try:
            while True:
                with suppress(Empty):  # a signal that reaches another thread does not end this one's wait
                    if (event := self._events.get(timeout=TICK_S)) is None:
                        break
                    yield event
        finally:
            self.stop()
            supervisor.join()
        self._raise_failures()

    @property
    def feeds(self) -> list[Feed]:
        """What is being followed, with each one's state and newest result."""
        return list(self._feeds.values())

    @property
    def has_cameras(self) -> bool:
        """Whether any source is live, so that its visits go into the history."""
        return any(is_live(camera.address) for camera in self._wanted_cameras().values())

    @property
    def damaged_frames(self) -> int:
        """How many frames could not be read."""
        return sum(feed.source.skipped for feed in self.feeds if feed.source)

    def follow(self, sources: Wanted | Iterable[Wanted], *, all_saved: bool = False) -> None:
        """Watch these from now on, and no others. Feeds that are still wanted go on undisturbed."""
        given = [sources] if isinstance(sources, Wanted) else sources
        self._wanted = [key for source in given for key in self._keys_of(source)], all_saved

    def retry(self, feed: Feed) -> None:
        """Open a feed that has failed again."""
        self._to_retry.add(feed)

    def stop(self) -> None:
        """End the sources; open visits get their `left`. Any thread or signal handler may call it."""
        self._is_stopping = True

    def present(self) -> list[Visit]:
        """Copies of the visits that go on at its feeds."""
        labels = {feed.source.label for feed in self.feeds if feed.source}
        return [visit for visit in self._log.present() if visit.source in labels]

    def connectivity(self) -> dict[Camera, bool | None]:
        """Whether each saved or wanted camera is online; None if that is not known, or it is not watched."""
        feeds, cameras = self._feeds, self._wanted_cameras() | self._saved
        return {
            camera: feeds[key].is_online if key in feeds else None
            for key, camera in cameras.items()
            if is_live(camera.address)
        }

    def name(self, visit: Visit, name: str, *, force: bool = False) -> Enrolled:
        """Enrol this visit's stranger, whose visits take the name. `force` insists on an unlike person."""
        return self._log.name_stranger(self._recogniser, visit, name, force=force)

    def _keys_of(self, source: Wanted) -> Iterable[_Key]:
        if isinstance(source, Source):
            return [source]
        if isinstance(source, str) and not is_live(source):
            self._follow_saved()
            if (camera := named(self._saved.values(), source)) and camera.id:
                return [camera.id]
        return expand_source(str(source))

    def _follow_saved(self) -> None:
        self._enduring(self._read_saved, "Changes to saved cameras are not followed.")

    def _read_saved(self) -> None:
        self._saved = {camera.id: camera for camera in self._cameras.all() if camera.id}

    def _supervise(self) -> None:
        try:
            while not self._is_stopping:
                self._follow_saved()
                self._follow_wanted()
                running = [feed for feed in self.feeds if feed.ended_s is None]
                for feed in self.feeds:
                    feed.check_health()
                    self._report_failure(feed)
                self._save(self._log.tick)
                awaits_cameras = self._wanted[1] and not self._feeds
                if not (running or awaits_cameras or self._is_hosted):
                    break
                running[0].thread.join(TICK_S) if running else time.sleep(TICK_S)
        except Exception as error:
            self._crash = error
        try:
            for feed in self.feeds:
                feed.stop()
            for feed in self.feeds + self._leaving:
                feed.thread.join()
            self._save(self._log.close)
        except Exception as error:
            self._crash = self._crash or error
        finally:
            self._events.put(None)

    def _wanted_cameras(self) -> dict[_Key, Camera]:
        keys, all_saved = self._wanted
        wanted = {key: camera for key, camera in self._saved.items() if all_saved or key in keys}
        taken = {camera.address for camera in wanted.values()}  # a webcam cannot be opened twice
        for key in keys:
            if not isinstance(key, int) and key not in taken:
                wanted[key] = Camera(key if isinstance(key, str) else key.label)
        return {key: replace(camera, ignore=camera.ignore + self._ignore) for key, camera in wanted.items()}

    def _follow_wanted(self) -> None:
        wanted, before = self._wanted_cameras(), self._feeds
        kept = {
            key: feed for key, feed in before.items() if key in wanted and self._serves(feed, wanted[key])
        }
        for key in before.keys() - kept.keys():
            before[key].stop()
            self._leaving.append(before[key])
            if isinstance(key, int) and key not in self._saved and not self._is_hosted:
                logger.warning("%s is no longer saved, so it is not watched.", before[key].camera.name)
        self._leaving = [feed for feed in self._leaving if feed.thread.is_alive()]
        feeds = {}
        for key, camera in wanted.items():
            feeds[key] = kept.get(key) or self._start(key, camera, after=before.get(key))
            feeds[key].camera = camera
        self._feeds = feeds
        self._to_retry.intersection_update(feeds.values())
        self._reported.intersection_update(feeds.values())

    def _serves(self, feed: Feed, camera: Camera) -> bool:
        """Whether it can go on, or else has to be opened anew."""
        is_resized = (
            feed.source and feed.source.is_webcam and feed.resolution_wh != self.options.resolution_wh
        )
        has_rested = feed.ended_s is not None and time.monotonic() - feed.ended_s > RETRY_REFUSED_S
        is_due = feed in self._to_retry or (feed.failure and is_live(camera.address) and has_rested)
        return feed.camera.address == camera.address and not (is_resized or (is_due and not feed.is_given))

    def _start(self, key: _Key, camera: Camera, after: Feed | None) -> Feed:
        source = key if isinstance(key, Source) else None
        feed = Feed(camera, source, self.options, self._log, self._events.put, after)
        feed.thread.start()
        return feed

    def _report_failure(self, feed: Feed) -> None:
        if feed.failure is None or feed in self._reported or self._is_hosted:
            return
        self._reported.add(feed)
        if not isinstance(feed.failure, HeadturnError):
            self.stop()  # a service had better end, and be started again, than go on half blind
        elif len(self._feeds) > 1:
            logger.warning("%s", feed.failure)

    def _save(self, step: Callable[[], None]) -> None:
        if not self._is_hosted:
            self.saving_failures += self._enduring(step, "Visits are not being saved.")

    def _enduring(self, step: Callable[[], None], outcome: str) -> bool:
        """A full disk must not stop the watch, nor fill its log. Says whether a trouble has just begun."""
        try:
            step()
        except HeadturnError as error:
            if is_new := self._troubles.get(outcome) != str(error):
                self._troubles[outcome] = str(error)
                logger.warning("%s %s", error, outcome)
            return is_new
        self._troubles.pop(outcome, None)
        return False

    def _raise_failures(self) -> None:
        if self._crash:
            raise self._crash
        failures = [] if self._is_hosted else [feed.failure for feed in self.feeds if feed.failure]
        for failure in failures:
            if len(self._feeds) == 1 or not isinstance(failure, HeadturnError):
                raise failure
        if failures:
            failed = count_of(len(failures), "source")
            raise HeadturnError(f"{failed} of {len(self._feeds)} failed; the rest were watched.")
