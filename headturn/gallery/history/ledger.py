"""A run's visits at cameras on their way into the history, and those that stay in memory instead."""

import logging
import math
import threading
import time
from collections import deque
from dataclasses import replace

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Span, Stranger, Visit
from headturn.gallery.history.store import History
from headturn.plurals import count_of

logger = logging.getLogger(__name__)

MOST_REMEMBERED, MOST_PICTURES = 20_000, 1000  # about 15 MB and 25 MB
# What a kill can lose of a visit, and of the time watched. A shorter outage counts as watched too.
VISIT_PERIOD_S, WATCHED_PERIOD_S = 3.0, 60.0
EXPIRY_PERIOD_S = 3600.0


class Ledger:
    """Any thread may call it, and only `save` waits for the disk. keep: whether to store anything."""

    def __init__(self, history: History, *, keep: bool) -> None:
        self._history, self._keep = history, keep
        self._unsaved: dict[int, Visit] = {}  # by serial, as are the next three
        self._pending: dict[int, Visit] = {}  # going on, or over and not yet offered
        self._stored: dict[int, Visit] = {}  # those pending, as the history last took them
        self._going_on: set[int] = set()
        self._withdrawn: list[Visit] = []
        self._watched: list[Span] = []
        self._pictured: deque[Visit] = deque()
        self._lost = 0
        self._visits_due_s = self._watched_due_s = self._expiry_due_s = -math.inf
        self._lock, self._saving = threading.Lock(), threading.Lock()

    def unsaved(self) -> list[Visit]:
        """The visits themselves, which the history does not show."""
        with self._lock:
            return list(self._unsaved.values())

    def enter(self, visit: Visit, *, is_over: bool) -> None:
        """Take a visit as it starts, and again as it ends. It may go on changing in between."""
        if not visit.live:
            return
        with self._lock:
            if visit.serial not in self._stored:
                self._unsaved[visit.serial] = visit
            if self._keep:
                self._pending[visit.serial], self._visits_due_s = visit, -math.inf
            if is_over:
                self._going_on.discard(visit.serial)
                self._make_room_for(visit)
            else:
                self._going_on.add(visit.serial)

    def withdraw(self, visit: Visit) -> None:
        """As if it had never been."""
        with self._lock:
            for held in (self._unsaved, self._pending, self._stored):
                held.pop(visit.serial, None)
            self._going_on.discard(visit.serial)
            if visit.live and self._keep:
                self._withdrawn.append(replace(visit, best=None))
                self._visits_due_s = -math.inf

    def forget_the_past(self) -> None:
        """Drop every visit that is over."""
        with self._lock:
            for held in (self._unsaved, self._pending, self._stored):
                for serial in held.keys() - self._going_on:
                    del held[serial]
            self._pictured.clear()

    def note_watching(self, at: float) -> None:
        """A camera gave a frame at this Unix time."""
        with self._lock:
            if self._watched and abs(at - self._watched[-1].end) < WATCHED_PERIOD_S:
                self._watched[-1] = Span(self._watched[-1].start, max(at, self._watched[-1].end))
            elif self._keep:
                self._watched.append(Span(at, at))

    def save(self, *, at_once: bool = False) -> None:
        """Store what is due, and now and then erase what has expired. What fails is due again at once."""
        with self._saving:
            now_s = time.monotonic()
            if now_s >= self._expiry_due_s:
                self._expiry_due_s = now_s + EXPIRY_PERIOD_S
                try:
                    self._history.expire()
                except HeadturnError as error:
                    logger.warning("Old visits could not be erased. %s", error)
            if at_once or now_s >= self._visits_due_s:
                self._visits_due_s = now_s + VISIT_PERIOD_S
                try:
                    self._offer(now_s, is_watched_due=at_once or now_s >= self._watched_due_s)
                except HeadturnError:
                    self._visits_due_s = self._watched_due_s = -math.inf
                    raise

    def close(self) -> None:
        """Save. It is an error if any visit of this run is lost."""
        self.save(at_once=True)
        if self._lost:
            raise HeadturnError(
                f"{count_of(self._lost, 'visit')} could not be saved in {self._history.path}."
            )

    def _offer(self, now_s: float, *, is_watched_due: bool) -> None:
        with self._lock:
            offered = [replace(visit) for visit in self._pending.values()]
            pieces = list(filter(None, map(self._new_piece_of, offered)))
            over = self._pending.keys() - self._going_on
            withdrawn, spans = list(self._withdrawn), list(self._watched)
        watched = [span for span in spans if span.end > span.start and (pieces or is_watched_due)]
        kept = self._history.save(pieces, withdrawn, watched) if pieces or withdrawn or watched else set()
        with self._lock:
            del self._withdrawn[: len(withdrawn)]
            if watched:
                # Only what is new is offered again: the history may have been off, or cleared since.
                self._watched[: len(spans)] = [Span(spans[-1].end, self._watched[len(spans) - 1].end)]
                self._watched_due_s = now_s + WATCHED_PERIOD_S
            for visit in offered:
                if visit.serial in kept and visit.serial in self._pending:
                    self._stored[visit.serial] = visit
                    if not (visit.stranger and visit.either):  # which the history hides until a merge
                        self._unsaved.pop(visit.serial, None)
            for serial in over:
                self._pending.pop(serial, None)
                self._stored.pop(serial, None)

    def _new_piece_of(self, visit: Visit) -> Visit | None:
        """So that what the user has deleted or reassigned meanwhile does not come back."""
        was = self._stored.get(visit.serial)
        if was is None or (was.start, was.either) != (visit.start, visit.either):
            return visit
        return replace(visit, start=was.end) if visit.end > was.end else None

    def _make_room_for(self, visit: Visit) -> None:
        if isinstance(visit.visitor, Stranger):
            self._pictured.append(visit)
        else:
            visit.best = None
        if len(self._pictured) > MOST_PICTURES:
            self._pictured.popleft().best = None
        if len(self._unsaved) > MOST_REMEMBERED:
            oldest = self._unsaved.pop(next(each for each in self._unsaved if each not in self._going_on))
            self._lost += bool(self._pending.pop(oldest.serial, None)) and not oldest.stranger
