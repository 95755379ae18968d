"""From the addresses of receivers to their senders."""

import threading
from collections.abc import Callable

from headturn.outputs.sender import Sender
from headturn.outputs.sink import Sink
from headturn.pipeline.cameras.health import HealthEvent
from headturn.pipeline.cameras.saved import Receivers
from headturn.pipeline.visits.events import Event
lazy from headturn.outputs.mqtt import Mqtt, Watched
lazy from headturn.outputs.webhook import Webhook


def sender_to(kind: str, address: str, watch: Watched | None = None) -> Sender:
    """kind: a field of `Receivers`. This checks the address, and connects to nothing."""
    return Mqtt(address, watch) if kind == "mqtt" else Webhook(address)


class Senders(Sink):
    """A watch's senders, which may be changed while it runs. say: hears of their troubles."""

    def __init__(self, watch: Watched, say: Callable[[str], object]) -> None:
        self._watch, self._say = watch, say
        self._senders: dict[tuple[str, str], Sender] = {}  # by kind and address
        self._changing = threading.Lock()
        self._is_closed = False

    def use(self, receivers: Receivers) -> None:
        """Those that stay are undisturbed. It waits for the others to deliver what they hold."""
        with self._changing:
            wanted = [] if self._is_closed else [each for each in receivers._asdict().items() if each[1]]
            before = self._senders
            self._senders = {key: before.get(key) or sender_to(*key, self._watch) for key in wanted}
            for key in before.keys() - wanted:
                before[key].close()  # first, since it may say "offline" to the same broker
            for key in wanted - before.keys():
                self._senders[key].start(self._say)

    def announce(self, event: Event | HealthEvent) -> None:
        for sender in self._senders.values():
            sender.announce(event)

    def close(self) -> None:
        self._is_closed = True
        self.use(Receivers())
