"""A visit, how to ask for some, and how long they are kept."""

import math
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import count
from typing import Any, NamedTuple

from headturn.errors import HeadturnError
from headturn.gallery.names import name_key
from headturn.gallery.records import Person, Roster
from headturn.plurals import count_of

DAY_S = 24 * 3600
MOST_DAYS = 36_500
MOST_STRANGER_DAYS = 7

_serials = count(1)


class View(NamedTuple):
    """A face as one frame showed it."""

    frame: int
    box: tuple[float, float, float, float]
    size_px: float
    merit: float  # only for choosing between views
    crop: bytes  # a JPEG, as the gallery would keep it


class Span(NamedTuple):
    start: float
    end: float


class Stranger(NamedTuple):
    run: str  # numbers start again with each run
    number: int

    def __str__(self) -> str:
        return f"Stranger {self.number}"


class AboutSomeone:
    """A record of an enrolled person, who is an id and a name, or of a stranger."""

    visitor: int | Stranger
    name: str | None

    @property
    def stranger(self) -> int | None:
        """The same number for one unknown person throughout a run."""
        return self.visitor.number if isinstance(self.visitor, Stranger) else None

    @property
    def who(self) -> str:
        """The name, or else such as "Stranger 2"."""
        return self.name or str(self.visitor)


@dataclass(eq=False)
class Visit(AboutSomeone):
    """One person at one source. Times are Unix times at a live source, and else seconds from its start."""

    source: str
    live: bool
    start: float
    end: float
    visitor: int | Stranger
    name: str | None = None
    best: View | None = field(default=None, repr=False)  # not in a visit that comes from the history
    serial: int = field(default_factory=lambda: next(_serials))  # tells this process's visits apart
    solid: bool = False  # whether a turn or depth has shown a head; if not, it may well be one still
    camera: str | None = None  # the source's name, if it is a saved camera
    by_hand: bool = False  # the user entered it, or said whose it is
    id: int | None = None  # in the history, if it comes from there
    either: tuple[int, int] | None = None  # a face with no name because it matches both of these people

    @property
    def where(self) -> str:
        """The camera's name, or else the source. A visit that was entered by hand has neither."""
        return self.camera or self.source

    @property
    def seconds(self) -> float:
        """From first sight to last."""
        return self.end - self.start

    def named_by(self, roster: Roster) -> Visit | None:
        """A copy under the name that its person has now; None if they are not enrolled."""
        ids = [self.visitor] if isinstance(self.visitor, int) else self.either
        if ids and (person := roster.find(*ids)):
            return replace(self, visitor=person.id, name=person.name)
        return replace(self) if self.stranger else None

    def given_to(self, person: Person) -> Visit:
        """Another visit at the same place and times, which the user says is this person's."""
        return replace(self, visitor=person.id, name=person.name, by_hand=True, serial=next(_serials))

    def as_json(self) -> dict[str, Any]:
        """What `headturn visits --json` prints."""
        start, end = (iso_time(at) if self.live else round(at, 3) for at in (self.start, self.end))
        who = {"name": self.name, "stranger": self.stranger}
        span = {"start": start, "end": end, "seconds": round(self.seconds, 3)}
        where = {"source": self.source, "camera": self.camera}
        return who | where | span | {"solid": self.solid, "by_hand": self.by_hand, "id": self.id}


@dataclass(frozen=True)
class Query:
    """Visits that reach into a span of Unix times."""

    since: float = -math.inf
    until: float = math.inf
    person_id: int | None = None
    text: str = ""  # a part of `Visit.who`

    def wants(self, visitor: int | Stranger, who: str) -> bool:
        """Whether it asks for this person's visits at all."""
        return self.person_id in (None, visitor) and (not self.text or name_key(self.text) in name_key(who))

    def matches(self, visit: Visit) -> bool:
        """Whether it asks for this visit."""
        return visit.end >= self.since and visit.start < self.until and self.wants(visit.visitor, visit.who)


@dataclass(frozen=True)
class Retention:
    days: int = 30  # 0 keeps nothing
    strangers: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.days <= MOST_DAYS:
            raise HeadturnError(f"Keep visits for 0 to {MOST_DAYS:,} days; 0 turns the history off.")

    @property
    def stranger_days(self) -> int:
        """How long strangers' visits are kept."""
        return min(self.days, MOST_STRANGER_DAYS) if self.strangers else 0

    def days_for(self, visitor: object) -> int:
        """How long this visitor's visits are kept."""
        return self.stranger_days if isinstance(visitor, Stranger) else self.days

    def in_words(self) -> str:
        """What reaches the disk, for the user."""
        if not self.days:
            return "The history is off: no visit is written to disk."
        strangers = (
            f"Strangers' visits are kept for {count_of(self.stranger_days, 'day')}, with one picture of each."
            if self.strangers
            else "Nothing about strangers is written to disk."
        )
        return (
            f"When and at which camera enrolled people were seen is kept for {count_of(self.days, 'day')}, "
            f"with no pictures. {strangers}"
        )


def local_time(unix_time: float) -> datetime:
    """With the offset that held at that moment."""
    return datetime.fromtimestamp(unix_time, UTC).astimezone()


def iso_time(unix_time: float) -> str:
    return local_time(unix_time).isoformat(timespec="milliseconds")
