"""Sending events over a network without ever holding up recognition."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any, Self

from headturn.errors import HeadturnError
from headturn.outputs.sink import Sink
from headturn.pipeline.cameras.health import HealthEvent
from headturn.pipeline.visits.events import Event
from headturn.plurals import count_of

logger = logging.getLogger(__name__)

MOST_QUEUED = 1000
FIRST_RETRY_S, LONGEST_RETRY_S = 0.25, 8.0
TIMEOUT_S = 5.0
IDLE_S = 1.0
# At the end, a receiver gets so long for each event, and for them all: Docker kills after 10 s.
PARTING_WAIT_S, LONGEST_PARTING_S = 3.0, 6.0
FAREWELL_S = 1.0
ABSENT, UNTRUSTED = "does not answer", "has a certificate that is not trusted (SSL_CERT_FILE can name one)"

type Fields = dict[str, Any]  # an event, as JSON


class Undelivered(Exception):
    """Its text completes "The receiver ...", and holds no address."""


class Rejected(Undelivered):
    """Sending it again would not help."""


class Sender(Sink, ABC):
    """Events go in order, on a thread of its own. When too many wait, the oldest is dropped and counted."""

    def __init__(self, label: str) -> None:
        self.dropped = 0
        self.label = label  # holds no password
        self._say: Callable[[str], object] = logger.warning
        self._queue: deque[Fields] = deque()
        self._sending: Fields | None = None
        self._changed = threading.Condition()
        self._is_closing = self._is_closed = self._try_now = False
        self._trouble = ""
        self._thread = threading.Thread(target=self._run, name="headturn-sender", daemon=True)

    @abstractmethod
    def _deliver(self, fields: Fields) -> None:
        """Return once the receiver has it, or raise Undelivered."""

    def _keep_up(self) -> None:
        """Called about once a second while there is nothing to send."""

    def _part(self) -> None:
        """Called last, on the thread that delivered."""

    def test(self) -> None:
        """Send `{"event": "test"}` and wait for the answer, in place of entering it."""
        try:
            self._deliver({"event": "test"})
        except Undelivered as error:
            raise HeadturnError(f"{self.label} {error}.") from None
        finally:
            self._part()

    def start(self, say: Callable[[str], object] = logger.warning) -> None:
        """say: hears of troubles, and of their ends."""
        self._say = say
        self._thread.start()

    def __enter__(self) -> Self:
        self.start()
        return self

    def announce(self, event: Event | HealthEvent) -> None:
        with self._changed:
            self._queue.append(event.as_json())
            if len(self._queue) > MOST_QUEUED:
                self._queue.popleft()
                self.dropped += 1
            self._changed.notify_all()

    def close(self) -> None:
        deadline_s = time.monotonic() + LONGEST_PARTING_S
        with self._changed:
            self._is_closing = self._try_now = True
            self._changed.notify_all()
            while self._unsent:
                wait_s, unsent = min(PARTING_WAIT_S, deadline_s - time.monotonic()), self._unsent
                if not self._changed.wait_for(lambda: self._unsent < unsent, wait_s):  # noqa: B023
                    break
            self._is_closed = True
            self.dropped += self._unsent
            self._changed.notify_all()
        self._thread.join(FAREWELL_S)
        if self.dropped:
            self._say(f"{self.label} never got {count_of(self.dropped, 'event')}.")

    @property
    def _unsent(self) -> int:
        return len(self._queue) + (self._sending is not None)

    def _run(self) -> None:
        retry_s, idle_s, is_absent = FIRST_RETRY_S, 0.0, False
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._unsent or self._is_closed, idle_s)
                if self._is_closed:
                    break
                self._sending = self._sending or (self._queue.popleft() if self._queue else None)
            was_absent, is_absent, idle_s = is_absent, False, IDLE_S
            try:
                if self._sending:
                    self._deliver(self._sending)
                    self._report("")
                    self._finish_one(dropped=False)
                else:
                    self._keep_up()
                    if was_absent:
                        self._report("")
                retry_s = FIRST_RETRY_S
            except Rejected as error:
                self._report(f"{error}; such events are dropped.")
                self._finish_one(dropped=True)
            except Undelivered as error:
                self._report(f"{error}; still trying.")
                is_absent, idle_s = True, 0.0
                with self._changed:
                    self._changed.wait_for(lambda: self._try_now or self._is_closed, retry_s)
                    self._try_now = False
                retry_s = FIRST_RETRY_S if self._is_closing else min(2 * retry_s, LONGEST_RETRY_S)
        self._part()

    def _finish_one(self, *, dropped: bool) -> None:
        with self._changed:
            self._sending = None
            self.dropped += dropped and not self._is_closed  # or `close` has counted it
            self._changed.notify_all()

    def _report(self, trouble: str) -> None:
        """Each trouble is told once, and so is its end."""
        if trouble != self._trouble and not self._is_closed:
            self._trouble = trouble
            ended = f"works again; {count_of(self.dropped, 'event')} dropped so far."
            self._say(f"{self.label} {trouble or ended}")
