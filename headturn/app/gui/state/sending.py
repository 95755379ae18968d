"""Where the window sends its cameras' events."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.notices import Notice, Notices
from headturn.app.gui.state.work import Background, Worker
from headturn.errors import HeadturnError
from headturn.outputs.sending import Senders, sender_to
from headturn.outputs.sink import Sink
from headturn.pipeline.cameras.saved import Cameras, Receivers
from headturn.pipeline.cameras.watch import Watch


class Sending:
    """The addresses are saved with the gallery's cameras. A kind is a field of `Receivers`."""

    changed = Signal()

    def __init__(self, background: Background, notices: Notices) -> None:
        self.receivers = Receivers()
        self.background, self._notices = background, notices
        self._worker = Worker(background, "sending")  # a silent receiver keeps it for seconds
        self._store = Cameras()
        self._running: dict[Senders, Cameras] = {}

    def open(self, folder: Path) -> None:
        self._store = Cameras(folder)
        self._adopt(Receivers())
        self._worker.submit(self._store.receivers, self._adopt)

    @contextmanager
    def of(self, watch: Watch) -> Iterator[Sink]:
        """For the thread that takes this watch's events."""
        with Senders(watch, self._say) as senders:
            self._running[senders] = Cameras(watch.gallery.folder)
            try:
                self._apply(senders, self._running[senders])
                yield senders
            finally:
                del self._running[senders]

    def save(self, kind: str, address: str) -> None:
        """For any thread but the GUI's. An empty address turns it off."""
        if address:
            sender_to(kind, address)
        store = self._store
        store.set_receivers(store.receivers()._replace(**{kind: address}))
        self._worker.submit(store.receivers, self._adopt)
        for running in self._running.copy().items():
            self._worker.submit(partial(self._apply, *running))

    def turn_off(self, kind: str) -> None:
        self._worker.submit(partial(self.save, kind, ""))

    def test(self, kind: str) -> None:
        address = getattr(self.receivers, kind)
        self._worker.submit(partial(try_receiver, kind, address), self._notices.confirm)

    def close(self) -> None:
        self._worker.close()

    def _apply(self, senders: Senders, store: Cameras) -> None:
        try:
            senders.use(store.receivers())
        except HeadturnError as error:  # the cameras are still watched
            self.background.post(partial(self._notices.report, error))

    def _adopt(self, receivers: Receivers) -> None:
        self.receivers = receivers
        self.changed.emit()

    def _say(self, text: str) -> None:
        self.background.post(partial(self._notices.show, "warning", Notice(text, "warning")))


def try_receiver(kind: str, address: str) -> str:
    """Send it a test event, and say that it arrived."""
    sender = sender_to(kind, address)
    sender.test()
    return f"{sender.label} took a test event."
