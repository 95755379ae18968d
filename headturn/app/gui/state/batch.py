"""Enrolling many photos, with a result for each."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from psygnal import Signal

from headturn.app.gui.state.background import Background
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.tasks import Task, Tasks
from headturn.errors import HeadturnError
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import SeveralFaces
from headturn.pipeline.recogniser import Recogniser

NamedPhoto = tuple[str | None, Path]


class PhotoResult(NamedTuple):
    name: str
    photo: Path
    verdict: Literal["enrolled", "doubtful", "several", "failed"]
    text: str


class Batch:
    changed = Signal()

    def __init__(self, engine: Engine, tasks: Tasks, background: Background) -> None:
        self.photos: list[NamedPhoto] = []
        self.outcomes: list[PhotoResult] = []  # for the first of `photos`, in order
        self.task: Task | None = None
        self._engine, self._tasks, self._background = engine, tasks, background

    @property
    def remaining(self) -> int:
        return len(self.photos) - len(self.outcomes)

    def propose(self, photos: list[NamedPhoto]) -> None:
        """Nothing is saved until `start`, as a folder dropped by mistake would enrol all its file names."""
        self.photos, self.outcomes = photos, []
        self.changed.emit()

    def start(self, threads: int | None) -> None:
        """Enrol the photos that are left, so a batch that was stopped goes on from there."""

        confirmed = self.photos

        def run(recogniser: Recogniser) -> None:
            if self.task is None and self.photos is confirmed:
                work = partial(self._enrol, recogniser, self.photos, len(self.outcomes), threads)
                self.task = self._tasks.run("Enrolling photos", work, self._finish, self._finish)
                self.changed.emit()

        self._engine.when_ready(run)

    def stop(self) -> None:
        if self.task:
            self.task.cancelled.set()

    def _enrol(
        self, recogniser: Recogniser, photos: list[NamedPhoto], first: int, threads: int | None, task: Task
    ) -> None:
        def counted() -> Iterator[NamedPhoto]:
            for done, photo in enumerate(photos[first:], first):
                task.progress("Enrolling photos", done, len(photos))
                yield photo

        with closing(recogniser.enrol_many(counted(), threads=threads)) as results:
            for (name, photo), result in zip(photos[first:], results, strict=True):
                self._background.post(partial(self._add, photos, _outcome(name or "", photo, result)))

    def _add(self, photos: list[NamedPhoto], outcome: PhotoResult) -> None:
        if photos is self.photos:
            self.outcomes.append(outcome)
            self.changed.emit()

    def _finish(self, error: Exception | None) -> None:
        self.task = None
        if error:
            self._tasks.report(error)
        self.changed.emit()


def _outcome(name: str, photo: Path, result: Enrolled | HeadturnError) -> PhotoResult:
    if isinstance(result, SeveralFaces):
        return PhotoResult(
            name, photo, "several", f"It shows {len(result.faces)} faces; double-click to choose one."
        )
    if isinstance(result, HeadturnError):
        return PhotoResult(name, photo, "failed", str(result).replace(str(photo), "It"))
    return PhotoResult(
        name, photo, "doubtful" if result.warning else "enrolled", result.warning or result.message
    )
