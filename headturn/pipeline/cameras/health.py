"""Telling a camera that has stopped from a room that is empty."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from headturn.gallery.history.records import iso_time
from headturn.sources.source import State, Status

# A source takes up to 10 s to notice a fault. These keep the news within 15 s, and a reconnection out of it.
GRACE_S, FIRST_CONNECTION_S = 3.0, 12.0


@dataclass(frozen=True)
class HealthEvent:
    """A camera has stopped giving pictures, or gives them again."""

    kind: Literal["offline", "online"]
    camera: str | None  # the saved name
    source: str
    reason: str = ""  # why it is offline
    at: float = field(default_factory=time.time)

    def as_json(self) -> dict[str, Any]:
        """What `watch --json` prints, and what is sent to a webhook or a broker."""
        fields = {"event": self.kind, "camera": self.camera, "source": self.source, "time": iso_time(self.at)}
        return fields | ({"reason": self.reason} if self.reason else {})


class Health:
    """Whether one camera works. That it does so from the start is no news."""

    def __init__(self) -> None:
        self.is_online: bool | None = None  # None until that is known
        self._down_since_s: float | None = None

    def observe(self, status: Status, now_s: float, *, has_failed: bool = False) -> bool:
        """Whether there is news. now_s: by a monotonic clock. has_failed: it is not being tried again."""
        was_online = self.is_online
        if status.state == State.RUNNING:
            self.is_online, self._down_since_s = True, None
            return was_online is False
        if self._down_since_s is None:
            self._down_since_s = now_s
        patience_s = FIRST_CONNECTION_S if status.state == State.CONNECTING else GRACE_S
        if has_failed or now_s - self._down_since_s >= patience_s:
            self.is_online = False
        return self.is_online is False and was_online is not False
