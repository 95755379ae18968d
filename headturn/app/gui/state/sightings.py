"""Who was seen, and when. Kept in memory only."""

from collections import deque
from dataclasses import dataclass
from datetime import datetime, timedelta

from headturn.app.gui.state.directory import Directory
from headturn.outputs.csv_files import Row
from headturn.pipeline.results import FrameResult
from headturn.sources.source import Source

SIGHTING_COLUMNS = ("name", "from", "to", "seconds", "source")
LONGEST_ABSENCE_S = 3.0  # looking away for a moment does not end a sighting
MOST_KEPT = 20_000


@dataclass(eq=False)
class Sighting:
    person_id: int
    name: str
    source: str  # its label; the source itself may hold frames
    kind: type[Source]
    first_s: float  # in the source's own time
    last_s: float
    began: datetime

    def row(self) -> tuple[str, str, str, float, str]:
        """Times are the clock's for a camera, and positions for a recording."""
        seconds = self.last_s - self.first_s
        if self.kind.live:
            first, last = (f"{self.began + timedelta(seconds=s):%Y-%m-%d %H:%M:%S}" for s in (0, seconds))
        else:
            first, last = position_text(self.first_s), position_text(self.last_s)
        return self.name, first, last, round(seconds, 1), self.source


class Sightings:
    def __init__(self) -> None:
        self.newest_first: deque[Sighting] = deque(maxlen=MOST_KEPT)
        self._latest: dict[int, Sighting] = {}

    def add(self, source: Source, result: FrameResult) -> None:
        time_s = result.frame.time_s
        for person_id, name, *_ in filter(None, (face.decision.named for face in result.faces)):
            last = self._latest.get(person_id)
            if last and last.first_s <= time_s <= last.last_s + LONGEST_ABSENCE_S:
                last.last_s = max(last.last_s, time_s)
            else:
                self._latest[person_id] = Sighting(
                    person_id, name, source.label, type(source), time_s, time_s, datetime.now()
                )
                self.newest_first.appendleft(self._latest[person_id])

    def break_off(self) -> None:
        """Another source has begun, so no sighting goes on."""
        self._latest = {}

    def rows(self) -> list[Row]:
        return [sighting.row() for sighting in reversed(self.newest_first)]

    def follow(self, directory: Directory) -> None:
        kept = []
        for sighting in self.newest_first:
            if person := directory.by_id(sighting.person_id):
                sighting.name = person.name
                kept.append(sighting)
        self.keep(kept)

    def keep(self, newest_first: list[Sighting]) -> None:
        self.newest_first = deque(newest_first, MOST_KEPT)
        kept = set(newest_first)
        self._latest = {
            sighting.person_id: sighting for sighting in self._latest.values() if sighting in kept
        }


def position_text(time_s: float) -> str:
    """Hours, minutes and seconds, which a spreadsheet reads as a time."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"
