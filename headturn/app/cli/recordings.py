"""Commands that read recordings with hindsight."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import (
    DescriptorOption,
    ForceOption,
    GalleryOption,
    JsonOption,
    NetworkOption,
    StrictnessOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.recognising import warn_if_nobody
from headturn.app.cli.terminal import print_json, print_message, print_result, show_progress
from headturn.app.signals import ending_on_signals, exit_code
from headturn.destinations import Refused, check_destination, check_writable
from headturn.plurals import count_of
lazy from headturn.outputs.csv_files import table_kind, write_table
lazy from headturn.outputs.stretches import (
    CLIP_MARK,
    STRETCH_COLUMNS,
    SUBTITLES,
    stretch_rows,
    write_clip,
    write_subtitles,
)
lazy from headturn.outputs.visit_tables import duration_text, moment_text
lazy from headturn.pipeline.hindsight.hiding import hide as hide_faces
lazy from headturn.pipeline.hindsight.scanning import Scan
lazy from headturn.pipeline.hindsight.tracks import Stretch
lazy from headturn.sources.photo_folders import is_video
lazy from headturn.sources.video_writer import check_video_destination


def scan(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Videos, photos, or folders of both.")],
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only this enrolled person.")] = None,
    json: JsonOption = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each stretch.")] = None,
    subtitles: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the names in one video as SRT subtitles.")
    ] = None,
    clip: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Cut the stretches of --person into one video.")
    ] = None,
    force: ForceOption = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    strictness: StrictnessOption = "balanced",
) -> None:
    """Say who is in which video or photo, and when."""
    if clip and not person:
        raise typer.BadParameter("A clip is of one person; add --person NAME.")
    with (
        open_recogniser(gallery, settings_from(descriptor, False, strictness, network=network)) as recogniser,
        _in_good_order(),
    ):
        if person:
            recogniser.gallery.enrolled(person)
        found = Scan(recogniser, paths)
        _check_outputs(found.files, csv, subtitles, clip, force=force)
        warn_if_nobody(recogniser)
        found.run(show_progress)
        stretches = found.stretches(person)
        if json:
            for stretch in stretches:
                print_json(stretch.as_json())
        else:
            _print_in_words(stretches)
            print_message(_summary(stretches, len(found.files), person))
        for problem in found.problems:
            print_message(str(problem))
        if csv:
            write_table(csv, STRETCH_COLUMNS, stretch_rows(stretches), force=force)
        if subtitles:
            write_subtitles(stretches, subtitles, force=force)
        if clip:
            seconds = write_clip(stretches, clip, force=force, progress=show_progress)
            print_message(f"Saved a clip of {duration_text(seconds)} to {clip}.")
    raise typer.Exit(1 if found.problems else 0)


def hide(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A video or a photo.")],
    output: Annotated[Path, typer.Argument(metavar="OUTPUT")],
    keep: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave this enrolled person visible.")
    ] = None,
    keep_enrolled: Annotated[
        bool, typer.Option("--keep-enrolled", help="Leave everyone who is enrolled visible.")
    ] = False,
    force: ForceOption = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    strictness: StrictnessOption = "balanced",
) -> None:
    """Copy a video or a photo with everyone's face hidden, but for those you keep."""
    with (
        open_recogniser(gallery, settings_from(descriptor, False, strictness, network=network)) as recogniser,
        _in_good_order(),
    ):
        asked = [recogniser.gallery.enrolled(name).name for name in keep or ()]
        names = [person.name for person in recogniser.people()] if keep_enrolled else asked
        hidden = hide_faces(recogniser, source, output, names, force=force, progress=show_progress)
    for name in asked:
        if name not in hidden.kept:
            print_message(f"{name} was not recognised, so is hidden like anyone else.")
    print_result(f"Saved {output}. {hidden.in_words()}")
    raise typer.Exit(1 if hidden.skipped else 0)


@contextmanager
def _in_good_order() -> Iterator[None]:
    """A signal unwinds the work, which removes a file that is half written."""
    try:
        with ending_on_signals():
            yield
    except Refused as error:
        raise typer.BadParameter(str(error)) from error
    except KeyboardInterrupt as stop:
        raise typer.Exit(exit_code(stop)) from None


def _check_outputs(
    files: list[Path], csv: Path | None, subtitles: Path | None, clip: Path | None, *, force: bool
) -> None:
    """Before the work, which may take hours."""
    if subtitles and not (len(files) == 1 and is_video(files[0])):
        raise typer.BadParameter("Subtitles are for one video; scan that one alone.")
    taken = [*files]
    for path, kind in ((csv, table_kind(STRETCH_COLUMNS)), (subtitles, SUBTITLES)):
        if path:
            check_destination(path, kind, force=force, inputs=taken)
            check_writable(path)
            taken.append(path)
    if clip:
        check_video_destination(clip, CLIP_MARK, force=force, inputs=taken)


def _print_in_words(stretches: list[Stretch]) -> None:
    for file, group in groupby(stretches, lambda stretch: stretch.file):
        in_file = list(group)
        if in_file[0].start is None:
            print_result(f"{file}: {', '.join(stretch.who for stretch in in_file)}")
            continue
        print_result(file)
        for stretch in in_file:
            start, end = (moment_text(time_s or 0, live=False) for time_s in (stretch.start, stretch.end))
            print_result(f"  {start} to {end}  {stretch.who}")


def _summary(stretches: list[Stretch], file_count: int, person: str | None) -> str:
    files = count_of(file_count, "file")
    if person:
        return f"{person} is in {len({stretch.file for stretch in stretches})} of {files}."
    strangers = {stretch.stranger for stretch in stretches if stretch.stranger}
    names = {stretch.name for stretch in stretches if stretch.name}
    return f"{len(names)} named and {count_of(len(strangers), 'stranger')} in {files}."
