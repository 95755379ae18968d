"""A recording's visits, however it was played: in pieces, out of order, or more than once."""

from collections.abc import Iterable
from dataclasses import replace

from headturn.gallery.history.records import Stranger, Visit
from headturn.pipeline.results import FrameResult
from headturn.pipeline.visits.log import VisitLog
from headturn.pipeline.visits.source_visits import RECORDED_ABSENCE_S
from headturn.sources.source import Source


class Timeline:
    """Gives the log each frame once. One thread plays it, and any may read it."""

    def __init__(self, log: VisitLog, source: Source, descriptor: str, absence_s: float | None) -> None:
        self.positions: dict[float, int] = {}  # of the frames played, by their times
        self._log, self._source, self._descriptor = log, source, descriptor
        self._absence_s = RECORDED_ABSENCE_S if absence_s is None else absence_s
        self._done: set[float] = set()
        self._this_run: list[float] = []
        log.forget(live=False)

    def add(self, result: FrameResult, position: int) -> None:
        """Take the next frame of a run."""
        time_s = result.frame.time_s
        self.positions[time_s] = position
        if time_s in self._done:
            self._log.review(result)
            return
        if not self._this_run:
            self._log.begin(self._source, self._descriptor, self._absence_s)
        self._this_run.append(time_s)
        self._log.add(result, self._source)

    def break_off(self, *, at_end: bool) -> None:
        """End a run. A face that a seek cut short is judged when its frames are played again."""
        undecided_since = self._log.end(self._source, decide=at_end)
        self._done.update(t for t in self._this_run if undecided_since is None or t < undecided_since)
        self._this_run = []

    def visits(self) -> list[Visit]:
        """Everyone's, in order of start."""
        return sorted((visit for lane in self.lanes() for visit in lane), key=lambda visit: visit.start)

    def lanes(self) -> list[list[Visit]]:
        """Each person's visits, in order of first sight."""
        visits = (visit for visit in self._log.unsaved(live=False) if visit.source == self._source.label)
        return _joined(visits, self._absence_s)


def _joined(visits: Iterable[Visit], absence_s: float) -> list[list[Visit]]:
    lanes: dict[int | Stranger, list[Visit]] = {}
    for visit in sorted(visits, key=lambda visit: visit.start):
        lane = lanes.setdefault(visit.visitor, [])
        if lane and visit.start - lane[-1].end <= absence_s:
            lane[-1] = replace(
                lane[-1], end=max(lane[-1].end, visit.end), solid=lane[-1].solid or visit.solid
            )
        else:
            lane.append(visit)
    return list(lanes.values())
