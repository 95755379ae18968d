"""One photo in a folder's list."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from headturn.app.gui.state.thumbnails import close_up
from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.gallery.records import Change
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.enrolment.portraits import SeveralFaces
from headturn.pipeline.recogniser import Recogniser


class PhotoResult(NamedTuple):
    verdict: Literal["good", "doubtful", "bad"]
    text: str
    change: Change | None = None  # if it was enrolled


@dataclass(eq=False)
class Row:
    path: Path
    name: str
    is_included: bool = True
    result: PhotoResult | None = None

    @property
    def state(self) -> Literal["enrolled", "failed", "left out", "nameless", "waiting"]:
        if self.result:
            return "enrolled" if self.result.change else "failed"
        if not self.is_included:
            return "left out"
        return "waiting" if self.name else "nameless"


class Glimpse(NamedTuple):
    """The face that would be enrolled, or why there is none."""

    thumbnail: Image | None
    problem: PhotoResult | None = None


def glimpse(recogniser: Recogniser, path: Path) -> Glimpse:
    try:
        return Glimpse(close_up(recogniser.portrait(path).rgb))
    except HeadturnError as error:
        return Glimpse(None, result_of(path, error))


def result_of(path: Path, outcome: Enrolled | HeadturnError) -> PhotoResult:
    match outcome:
        case Enrolled():
            verdict: Literal["good", "doubtful"] = "doubtful" if outcome.warning else "good"
            return PhotoResult(verdict, outcome.warning or outcome.message, outcome.change)
        case SeveralFaces():
            return PhotoResult(
                "doubtful", f"It shows {len(outcome.faces)} faces; double-click to choose one."
            )
        case SomeoneElse():
            return PhotoResult("doubtful", f"{outcome.doubt}; change the name, or double-click to compare.")
        case _:
            return PhotoResult("bad", str(outcome).replace(str(path), "It"))
