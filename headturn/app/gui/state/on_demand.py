"""Things that are made only when they are on screen."""

from collections import OrderedDict, deque
from collections.abc import Callable, Hashable

from psygnal import Signal

from headturn.app.gui.state.background import Latest, Worker

MOST_KEPT = 400
MOST_WANTED = 200  # a few screens: what has been scrolled past need not be made


class OnDemand[Key: Hashable, Value]:
    """make: runs on the worker, for `at_once` keys at a time, the most recently wanted first."""

    changed = Signal()

    def __init__(self, make: Callable[[Key], Value], worker: Worker, at_once: int) -> None:
        self._make, self._work, self._at_once = make, Latest(worker), at_once
        self._kept: OrderedDict[Key, Value] = OrderedDict()
        self._wanted: deque[Key] = deque(maxlen=MOST_WANTED)

    def __len__(self) -> int:
        return len(self._kept)

    def of(self, key: Key) -> Value | None:
        """None until it has been made; then `changed` follows."""
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        if key not in self._wanted:
            self._wanted.append(key)
            if len(self._wanted) == 1:
                self._make_newest()
        return None

    def keep_only(self, is_current: Callable[[Key], bool]) -> None:
        self._work.discard()
        self._wanted.clear()
        self._kept = OrderedDict((key, value) for key, value in self._kept.items() if is_current(key))

    def _make_newest(self) -> None:
        keys = list(self._wanted)[-self._at_once :]
        self._work.submit(lambda: {key: self._make(key) for key in keys}, self._keep)

    def _keep(self, made: dict[Key, Value]) -> None:
        self._kept |= made
        while len(self._kept) > MOST_KEPT:
            self._kept.popitem(last=False)
        self._wanted = deque((key for key in self._wanted if key not in made), MOST_WANTED)
        if self._wanted:
            self._make_newest()
        self.changed.emit()
