"""The visits of the gallery in use: saving them, putting them right, and what the history keeps."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.editor import Editor
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.notices import Notice, Notices
from headturn.app.gui.state.work import Background, Polls, Worker
from headturn.gallery.history.records import Retention, Visit
from headturn.gallery.store import Gallery
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.visits.log import VisitLog


class Visits:
    changed = Signal()  # the user has named a stranger, or added, changed or erased visits
    retention_changed = Signal()

    def __init__(
        self, folder: Path, engine: Engine, editor: Editor, background: Background, notices: Notices
    ) -> None:
        self.worker = Worker(background, "visits")  # a long search must not hold up the small jobs
        self.log = VisitLog(Gallery(folder))
        self.retention = Retention()
        self._logs = {self.log.gallery.folder: self.log}  # kept while the demo's gallery stands in
        self._engine, self._editor, self._notices = engine, editor, notices
        self._ticks = Polls(self.worker)

    def open(self, folder: Path) -> None:
        if folder != self.log.gallery.folder:
            self._ticks.discard()
            self.worker.submit(self.log.close)
            self.log = self._logs.setdefault(folder, VisitLog(Gallery(folder)))
            self.changed.emit()

    def tick(self) -> None:
        self._ticks.submit(partial(_tick, self.log), self._adopt)

    def name(self, enrol: Callable[[Recogniser], Enrolled], doubted: Callable[[SomeoneElse], object]) -> None:
        """enrol: names a stranger, off the GUI thread. doubted: hears if the face is unlike that person's."""

        def refuse(error: Exception) -> None:
            doubted(error) if isinstance(error, SomeoneElse) else self._notices.report(error)

        self._engine.when_ready(
            lambda ready: self.worker.submit(partial(enrol, ready), self._confirm, refuse)
        )

    def add(self, name: str, start: datetime, end: datetime | None) -> None:
        self._edit(partial(self.log.gallery.history.add, name, start, end), f"Added a visit of {name}.")

    def reassign(self, visit: Visit, name: str) -> None:
        self._edit(partial(self.log.correct, visit, name), f"That visit is now {name}'s.")

    def delete(self, visit: Visit) -> None:
        self._edit(partial(self.log.correct, visit, None), f"Deleted a visit of {visit.who}.")

    def keep(self, retention: Retention, confirm: Callable[[Callable[[], object]], object]) -> None:
        """confirm: asks the user, if stored visits would be erased, and on a yes calls what it is given."""
        history = self.log.gallery.history

        def apply() -> None:
            self.worker.submit(partial(history.set_retention, retention), lambda _: self.changed.emit())
            self.tick()

        self.worker.submit(
            partial(history.would_erase, retention), lambda erases: confirm(apply) if erases else apply()
        )

    def clear(self) -> None:
        self._edit(self.log.clear, "Erased every visit.")

    def close(self) -> None:
        self.worker.submit(self.log.close)
        self.worker.close()

    def _edit(self, work: Callable[[], object], confirmation: str) -> None:
        def done(_: object) -> None:
            self._notices.confirm(confirmation)
            self.changed.emit()

        self.worker.submit(work, done)

    def _adopt(self, retention: Retention) -> None:
        if retention != self.retention:
            self.retention = retention
            self.retention_changed.emit()

    def _confirm(self, enrolled: Enrolled) -> None:
        self._editor.confirm_final(enrolled.message)
        self.changed.emit()
        if enrolled.warning:
            self._notices.show("warning", Notice(enrolled.warning, "warning"))


def _tick(log: VisitLog) -> Retention:
    log.tick()
    return log.gallery.history.retention()
