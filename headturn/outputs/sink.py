"""What every output has in common, whether the window or a command feeds it."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Self

from headturn.errors import HeadturnError
from headturn.pipeline.cameras.health import HealthEvent
from headturn.pipeline.results import FrameResult
from headturn.pipeline.visits.events import Event
from headturn.sources.source import Source


class Sink:
    """An output overrides what it needs. It is called on one thread at a time, and must not keep it long."""

    def write(self, result: FrameResult, source: Source) -> None:
        """Take a recognised frame."""

    def announce(self, event: Event | HealthEvent) -> None:
        """Take an arrival, a departure, or news of a camera."""

    def close(self) -> None:
        """Finish what has been taken."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Sinks(Sink):
    """Several as one. With `failed`, a sink that fails is reported there and the others go on."""

    def __init__(
        self, sinks: Iterable[Sink] = (), failed: Callable[[HeadturnError], object] | None = None
    ) -> None:
        self._failed = failed
        with ExitStack() as opened:
            self._working = [opened.enter_context(sink) for sink in sinks]
            self._opened = opened.pop_all()

    def write(self, result: FrameResult, source: Source) -> None:
        self._tell(lambda sink: sink.write(result, source))

    def announce(self, event: Event | HealthEvent) -> None:
        self._tell(lambda sink: sink.announce(event))

    def close(self) -> None:
        self._opened.close()

    def _tell(self, news: Callable[[Sink], None]) -> None:
        for sink in self._working:
            try:
                news(sink)
            except HeadturnError as error:
                if self._failed is None:
                    raise
                self._working = [other for other in self._working if other is not sink]
                self._failed(error)
