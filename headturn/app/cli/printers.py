"""Sinks that write to the terminal."""

from headturn.app.cli.terminal import print_json, print_result
from headturn.outputs.sink import Sink
from headturn.pipeline.results import FrameResult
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
