"""The people in the files that were opened last, and what can be saved of them."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state import files
from headturn.app.gui.state.notices import Notice
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.work import Cancelled, Task
from headturn.outputs.stretches import STRETCH_COLUMNS, stretch_rows, write_clip, write_subtitles
from headturn.outputs.visit_tables import duration_text
from headturn.pipeline.hindsight.hiding import hide
from headturn.pipeline.hindsight.scanning import Scan
from headturn.pipeline.hindsight.tracks import Stretch, Visitor
from headturn.pipeline.recogniser import Recogniser
from headturn.plurals import count_of

REFRESH_S = 1.0  # while the files are being read
MOST_PROBLEMS_SHOWN = 3


class Findings:
    """They fill while the files are read, and are kept in memory only."""

    opened = Signal()
    changed = Signal()

    def __init__(self, session: Session) -> None:
        self.paths: Sequence[Path] = ()
        self.scan: Scan | None = None
        self.stretches: list[Stretch] = []
        self.is_reading = self.was_stopped = False
        self._session = session
        self._task: Task | None = None
        self._refreshed_s = 0.0
        session.directory.changed.connect(self.refresh)
        session.demo.switched.connect(self._follow_demo)
        session.ticked.connect(self._tick)

    def open(self, paths: Sequence[Path]) -> None:
        self._session.demo.leave()
        self._forget()
        self.paths, self.is_reading = list(paths), True
        self._session.engine.when_ready(partial(self._start, self.paths))
        self.changed.emit()
        self.opened.emit()

    def refresh(self) -> None:
        """Put everyone under the name that they have now."""
        self._refreshed_s = time.monotonic()
        self.stretches = self.scan.in_order(self._session.directory.by_id) if self.scan else []
        self.changed.emit()

    def crop_of(self, visitor: Visitor) -> bytes | None:
        view = self.scan and self.scan.hindsight.best_view(visitor)
        return view.crop if view else None

    def export_table(self, file: Path) -> None:
        files.export_table(self._session, file, STRETCH_COLUMNS, lambda: stretch_rows(self.stretches))

    def export_clip(self, visitor: Visitor, file: Path) -> None:
        theirs = [stretch for stretch in self.stretches if stretch.visitor == visitor]

        def write(_: Recogniser, task: Task, force: bool) -> str:
            seconds = write_clip(theirs, file, force=force, progress=task.progress)
            return f"Saved a clip of {duration_text(seconds)} to {file.name}."

        files.save(self._session, "Cutting", file, write)

    def export_subtitles(self, video: Path, file: Path) -> None:
        in_video = [stretch for stretch in self.stretches if stretch.file == str(video)]

        def write(_: Recogniser, __: Task, force: bool) -> str:
            return (
                f"Saved {count_of(write_subtitles(in_video, file, force=force), 'subtitle')} to {file.name}."
            )

        files.save(self._session, "Saving", file, write)

    def hide(self, source: Path, keep: Sequence[str], file: Path) -> None:
        def write(ready: Recogniser, task: Task, force: bool) -> str:
            hidden = hide(ready, source, file, keep, force=force, progress=task.progress)
            return f"Saved {file.name}. {hidden.in_words()}"

        files.save(self._session, "Saving", file, write)

    def _start(self, paths: Sequence[Path], ready: Recogniser) -> None:
        def adopt(scan: Scan) -> None:
            if paths is self.paths:
                self.scan = scan

        def read(task: Task) -> None:
            scan = Scan(ready, paths, faces=True)
            self._session.background.post(partial(adopt, scan))
            scan.run(task.progress)

        def finish(error: Exception | None) -> None:
            if paths is self.paths:
                self.is_reading, self.was_stopped = False, error is not None
                self._tell_problems(error)
                self.refresh()

        if paths is self.paths:
            self._task = self._session.tasks.run("Looking for videos and photos", read, finish, finish)

    def _tell_problems(self, error: Exception | None) -> None:
        if error and not isinstance(error, Cancelled):
            self._session.notices.report(error)
        if problems := self.scan.problems if self.scan else []:
            lines = [str(problem) for problem in problems[:MOST_PROBLEMS_SHOWN]]
            if more := len(problems) - len(lines):
                lines.append(f"And {count_of(more, 'more file')}, which `headturn scan` lists.")
            self._session.notices.show("warning", Notice("\n".join(lines), "warning"))

    def _forget(self) -> None:
        if self._task and self.is_reading:
            self._task.cancelled.set()
        self.paths, self.scan, self.stretches, self._task = (), None, [], None
        self.is_reading = self.was_stopped = False

    def _follow_demo(self) -> None:
        """Other people's faces have no place in the demo's gallery."""
        if self._session.demo.is_on:
            self._forget()
            self.changed.emit()

    def _tick(self) -> None:
        if self.is_reading and time.monotonic() - self._refreshed_s >= REFRESH_S:
            self.refresh()
