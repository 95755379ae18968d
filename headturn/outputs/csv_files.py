"""Results as CSV that a spreadsheet opens safely."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import batched
from pathlib import Path
from typing import BinaryIO

from headturn.atomic import replacing
from headturn.destinations import Kind, check_destination, check_writable, explaining_failure
from headturn.outputs.sink import Sink
from headturn.pipeline.results import FrameResult
from headturn.sources.source import Source

FACE_COLUMNS = (
    "source", "frame", "time", "track", "name", "best", "score", "x", "y", "width", "height",
    "yaw", "pitch", "roll", "representation_error", "distance_mm", "flat",
    "stranger", "file", "true_yaw", "true_pitch", "true_roll", "processing_ms",
)  # fmt: skip
# Where a spreadsheet would start a formula. One that expects semicolons starts a new cell at each.
_FORMULA_START = re.compile(r'(?:^|(?<=;))(?=[" ]*[=+\-@\t\r])')
_ROWS_AT_ONCE = 1000

Row = Sequence[object]


class FaceTable(Sink):
    """A row for each face, written as it comes. The first frame opens the file."""

    def __init__(self, path: Path, *, force: bool = False, sources: Sequence[str | Path] = ()) -> None:
        check_destination(path, table_kind(FACE_COLUMNS), force=force, inputs=sources)
        check_writable(path)
        self._path = path
        self._file: BinaryIO | None = None

    def write(self, result: FrameResult, source: Source) -> None:
        with explaining_failure(self._path):
            if self._file is None:
                self._file = self._path.open("wb")
                self._file.write(_header(FACE_COLUMNS))
            self._file.write(_encoded(face_rows(source.label, result)))
            self._file.flush()

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # all was flushed, but for a write whose failure has been reported
                self._file.close()


def write_table(path: Path, columns: Row, rows: Iterable[Row], *, force: bool = False) -> int:
    """Write a whole table or nothing, and count its rows."""
    check_destination(path, table_kind(columns), force=force)
    count = 0
    with explaining_failure(path), replacing(path) as file:
        file.write(_header(columns))
        for batch in batched(rows, _ROWS_AT_ONCE, strict=False):
            file.write(_encoded(batch))
            count += len(batch)
    return count


def face_rows(source: str, result: FrameResult) -> list[Row]:
    """One row of FACE_COLUMNS for each face."""
    frame = result.as_json()
    frame["file"] = result.frame.file and str(result.frame.file)
    frame["processing_ms"] = round(1000 * (sum(result.stage_seconds.values()) or result.latency_s), 1)
    if truth := result.frame.truth:
        frame |= {f"true_{axis}": round(angle, 2) for axis, angle in truth.pose._asdict().items()}
    rows: list[Row] = []
    for face in frame["faces"]:
        box = dict(zip(("x", "y", "width", "height"), face["box"], strict=True))
        cells = {"source": source, **frame, **face, **box}
        rows.append([cells.get(column) for column in FACE_COLUMNS])
    return rows


def table_kind(columns: Row) -> Kind:
    """Columns are only ever added at the end, so an earlier release's header is a start of today's."""
    headers = (_header(columns[:count]) for count in range((len(columns) + 1) // 2, len(columns) + 1))
    return Kind("a table of this kind that Headturn wrote", re.compile(b"|".join(map(re.escape, headers))))


def _header(columns: Row) -> bytes:
    return codecs.BOM_UTF8 + _encoded([columns])  # without the mark, Excel misreads names that are not ASCII


def _encoded(rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _as_text(cell: object) -> object:
    return _FORMULA_START.sub("'", cell) if isinstance(cell, str) else cell
