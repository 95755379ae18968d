"""The results of a recording, kept for its summary and for export."""

from pathlib import Path
from typing import NamedTuple

from headturn.app.gui.state.directory import Directory
from headturn.core.dictionary import Candidate
from headturn.core.rotation import Pose
from headturn.evaluation.biwi import subject_of
from headturn.evaluation.outcomes import Answer, Outcome, Shot, pose_error_deg
from headturn.outputs.csv_files import FACE_COLUMNS, Row, face_rows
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
        self._faces: dict[int, list[_Face]] = {}
        self._outcomes: dict[int, Outcome] = {}

    @property
    def frames(self) -> int:
        return len(self._faces)

    @property
    def pose_error(self) -> Pose | None:
        """The mean absolute error in each angle, where the recording has true poses."""
        return pose_error_deg([list(self._outcomes.values())], offset_removed=False)

    def add(self, position: int, result: FrameResult, source: str) -> None:
        faces = [
            _Face(row, face.decision.named, next(iter(face.match.candidates), None))
            for row, face in zip(face_rows(source, result), result.faces, strict=True)
        ]
        self._faces[position] = faces
        if (truth := result.frame.truth) and (subject := subject_of(result)):
            self._outcomes[position] = Outcome(Shot("", Path(source), truth.pose), Answer.of(subject))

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
