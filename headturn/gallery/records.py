"""What goes into a gallery and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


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


@dataclass(frozen=True)
class Counts:
    people: int
    photos: int
