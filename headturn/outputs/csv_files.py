"""Results as CSV that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from headturn.errors import HeadturnError
from headturn.pipeline.results import FrameResult

FACE_COLUMNS = (
    "source", "frame", "time", "track", "name", "best", "score", "x", "y", "width", "height",
    "yaw", "pitch", "roll", "representation_error", "distance_mm", "flat",
)  # fmt: skip
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Row = Sequence[object]


class CsvFile:
    def __init__(self, path: Path, columns: Row) -> None:
        self._path = path
        with self._explaining():
            # Without the byte-order mark, Excel misreads every name that is not ASCII.
            self._file = path.open("w", encoding="utf-8-sig", errors="replace", newline="")
        self._writer = csv.writer(self._file)
        self.write([columns])

    def write(self, rows: Iterable[Row]) -> None:
        with self._explaining():
            self._writer.writerows([_as_text(cell) for cell in row] for row in rows)
            self._file.flush()

    def close(self) -> None:
        with self._explaining():
            self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise HeadturnError(
                f"{self._path} cannot be written ({error.strerror}); "
                "choose a writable folder that has free space."
            ) from error


def face_rows(source: str, result: FrameResult) -> list[Row]:
    """One row of FACE_COLUMNS for each face."""
    frame = result.as_json()
    rows: list[Row] = []
    for face in frame["faces"]:
        box = dict(zip(("x", "y", "width", "height"), face["box"], strict=True))
        cells = {"source": source, **frame, **face, **box}
        rows.append([cells.get(column) for column in FACE_COLUMNS])
    return rows


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
