"""Files that come into the window or leave it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from headturn.app.gui.state.batch import NamedPhoto
from headturn.app.gui.state.draft import Step
from headturn.app.gui.state.notices import Notice
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.tasks import Cancelled
from headturn.errors import HeadturnError
from headturn.gallery.records import Counts
from headturn.models.store import Progress
from headturn.outputs.csv_files import CsvFile, Row
from headturn.pipeline.enrolment.portraits import named_photos
from headturn.pipeline.recogniser import Recogniser
from headturn.plurals import count_of
from headturn.sources.biwi_files import colour_files, sequence_folders
from headturn.sources.photo import has_photo_suffix, load_photo

EXPORT_SUFFIX = ".jsonl"


def take_dropped(session: Session, paths: Sequence[Path]) -> None:
    """Play a recording, import an export, or enrol photos: whichever these are."""
    first = paths[0]

    def is_recording() -> bool:
        if first.is_dir():
            return bool(colour_files(first) or sequence_folders(first))
        return len(paths) == 1 and (first.suffix.lower() == ".gif" or not has_photo_suffix(first))

    if first.suffix.lower() == EXPORT_SUFFIX:
        import_people(session, first)
    else:
        session.worker.submit(
            is_recording, lambda play: session.open(str(first)) if play else enrol_from(session, paths)
        )


def enrol_from(session: Session, paths: Sequence[Path]) -> None:
    """One photo is looked at first. Several, or a folder, are named after their files."""
    name = session.draft.name

    def gather() -> list[NamedPhoto]:
        found = [
            each for path in paths for each in (named_photos(path) if path.is_dir() else [(path.stem, path)])
        ]
        return [(name or own_name, photo) for own_name, photo in found]

    def offer(photos: list[NamedPhoto]) -> None:
        if [photo for _, photo in photos] == [paths[0]]:
            session.draft.open(partial(load_photo, paths[0]))
        elif session.batch.task:
            session.notices.report(
                HeadturnError("Other photos are being enrolled; wait for them, or stop them.")
            )
        else:
            session.batch.propose(photos)
            session.draft.begin(Step.BATCH, "")

    session.worker.submit(gather, offer)


def export_people(session: Session, file: Path) -> None:
    _transfer(session, file, Recogniser.export_people, "Exporting", "Exported {} to {}.")


def import_people(session: Session, file: Path) -> None:
    _transfer(session, file, Recogniser.import_people, "Importing", "Added {} from {}.")


def export_table(session: Session, file: Path, columns: Row, rows: list[Row]) -> None:
    def write() -> None:
        with CsvFile(file, columns) as table:
            table.write(rows)

    session.worker.submit(
        write, lambda _: session.notices.confirm(f"Saved {count_of(len(rows), 'row')} to {file.name}.")
    )


def _transfer(
    session: Session,
    file: Path,
    work: Callable[[Recogniser, Path, Progress], Counts],
    title: str,
    report: str,
) -> None:
    def done(counts: Counts) -> None:
        moved = f"{count_of(counts.people, 'person', 'people')} and {count_of(counts.photos, 'photo')}"
        session.notices.confirm(report.format(moved, file.name))

    def ended_early(error: Exception) -> None:
        if isinstance(error, Cancelled):  # also by a change of settings, which the user may not expect
            session.notices.show("warning", Notice(f"{title} {file.name} was stopped.", "warning"))
        else:
            session.notices.report(error)

    session.engine.when_ready(
        lambda ready: session.tasks.run(
            title, lambda task: work(ready, file, task.progress), done, ended_early
        )
    )
