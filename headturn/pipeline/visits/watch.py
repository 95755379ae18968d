"""Several sources followed at once, as one stream of arrivals and departures."""

import logging
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Stranger, Visit
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.visits.events import Event
from headturn.pipeline.visits.log import VisitLog
from headturn.pipeline.visits.naming import name_stranger
from headturn.plurals import count_of
from headturn.sources.opening import expand_source, open_source
from headturn.sources.source import Source, paced
lazy from headturn.pipeline.recogniser import Recogniser

logger = logging.getLogger(__name__)

TICK_S = 0.25

Wanted = str | int | Path | Source


class Watch:
    """Iterate over it once, for its events. They end when all sources have ended, or after `stop`.

    A camera is tried again for as long as it takes. Any other failure of a source is logged while the
    rest go on, and raised after the last event.

    absence_s: how long someone may be out of sight within one visit; by default 30 s at a camera and
    3 s in a recording. history: False keeps this run out of it. realtime, fast: as for `replay`.
    ask_turn: a visit starts only once its head has been seen to be solid.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        sources: Wanted | Iterable[Wanted],
        *,
        absence_s: float | None = None,
        history: bool = True,
        realtime: bool = False,
        fast: bool = False,
        ask_turn: bool = False,
    ) -> None:
        if absence_s is not None and not absence_s >= 0:
            raise HeadturnError("An absence is a number of seconds, from 0.")
        self._recogniser, self._absence_s, self._realtime, self._fast = recogniser, absence_s, realtime, fast
        self._ask_turn = ask_turn
        self._wanted = [
            each
            for source in ([sources] if isinstance(sources, Wanted) else sources)
            for each in ([source] if isinstance(source, Source) else expand_source(str(source)))
        ]
        self._events: SimpleQueue[Event | None] = SimpleQueue()
        self._log = VisitLog(recogniser.gallery, self._events.put, keep=history)
        self._opened: list[Source] = []
        self._failures: list[Exception] = []
        self._stopping = False
        self._last_warning = ""

    def __iter__(self) -> Generator[Event]:
        self._recogniser.warm_up()
        supervisor = threading.Thread(target=self._supervise, name="headturn-visits", daemon=True)
        supervisor.start()
        try:
            while True:
                with suppress(Empty):  # on Windows, a wait without a timeout is deaf to Ctrl-C
                    if (event := self._events.get(timeout=TICK_S)) is None:
                        break
                    yield event
        finally:
            self.stop()
            supervisor.join()
        self._raise_failures()

    @property
    def damaged_frames(self) -> int:
        """How many frames could not be read."""
        return sum(source.skipped for source in self._opened)

    def stop(self) -> None:
        """End the sources; open visits get their `left`. Any thread or signal handler may call it."""
        self._stopping = True

    def name(self, visit: Visit, name: str) -> Enrolled:
        """Enrol this visit's stranger from their best view. All their visits take the name."""
        if not isinstance(visit.visitor, Stranger):
            raise HeadturnError(f"That visit is {visit.name}'s; choose a stranger's.")
        return name_stranger(self._recogniser, self._log, visit.visitor, name)

    def _supervise(self) -> None:
        threads = [
            threading.Thread(target=self._follow, args=[wanted], name="headturn-watch", daemon=True)
            for wanted in self._wanted
        ]
        try:
            for thread in threads:
                thread.start()
            while running := [thread for thread in threads if thread.is_alive()]:
                for source in self._opened if self._stopping else ():
                    source.interrupt()
                self._saving(self._log.tick)
                running[0].join(TICK_S)
            self._saving(self._log.close)
        except Exception as error:
            self._failures.insert(0, error)
            for source in self._opened:
                source.interrupt()
        finally:
            self._events.put(None)

    def _saving(self, step: Callable[[], None]) -> None:
        """A full disk must not stop the watch, nor fill its log."""
        try:
            step()
        except HeadturnError as error:
            if str(error) != self._last_warning:
                self._last_warning = str(error)
                logger.warning("%s Visits are not being saved.", error)

    def _follow(self, wanted: str | Source) -> None:
        try:
            with wanted if isinstance(wanted, Source) else open_source(wanted, keep_trying=True) as source:
                self._opened.append(source)
                self._log.begin(source, self._recogniser.descriptor.name, self._absence_s)
                try:
                    self._recognise(source)
                finally:
                    self._log.end(source)  # before closing, which waits for a silent stream
        except Exception as error:
            self._failures.append(error)
            if not isinstance(error, HeadturnError):
                self.stop()  # a service had better end, and be started again, than go on half blind
            elif len(self._wanted) > 1:
                logger.warning("%s", error)

    def _recognise(self, source: Source) -> None:
        live = source.live or self._realtime
        with closing(source.frames()) as frames:
            played = paced(frames, source.closed) if live and not source.live else frames
            with closing(self._recogniser.watch(played, live=live, fast=self._fast)) as results:
                for result in results:
                    self._log.add(result, source, ask_turn=self._ask_turn)

    def _raise_failures(self) -> None:
        for failure in self._failures:
            if len(self._wanted) == 1 or not isinstance(failure, HeadturnError):
                raise failure
        if self._failures:
            failed = count_of(len(self._failures), "source")
            raise HeadturnError(f"{failed} of {len(self._wanted)} failed; the rest were watched.")
