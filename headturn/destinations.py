"""Where an output may be written: one rule for tables, videos, exports and reports."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from headturn.errors import HeadturnError

SIGNATURE_BYTES = 4096
# A gallery, its history or its cameras: by name, even before it exists, and by SQLite's application id.
_STORE_NAME = re.compile(r"(gallery|visits|cameras)\.sqlite(-journal)?", re.I)
_STORE_SIGNATURE = re.compile(rb"SQLite format 3\0.{52}Hd(Tn|Vs|Cm)", re.S)


class Kind(NamedTuple):
    noun: str  # as in "x is not NOUN"
    signature: re.Pattern[bytes]  # matches the start of such a file


class Refused(HeadturnError):
    """Writing there would destroy something."""


class NeedsForce(Refused):
    """...which the user may choose to give up."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} {reason}; choose another name, or add --force to replace it.")
        self.path, self.reason = path, reason


class CannotWrite(HeadturnError):
    def __init__(self, path: Path, reason: str | None) -> None:
        super().__init__(
            f"{path} cannot be written ({reason}); choose a writable folder that has free space."
        )


def check_destination(path: Path, kind: Kind, *, force: bool, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a gallery or an input always, and without `force` any file but an earlier one of this kind.

    It changes nothing. Call it before the work, and open the file only once there is a result.
    """
    with explaining_failure(path):
        real = Path(os.path.realpath(path))
        start = b""
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(SIGNATURE_BYTES)
        is_foreign = bool(start) and not kind.signature.match(start)
        if _STORE_NAME.fullmatch(real.name) or _STORE_SIGNATURE.match(start):
            raise Refused(f"{path} belongs to a gallery; choose another name.")
        for read in map(os.path.realpath, filter(None, inputs)):
            if _is_same_file(real, read) or (is_foreign and real.is_relative_to(read)):
                raise Refused(f"{path} is also a source or another output; choose another name.")
        if path.is_dir() or path.is_block_device():
            raise Refused(f"{path} is not a file; choose a file's name.")
        if is_foreign and not force:
            raise NeedsForce(path, f"exists and is not {kind.noun}")


def check_writable(path: Path) -> None:
    """For an output that is opened late, so that a bad place is reported before the work."""
    with explaining_failure(path):
        if not path.parent.is_dir():
            raise CannotWrite(path, "there is no such folder")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise CannotWrite(path, "Permission denied")


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotWrite(path, error.strerror) from error


def _is_same_file(real: Path, other: str) -> bool:
    try:
        return real.samefile(other)
    except OSError:  # one of them does not exist yet, or is a camera or an address
        return str(real) == other
