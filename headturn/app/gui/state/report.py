"""The results of a recording, kept for its summary and for export."""

from collections import Counter
from itertools import chain

import numpy as np

from headturn.app.gui.state.directory import Renames
from headturn.core.rotation import Pose
from headturn.outputs.csv_files import FACE_COLUMNS, Row
from headturn.pipeline.results import FrameResult

_NAME, _BEST, _SCORE = map(FACE_COLUMNS.index, ("name", "best", "score"))


class Report:
    """A frame that is played again replaces its earlier self, so seeking and looping count nothing twice."""

    def __init__(self) -> None:
        self.faces: Counter[str | None] = Counter()  # by name; None is unknown
        self._rows: dict[int, list[Row]] = {}
        self._pose_errors: dict[int, list[float]] = {}

    @property
    def frames(self) -> int:
        return len(self._rows)

    @property
    def pose_error(self) -> Pose | None:
        """The mean absolute error in each angle, where the recording has true poses."""
        errors = list(self._pose_errors.values())
        return Pose(*np.mean(errors, axis=0).tolist()) if errors else None

    def add(self, position: int, result: FrameResult, rows: list[Row]) -> None:
        self._replace(position, rows)
        if result.frame.truth and result.faces:
            sitter = max(result.faces, key=lambda face: face.face.size_px)
            angles = zip(sitter.pose, result.frame.truth.pose, strict=True)
            self._pose_errors[position] = [abs(estimated - true) for estimated, true in angles]

    def rows(self) -> list[Row]:
        return list(chain.from_iterable(self._rows[position] for position in sorted(self._rows)))

    def rename(self, renames: Renames) -> None:
        for position, rows in self._rows.items():
            if any(row[_NAME] in renames or row[_BEST] in renames for row in rows):
                self._replace(position, renamed_rows(rows, renames))

    def _replace(self, position: int, rows: list[Row]) -> None:
        for change, counted in ((1, rows), (-1, self._rows.get(position, []))):
            for row in counted:
                name = str(row[_NAME]) if row[_NAME] else None
                self.faces[name] += change
                if not self.faces[name]:
                    del self.faces[name]
        self._rows[position] = rows


def renamed_rows(rows: list[Row], renames: Renames) -> list[Row]:
    def renamed(row: Row) -> Row:
        cells = list(row)
        for column in (_NAME, _BEST):
            if cells[column] in renames:
                cells[column] = renames[str(cells[column])]
        if row[_BEST] and not cells[_BEST]:
            cells[_SCORE] = None
        return cells

    return [renamed(row) for row in rows]
