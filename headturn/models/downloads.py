"""What every download has in common."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

Progress = Callable[[str, int, int | None], None]
"""Called with what is being fetched, the bytes so far, and the total if known. May raise to cancel."""


class DownloadError(Exception):
    """Its text is a clause giving the reason, for the caller to build a sentence round."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_intact(sha256: str, *paths: Path) -> bool:
    """Whether the files can be read and, end to end, have this checksum."""
    try:
        return digest(b"".join(path.read_bytes() for path in paths)) == sha256
    except OSError:
        return False


def name_socks_version() -> None:
    """GNOME writes a SOCKS proxy as socks://, which neither pip nor httpx accepts."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks://", "socks5://", 1)
