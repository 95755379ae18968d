"""What goes into a gallery and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple


@dataclass(frozen=True)
class Person:
    id: int  # theirs for life, in every gallery that they are exported to
    name: str
    photos: int
    added: datetime  # in UTC


@dataclass(frozen=True)
class Roster:
    """Everyone in a gallery at one moment. Records hold only ids, and look the names up here."""

    people: Mapping[int, Person] = field(default_factory=dict)  # in order of name
    holders: Mapping[int, int] = field(default_factory=dict)  # whose each id is: its own, unless it is merged

    def find(self, person_id: int, *others: int) -> Person | None:
        """The one person whom all these ids stand for now, if there is one."""
        holder, *rest = {self.holders.get(each, 0) for each in (person_id, *others)}
        return None if rest else self.people.get(holder)


@dataclass(frozen=True)
class NewPhoto:
    """A square JPEG of a face, and whatever has been computed from it, by recipe ("kind:version")."""

    crop: bytes = field(repr=False)
    cache: Mapping[str, bytes] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class StoredPhoto:
    id: int
    name: str
    crop: bytes = field(repr=False)


class PersonRow(NamedTuple):
    """All that it takes to put someone back as they were."""

    id: int
    name: str
    added: int  # Unix time
    photo_ids: tuple[int, ...]


@dataclass(frozen=True)
class Change:
    """One edit of a gallery, which `Gallery.undo` takes back. It is never written to disk."""

    person: Person  # who holds the result
    message: str
    before: frozenset[PersonRow] = field(repr=False)  # everyone whom the edit touched
    after: frozenset[PersonRow] = field(repr=False)
    erased: Mapping[int, bytes] = field(default_factory=dict, repr=False)  # crops, by photo id


@dataclass(frozen=True)
class Counts:
    people: int
    photos: int
