"""The one banner about models that are missing, and the fixes that it offers."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.notices import Notice, Notices
from headturn.app.gui.state.work import Cancelled, Latest, Task, Tasks, Worker
from headturn.app.sentences import in_words
from headturn.models.installing import install_models
from headturn.models.store import Model, ModelUnavailable, model_path
from headturn.plurals import count_of


class MissingModels:
    files_wanted = Signal()  # the user asked to choose some

    def __init__(self, engine: Engine, tasks: Tasks, worker: Worker, notices: Notices) -> None:
        self._engine, self._tasks, self._notices = engine, tasks, notices
        self._looking = Latest(worker)
        self._missing: Sequence[Model] = ()
        self._text = ""
        engine.changed.connect(self._follow_engine)

    def install(self, paths: Sequence[Path]) -> None:
        def done(installed: dict[Model, Path]) -> None:
            self._notices.confirm(f"Installed {count_of(len(installed), 'model')}.")
            self._reload_if_missing()

        self._tasks.run("Installing the models", lambda _: install_models(paths), done, self._failed)

    def poll(self) -> None:
        """Notice a model that came some other way, such as from the command line."""
        fallback = self._engine.recogniser and self._engine.recogniser.fallback
        if fallback:
            self._looking.submit(lambda: fallback.can_end, self._take_up)

    def _take_up(self, has_come: bool) -> None:
        if has_come and not self._tasks.unfinished:  # loading again would stop them
            self._reload_if_missing()

    def _reload_if_missing(self) -> None:
        if self._missing:
            self._engine.reload()

    def _follow_engine(self) -> None:
        recogniser, lacking = self._engine.recogniser, self._engine.lacking
        self._missing = ()
        if recogniser and recogniser.fallback:
            self._missing, self._text = recogniser.fallback.missing, str(recogniser.fallback)
            self._show()
        elif lacking:
            self._missing = [lacking.model]
            self._text = f"Headturn needs the model {lacking.model.file_name}."
            self._failed(lacking)

    def _show(self, setback: str = "") -> None:
        text = f"{self._text}\n{setback}".strip()
        fixes = {"Download": self._download, "Choose the files…": self.files_wanted.emit}
        self._notices.show("engine", Notice(text, "warning" if self._engine.recogniser else "error", fixes))

    def _download(self) -> None:
        def work(models: Sequence[Model], task: Task) -> None:
            failures = []
            for model in models:
                try:
                    model_path(model, task.progress, retry=True)
                except ModelUnavailable as error:
                    failures.append(error)
            if len(failures) == len(models):
                raise failures[0]

        work_on_missing = partial(work, self._missing)
        self._tasks.run(
            "Downloading the models", work_on_missing, lambda _: self._reload_if_missing(), self._failed
        )

    def _failed(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            return
        if not self._missing:
            self._notices.report(error)
        elif isinstance(error, ModelUnavailable):
            self._show(
                f"The download failed: {error.reason}. Get {error.model.file_name} from "
                f"{error.model.origin}, and drop it on this window."
            )
        else:
            self._show(in_words(error))
