"""Compiled networks on disk. OpenVINO's own cache trusts what it finds, and a torn file can crash it."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from headturn.atomic import write_atomically
from headturn.folders import cache_folder


def read_compiled(name: str, target: str) -> bytes | None:
    """None unless it is whole, and was compiled from today's code for this processor and runtime."""
    try:
        with _path(name, target).open("rb") as file:
            checksum, blob = file.read(hashlib.sha256().digest_size), file.read()
    except OSError:
        return None
    return blob if checksum == _checksum(blob) else None


def save_compiled(name: str, target: str, blob: bytes) -> None:
    with suppress(OSError):  # without it, the next start is only slower
        write_atomically(_path(name, target), _checksum(blob) + blob)


def _path(name: str, target: str) -> Path:
    return cache_folder() / "compiled" / f"{name}-{hashlib.sha256(target.encode()).hexdigest()[:12]}"


def _checksum(blob: bytes) -> bytes:
    checksum = hashlib.sha256(_building_code())
    checksum.update(blob)
    return checksum.digest()


@cache
def _building_code() -> bytes:
    """The modules beside this one, which build the networks and list their files."""
    return b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
