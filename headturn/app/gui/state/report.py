"""The results of a recording, kept for its summary and for export."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from headturn.app.gui.state.directory import Directory
from headturn.core.dictionary import Candidate
from headturn.core.rotation import Pose
from headturn.outputs.csv_files import FACE_COLUMNS, Row
from headturn.pipeline.results import FrameResult

_NAME, _BEST, _SCORE = map(FACE_COLUMNS.index, ("name", "best", "score"))


class _Face(NamedTuple):
    row: Row
    named: Candidate | None
    best: Candidate | None


class Report:
    """A frame that is played again replaces its earlier self, so seeking and looping count nothing twice."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._counts: Counter[int | None] = Counter()  # by person's id; None is unknown
        self._faces: dict[int, list[_Face]] = {}
        self._pose_errors: dict[int, list[float]] = {}

    @property
    def frames(self) -> int:
        return len(self._faces)

    @property
    def faces(self) -> Counter[str | None]:
        """By name; None is unknown."""
        by_name: Counter[str | None] = Counter()
        for person_id, count in self._counts.items():
            person = self._directory.by_id(person_id)
            by_name[person.name if person else None] += count
        return +by_name

    @property
    def pose_error(self) -> Pose | None:
        """The mean absolute error in each angle, where the recording has true poses."""
        errors = list(self._pose_errors.values())
        return Pose(*np.mean(errors, axis=0).tolist()) if errors else None

    def add(self, position: int, result: FrameResult, rows: list[Row]) -> None:
        faces = [
            _Face(row, face.decision.named, next(iter(face.match.candidates), None))
            for row, face in zip(rows, result.faces, strict=True)
        ]
        self._counts.subtract(face.named and face.named.person_id for face in self._faces.get(position, []))
        self._counts.update(face.person_id for face in result.faces)
        self._faces[position] = faces
        if result.frame.truth and result.faces:
            sitter = max(result.faces, key=lambda face: face.face.size_px)
            angles = zip(sitter.pose, result.frame.truth.pose, strict=True)
            self._pose_errors[position] = [abs(estimated - true) for estimated, true in angles]

    def rows(self) -> list[Row]:
        """With everyone under the name that they have now."""
        return [self._row(face) for position in sorted(self._faces) for face in self._faces[position]]

    def _row(self, face: _Face) -> Row:
        cells = list(face.row)
        for column, candidate in ((_NAME, face.named), (_BEST, face.best)):
            current = self._directory.current(candidate)
            cells[column] = current and current.name
        if face.best and not cells[_BEST]:
            cells[_SCORE] = None
        return cells
