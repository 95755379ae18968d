"""Enrolling many photos: each one's face and name beforehand, and its result afterwards."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from psygnal import Signal

from headturn.app.gui.state.editor import Editor
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.thumbnails import OnDemand, close_up
from headturn.app.gui.state.work import Task, Tasks, Worker
from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.gallery.records import Change
from headturn.pipeline.enrolment.folders import NamedPhoto
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.enrolment.portraits import Pick, SeveralFaces
from headturn.pipeline.recogniser import Recogniser


class PhotoResult(NamedTuple):
    verdict: Literal["good", "doubtful", "bad"]
    text: str
    change: Change | None = None  # if it was enrolled


@dataclass(eq=False)
class Row:
    path: Path
    name: str
    is_included: bool = True
    result: PhotoResult | None = None

    @property
    def state(self) -> Literal["enrolled", "failed", "left out", "nameless", "waiting"]:
        if self.result:
            return "enrolled" if self.result.change else "failed"
        if not self.is_included:
            return "left out"
        return "waiting" if self.name else "nameless"


class Glimpse(NamedTuple):
    """The face that would be enrolled, or why there is none."""

    thumbnail: Image | None
    problem: PhotoResult | None = None


def glimpse(recogniser: Recogniser, path: Path, pick: Pick) -> Glimpse:
    try:
        return Glimpse(close_up(recogniser.portrait(path, pick).rgb))
    except HeadturnError as error:
        return Glimpse(None, result_of(path, error))


def result_of(path: Path, outcome: Enrolled | HeadturnError) -> PhotoResult:
    match outcome:
        case Enrolled():
            verdict: Literal["good", "doubtful"] = "doubtful" if outcome.warning else "good"
            return PhotoResult(verdict, outcome.warning or outcome.message, outcome.change)
        case SeveralFaces():
            return PhotoResult(
                "doubtful", f"It shows {len(outcome.faces)} faces; double-click to choose one."
            )
        case SomeoneElse():
            return PhotoResult("doubtful", f"{outcome.doubt}; change the name, or double-click to compare.")
        case _:
            return PhotoResult("bad", str(outcome).replace(str(path), "It"))


class Batch:
    replaced = Signal()  # other rows
    changed = Signal()

    def __init__(self, engine: Engine, editor: Editor, tasks: Tasks, slow_worker: Worker) -> None:
        self.rows: list[Row] = []
        self.tally: Counter[str] = Counter()  # of the rows' states
        self.task: Task | None = None
        self.was_stopped = False
        self.pick: Pick = None  # which face of several; with None, the user chooses
        self.glimpses: OnDemand[Path, Glimpse | None] = OnDemand(self._glimpse, slow_worker)
        self._engine, self._editor, self._tasks = engine, editor, tasks
        self._made: list[Change] = []  # by the task that is running
        self._post = slow_worker.background.post
        engine.changed.connect(self._look_afresh)
        editor.undone.connect(self._reopen)

    def propose(self, photos: Sequence[NamedPhoto]) -> None:
        """Nothing is saved until `start`, as a folder dropped by mistake would enrol all its file names."""
        self.rows, self.was_stopped = [Row(path, name or "") for name, path in photos], False
        self.pick = None
        self._look_afresh()
        self._recount()
        self.replaced.emit()

    def rename(self, rows: Iterable[Row], name: str) -> None:
        """A photo that failed gets another chance under its new name."""
        for row in filter(self.can_edit, rows):
            if row.name != name.strip():
                row.name, row.result = name.strip(), None
        self._recount()

    def include(self, rows: Iterable[Row], included: bool) -> None:
        for row in filter(self.can_edit, rows):
            row.is_included, row.result = included, None
        self._recount()

    def use_largest(self, largest: bool) -> None:
        """Photos that failed get another chance."""
        self.pick = "largest" if largest else None
        self._look_afresh()
        self.include([row for row in self.rows if row.state == "failed"], included=True)

    def can_edit(self, row: Row) -> bool:
        return self.task is None and row.state != "enrolled"

    def settle(self, row: Row, outcome: Enrolled | HeadturnError) -> None:
        before = row.state
        row.result, row.is_included = result_of(row.path, outcome), True
        if isinstance(outcome, Enrolled):
            row.name = outcome.person.name
        self.tally.subtract([before])
        self.tally.update([row.state])
        self.changed.emit()

    def start(self, threads: int | None) -> None:
        """Enrol the photos that are waiting, so a batch that was stopped goes on from there."""

        def run(recogniser: Recogniser) -> None:
            if self.task is None:
                waiting = [row for row in self.rows if row.state == "waiting"]
                work = partial(self._enrol, recogniser, self.rows, waiting, threads)
                finish = partial(self._finish, self.rows)
                self.task = self._tasks.run("Enrolling photos", work, finish, finish)
                self.changed.emit()

        self._engine.when_ready(run)

    def stop(self) -> None:
        if self.task:
            self.task.cancelled.set()

    def _enrol(
        self, recogniser: Recogniser, rows: list[Row], waiting: list[Row], threads: int | None, task: Task
    ) -> None:
        def counted() -> Iterator[NamedPhoto]:
            for done, row in enumerate(waiting):
                task.progress("Enrolling photos", done, len(waiting))
                yield NamedPhoto(row.name, row.path)

        def deliver(row: Row, outcome: Enrolled | HeadturnError) -> None:
            if rows is self.rows:
                self.settle(row, outcome)
                if isinstance(outcome, Enrolled):
                    self._made.append(outcome.change)
                    if len(self._made) == 1:
                        self._editor.forget()  # until the end, Undo would take back something older

        with closing(recogniser.enrol_many(counted(), self.pick, threads=threads)) as outcomes:
            for row, outcome in zip(waiting, outcomes, strict=True):
                self._post(partial(deliver, row, outcome))

    def _finish(self, rows: list[Row], error: Exception | None) -> None:
        made, self._made, self.task = self._made, [], None
        if rows is self.rows:
            self.was_stopped = error is not None
            self._editor.record(*made)
        if error:
            self._tasks.report(error)
        self.changed.emit()

    def _reopen(self, undone: list[Change]) -> None:
        taken_back = set(map(id, undone))
        for row in self.rows:
            if row.result and id(row.result.change) in taken_back:
                row.result = None
        self._recount()

    def _recount(self) -> None:
        self.tally = Counter(row.state for row in self.rows)
        self.changed.emit()

    def _glimpse(self, path: Path) -> Glimpse | None:
        recogniser = self._engine.recogniser
        return glimpse(recogniser, path, self.pick) if recogniser else None

    def _look_afresh(self) -> None:
        self.glimpses.keep_only(lambda _: False)
