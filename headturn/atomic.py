"""Writing a file so that it is either whole or as it was."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, permissions: int = 0o666) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` once the block has ended without an error."""
    if path.is_fifo() or path.is_char_device():  # such as /dev/stdout, which must stay what it is
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()  # a link stays, and what it leads to is replaced
    with suppress(FileNotFoundError):
        permissions &= path.stat().st_mode  # a file that was made private stays so
    partial = path.parent / f".headturn-{secrets.token_hex(8)}.partial"
    file = open(partial, "xb", opener=lambda name, flags: os.open(name, flags, permissions))  # noqa: SIM115
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
