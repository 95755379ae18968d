"""What goes into a gallery and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple


@dataclass(frozen=True)
class Person:
    id: int
    name: str
    photos: int
    added: datetime  # in UTC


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
