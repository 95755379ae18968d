"""Files that come into the window or leave it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

from headturn.app.gui.state.draft import Step
from headturn.app.gui.state.notices import Notice
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.source_selector import is_biwi
from headturn.app.gui.state.work import Cancelled, Failed, Job, Task
from headturn.app.sentences import people_and_photos
from headturn.destinations import NeedsForce
from headturn.errors import HeadturnError
from headturn.models.installing import holds_models
from headturn.outputs.csv_files import Row, write_table
from headturn.outputs.sink import Sink
from headturn.pipeline.enrolment.folders import NamedPhoto, named_photos
from headturn.pipeline.recogniser import Recogniser
from headturn.plurals import count_of
from headturn.sources.opening import open_source
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import is_video, media_files

EXPORT_SUFFIX = ".jsonl"

type Purpose = Literal["enrol", "find"] | None


def take_dropped(session: Session, paths: Sequence[Path], purpose: Purpose = None) -> None:
    """Import an export, install models, play a recording, enrol photos or find who is in files.

    purpose: that of the page which took them. With none, many photos are enrolled only in an empty gallery.
    """
    first = paths[0]
    enrols_many = purpose == "enrol" or (purpose is None and not len(session.directory))

    def choose() -> Callable[[], object]:
        if models := [path for path in paths if holds_models(path)]:
            return partial(session.models.install, models)
        is_one_file = len(paths) == 1 and not first.is_dir()
        if is_biwi(first) or (is_one_file and purpose != "find" and is_video(first)):
            return partial(session.open, str(first))
        if purpose != "find" and (is_one_file or (enrols_many and _are_photos(paths, purpose))):
            return partial(enrol_from, session, paths)
        return partial(session.files_chosen.emit, paths)

    if first.suffix.lower() == EXPORT_SUFFIX:
        import_people(session, first)
    else:
        session.worker.submit(choose, lambda take: take())


def _are_photos(paths: Sequence[Path], purpose: Purpose) -> bool:
    """Where the user means to enrol, a video among them is passed over."""
    files = [*(media_files(path) if path.is_dir() else [path]) for path in paths]
    return (any if purpose == "enrol" else all)(not is_video(file) for file in files)


def enrol_from(session: Session, paths: Sequence[Path]) -> None:
    """One photo is looked at first. Several, or a folder, are named after their files."""
    name = session.draft.name

    def offer(photos: list[NamedPhoto]) -> None:
        session.batch.propose(photos)
        session.draft.begin(Step.BATCH, "")

    def sort(ready: Recogniser) -> None:
        session.tasks.run(
            "Sorting photos", lambda task: ready.name_photos(*paths, progress=task.progress), offer
        )

    def take(photos: list[NamedPhoto]) -> None:
        if [photo for _, photo in photos] == [paths[0]]:
            session.draft.open(partial(load_photo, paths[0]))
        elif session.batch.task:
            session.notices.report(
                HeadturnError("Other photos are being enrolled; wait for them, or stop them.")
            )
        elif name:
            offer([photo._replace(name=name) for photo in photos])
        else:
            session.engine.when_ready(sort)

    session.worker.submit(partial(named_photos, *paths), take)


def save(
    session: Session,
    title: str,
    file: Path,
    write: Callable[[Recogniser, Task, bool], str],
    *,
    force: bool = False,
) -> None:
    """Write a file as a task. write: takes whether it may replace a foreign file, and says what it did."""
    failed = _failure(session, title, file, partial(save, session, title, file, write, force=True))
    _run(session, title, lambda ready, task: write(ready, task, force), session.notices.confirm, failed)


def export_people(session: Session, file: Path) -> None:
    def export(ready: Recogniser, task: Task, force: bool) -> str:
        counts = ready.export_people(file, task.progress, force=force)
        return f"Exported {people_and_photos(counts)} to {file.name}."

    save(session, "Exporting", file, export)


def import_people(session: Session, file: Path) -> None:
    def add(ready: Recogniser, task: Task) -> str:
        return f"Added {people_and_photos(ready.import_people(file, task.progress))} from {file.name}."

    _run(session, "Importing", add, session.editor.confirm_final, _failure(session, "Importing", file))


def export_table(
    session: Session, file: Path, columns: Row, rows: Callable[[], Iterable[Row]], *, force: bool = False
) -> None:
    """`rows` is called at once, and what it gives is read on another thread."""
    table = rows()

    def write(task: Task) -> str:
        return f"Saved {count_of(write_table(file, columns, table, force=force), 'row')} to {file.name}."

    again = partial(export_table, session, file, columns, rows, force=True)
    session.tasks.run("Saving", write, session.notices.confirm, _failure(session, "Saving", file, again))


def export_video(session: Session, video: Callable[..., Sink], recording: str, file: Path) -> None:
    """The whole recording is recognised afresh, whatever has been played. video: makes the sink."""

    def export(ready: Recogniser, task: Task, force: bool) -> str:
        with (
            video(file, force=force, sources=[recording]) as sink,
            open_source(recording) as source,
            closing(ready.replay(source)) as results,
        ):
            for done, result in enumerate(results):
                task.progress("Exporting the video", done, source.frame_count)
                sink.write(result, source)
        return f"Saved the video to {file.name}."

    save(session, "Exporting", file, export)


def _run(
    session: Session,
    title: str,
    work: Callable[[Recogniser, Task], str],
    done: Callable[[str], object],
    failed: Failed,
) -> None:
    session.engine.when_ready(lambda ready: session.tasks.run(title, partial(work, ready), done, failed))


def _failure(session: Session, title: str, file: Path, forced: Job | None = None) -> Failed:
    """What tells the user that work on a file ended early. forced: does it again, and replaces the file."""
    source = session.viewer.source

    def tell(error: Exception) -> None:
        if isinstance(error, Cancelled):  # also by a change of settings, which the user may not expect
            session.notices.show("warning", Notice(f"{title} {file.name} was stopped.", "warning"))
        elif not (forced and isinstance(error, NeedsForce)):
            session.notices.report(error)
        elif source and not source.live and file.resolve().is_relative_to(Path(source.label).resolve()):
            session.notices.report(HeadturnError(f"{file.name} is also a source; choose another name."))
        else:
            text = f"{file.name} {error.reason}, so it was left alone."
            session.notices.show("file", Notice(text, "warning", {"Replace it": partial(replace, forced)}))

    def replace(again: Job) -> None:
        session.notices.dismiss("file")
        again()

    return tell
