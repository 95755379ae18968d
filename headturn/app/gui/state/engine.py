"""Loading the recogniser, and loading it again when the settings or the gallery change."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.notices import Notice, Notices
from headturn.app.gui.state.work import Cancelled, Job, Task, Tasks
from headturn.app.sentences import in_words
from headturn.models.store import ModelUnavailable
from headturn.pipeline.demo import DemoSource
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.settings import Settings


class Engine:
    changed = Signal()
    built_in_wanted = Signal()  # in place of the user's own network, which has failed
    caught_up = Signal()  # with a change of the gallery

    def __init__(self, tasks: Tasks, notices: Notices) -> None:
        self.recogniser: Recogniser | None = None  # None while loading, and after a failure
        self.settings = Settings()
        self.problem: Notice | None = None  # why loading ended early, and how to go on
        self.lacking: ModelUnavailable | None = None  # if that was the reason
        self.unfit_ids: set[int] = set()  # who has a stored photo that is too poor to give a name
        self._tasks, self._notices = tasks, notices
        self._folder, self._is_demo = Path(), False
        self._attempt = 0
        self._opened: Recogniser | None = None  # belongs to the tasks' thread
        self._waiting: list[Callable[[Recogniser], object]] = []
        self._catching_up: Task | None = None

    def load(self, folder: Path, settings: Settings, *, is_demo: bool) -> None:
        if folder != self._folder and self._waiting:
            self._waiting.clear()
            text = "What you asked for while the other gallery was loading was not done; ask for it again."
            self._notices.show("warning", Notice(text, "warning"))
        self._folder, self.settings, self._is_demo = folder, settings, is_demo
        self._attempt += 1
        self.recogniser = self.problem = self.lacking = None
        self.unfit_ids, self._catching_up = set(), None
        self._notices.dismiss("engine")
        self._tasks.cancel_all()
        work, finish = partial(self._open, folder, settings, is_demo), partial(self._finish, self._attempt)
        self._tasks.run("Getting ready", work, finish, finish)
        self.changed.emit()

    def reload(self) -> None:
        self.load(self._folder, self.settings, is_demo=self._is_demo)

    def when_ready(self, use: Callable[[Recogniser], object]) -> None:
        """Now, or as soon as this gallery has loaded. If another takes its place first, never."""
        if self.recogniser:
            use(self.recogniser)
        else:
            self._waiting.append(use)

    def catch_up(self) -> None:
        """Take in a changed gallery, with progress if there is much to rebuild."""
        recogniser, last = self.recogniser, self._catching_up
        # One that has started may have read the gallery before this change.
        if recogniser is None or (last and not last.has_started):
            return

        def finish(unfit_ids: set[int]) -> None:
            self.unfit_ids = unfit_ids
            self.caught_up.emit()

        self._catching_up = self._tasks.run("Preparing faces", partial(_refresh, recogniser), finish)

    def release(self) -> None:
        """For the tasks' thread."""
        if self._opened:
            self._opened.close()
            self._opened = None

    def _open(
        self, folder: Path, settings: Settings, is_demo: bool, task: Task
    ) -> tuple[Recogniser, set[int]]:
        self.release()
        recogniser = self._opened = Recogniser(folder, settings, task.progress)
        if is_demo and not recogniser.people():
            demo = DemoSource(progress=task.progress)
            task.progress("Enrolling the demo's people")
            demo.enrol_into(recogniser)
        unfit_ids = _refresh(recogniser, task)
        task.progress("Getting ready")
        recogniser.warm_up()
        return recogniser, unfit_ids

    def _finish(self, attempt: int, outcome: tuple[Recogniser, set[int]] | Exception) -> None:
        if attempt != self._attempt:
            return
        if isinstance(outcome, Cancelled):
            text = "Getting ready was stopped. The faces prepared so far are kept."
            self.problem = Notice(text, "warning", {"Resume": self.reload})
        elif isinstance(outcome, Exception):
            fixes: dict[str, Job] = {"Try again": self.reload}
            if self.settings.network:
                fixes["Use the built-in networks"] = self.built_in_wanted.emit
            self.problem = Notice(in_words(outcome), "error", fixes)
            self.lacking = outcome if isinstance(outcome, ModelUnavailable) else None
        else:
            self.recogniser, self.unfit_ids = outcome
        if self.problem:
            self._notices.show("engine", self.problem)
        self.changed.emit()
        while self.recogniser and self._waiting:
            self._waiting.pop(0)(self.recogniser)


def _refresh(recogniser: Recogniser, task: Task) -> set[int]:
    """Gives the ids of those who have an unfit photo."""
    recogniser.refresh(task.progress)
    return {photo.person_id for photo in recogniser.unfit_photos()}
