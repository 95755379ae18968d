"""The visits of the gallery in use: saving them, naming strangers, and what the history keeps."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.background import Background, Polls, Worker
from headturn.app.gui.state.editor import Editor
from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.notices import Notice, Notices
from headturn.errors import HeadturnError
from headturn.gallery.history.records import Retention, Stranger
from headturn.gallery.store import Gallery
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.visits.log import VisitLog
from headturn.pipeline.visits.naming import name_stranger


class Visits:
    changed = Signal()  # a stranger has been named, or visits have been erased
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

    def name(self, stranger: Stranger, name: str) -> None:
        log = self.log
        self._engine.when_ready(
            lambda ready: self.worker.submit(
                partial(name_stranger, ready, log, stranger, name), self._confirm, self._refuse
            )
        )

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
        log = self.log

        def erase() -> None:
            log.tick()  # or else what has just ended would be saved afterwards
            log.gallery.history.clear()
            log.forget(live=True)

        def done(_: None) -> None:
            self._notices.confirm("Erased every visit.")
            self.changed.emit()

        self.worker.submit(erase, done)

    def close(self) -> None:
        self.worker.submit(self.log.close)
        self.worker.close()

    def _adopt(self, retention: Retention) -> None:
        if retention != self.retention:
            self.retention = retention
            self.retention_changed.emit()

    def _confirm(self, enrolled: Enrolled) -> None:
        self._editor.confirm_final(enrolled.message)
        self.changed.emit()
        if enrolled.warning:
            self._notices.show("warning", Notice(enrolled.warning, "warning"))

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, SomeoneElse):
            error = HeadturnError(f"{error.doubt}; give another name.")
        self._notices.report(error)


def _tick(log: VisitLog) -> Retention:
    log.tick()
    return log.gallery.history.retention()
