"""Totals for one run through a source."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from headturn.pipeline.results import FrameResult
from headturn.sources.source import NOMINAL_FPS, Source

LONGEST_FRAME_S = 1.0  # after a longer gap, nobody is taken to have been there all along


@dataclass
class Summary:
    source: str
    frames: int = 0
    seconds: float = 0.0
    faces: int = 0
    skipped: int = 0
    dropped: int = 0
    named: Counter[str] = field(default_factory=Counter)  # faces, by name
    seconds_seen: dict[str | None, float] = field(default_factory=dict)  # by name; None is anyone unknown
    _last_s: float | None = None

    def add(self, result: FrameResult) -> None:
        time_s = result.frame.time_s
        frame_s = 1 / NOMINAL_FPS if self._last_s is None else min(time_s - self._last_s, LONGEST_FRAME_S)
        self._last_s = time_s
        for name in {face.name for face in result.faces}:
            self.seconds_seen[name] = self.seconds_seen.get(name, 0) + frame_s
        self.frames += 1
        self.faces += len(result.faces)
        self.named.update(face.name for face in result.faces if face.name is not None)

    def counting(self, results: Iterable[FrameResult], source: Source) -> Iterator[FrameResult]:
        """Pass the results on, timing them from the reading of the first frame to the last result."""
        started_s = time.perf_counter()
        try:
            for result in results:
                if source.live and not self.frames:
                    started_s = result.frame.arrived_s  # connecting is no part of a camera's frame rate
                self.add(result)
                self.seconds = time.perf_counter() - started_s
                self.skipped, self.dropped = source.skipped, source.dropped
                yield result
        finally:
            self.skipped = source.skipped

    @property
    def fps(self) -> float:
        return self.frames / self.seconds if self.seconds else 0.0

    @property
    def unknown(self) -> int:
        return self.faces - self.named.total()

    def as_json(self) -> dict[str, Any]:
        rates = {"seconds": round(self.seconds, 3), "fps": round(self.fps, 1), "unknown": self.unknown}
        counts = {
            key: getattr(self, key) for key in ("source", "frames", "faces", "skipped", "dropped", "named")
        }
        seen = {name: round(seconds, 2) for name, seconds in self.seconds_seen.items() if name}
        return {"summary": counts | rates | {"seconds_seen": seen}}
