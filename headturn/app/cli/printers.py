"""Sinks that write to the terminal."""

from headturn.app.cli.terminal import print_json, print_result
from headturn.outputs.sink import Sink
from headturn.outputs.visit_tables import duration_text, moment_text
from headturn.pipeline.cameras.health import HealthEvent
from headturn.pipeline.results import FrameResult
from headturn.pipeline.visits.events import Event
from headturn.sources.source import Source


class JsonPrinter(Sink):
    def write(self, result: FrameResult, source: Source) -> None:
        print_json(result.as_json())


class InViewPrinter(Sink):
    """Says who is in view whenever that changes."""

    def __init__(self) -> None:
        self._last = ("", "")

    def write(self, result: FrameResult, source: Source) -> None:
        names = ", ".join(face.name or "unknown" for face in result.faces) or "nobody"
        if (source.label, names) != self._last:
            self._last = source.label, names
            print_result(f"{result.frame.time_s:8.2f} s  frame {result.frame.number:<6} {names}")


class EventPrinter(Sink):
    def __init__(self, *, json: bool) -> None:
        self._json = json

    def announce(self, event: Event | HealthEvent) -> None:
        if self._json:
            print_json(event.as_json())
            return
        if isinstance(event, HealthEvent):
            print_result(
                f"{moment_text(event.at, live=True)}  {event.camera or event.source} is {event.kind}"
            )
            return
        visit = event.visit
        if event.kind == "arrived":
            at, news = visit.start, "arrived"
        elif event.flat:
            at, news = visit.end, "was a flat picture; the visit is taken back"
        else:
            at = visit.end
            news = f"is {event.became}" if event.became else f"left after {duration_text(visit.seconds)}"
        print_result(f"{moment_text(at, live=visit.live)}  {visit.who} {news}  ({visit.where})")
