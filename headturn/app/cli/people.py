"""Commands that change or list the gallery."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from headturn.app.cli.options import (
    DescriptorOption,
    ForceOption,
    GalleryOption,
    JsonOption,
    PaperOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.terminal import print_json, print_message, print_result, show_progress
from headturn.errors import HeadturnError
from headturn.gallery.records import Counts
from headturn.gallery.store import Gallery
from headturn.plurals import count_of

if TYPE_CHECKING:
    from headturn.pipeline.enrolment.portraits import Pick


def enrol(
    name: Annotated[str | None, typer.Argument(help="Who the photos show.")] = None,
    photos: Annotated[list[Path] | None, typer.Argument(metavar="PHOTO...")] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Enrol DIR/Name.jpg and DIR/Name/*.jpg.")
    ] = None,
    pick: Annotated[
        str | None,
        typer.Option(
            metavar="largest|centre|N", help="Which of several faces; N counts from 1, from the left."
        ),
    ] = None,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    paper: PaperOption = False,
) -> None:
    """Learn a person from a photo, or add photos to someone."""
    if bool(name is not None and photos) == bool(folder) or (folder and name is not None):
        raise typer.BadParameter("Give a name and at least one photo, or else --folder DIR.")
    chosen, settings = _parse_pick(pick), settings_from(descriptor, paper)
    from headturn.pipeline.enrolment.folders import named_photos

    named = named_photos(folder) if folder else [(name or "", photo) for photo in photos or ()]
    failures = 0
    with (
        open_recogniser(gallery, settings) as recogniser,
        closing(recogniser.enrol_many(named, chosen)) as outcomes,
    ):
        for (_, photo), outcome in zip(named, outcomes, strict=True):
            if isinstance(outcome, HeadturnError):
                failures += 1
                print_message(str(outcome) if str(photo) in str(outcome) else f"{photo}: {outcome}")
                continue
            print_result(f"{photo}: {outcome.message}")
            if outcome.warning:
                print_message(f"Warning: {outcome.warning}")
    if len(named) > 1:
        print_message(f"Enrolled {len(named) - failures} of {count_of(len(named), 'photo')}.")
    raise typer.Exit(1 if failures else 0)


def people(json: JsonOption = False, gallery: GalleryOption = None) -> None:
    """List who is enrolled."""
    with Gallery(gallery) as opened:
        everyone = opened.people()
    for person in everyone:
        if json:
            print_json({"name": person.name, "photos": person.photos, "added": person.added.isoformat()})
        else:
            print_result(f"{person.name}  ({count_of(person.photos, 'photo')})")
    if not everyone:
        print_message("Nobody is enrolled yet; start with `headturn enrol NAME PHOTO`.")


def rename(old: str, new: str, gallery: GalleryOption = None) -> None:
    """Change someone's name."""
    with Gallery(gallery) as opened:
        print_result(f"Renamed {old} to {opened.rename(old, new).name}.")


def remove(name: str, gallery: GalleryOption = None) -> None:
    """Erase someone, and all their photos, from the gallery."""
    with Gallery(gallery) as opened:
        print_result(f"Removed {opened.remove(name).name}.")


def export(file: Path, force: ForceOption = False, gallery: GalleryOption = None) -> None:
    """Write everyone's name and face crops to a file."""
    from headturn.gallery.archive import export_gallery

    with Gallery(gallery) as opened:
        counts = export_gallery(opened, file, partial(show_progress, "Exporting"), force=force)
    print_result(f"Exported {_in_words(counts)} to {file}.")


def import_(
    file: Path, gallery: GalleryOption = None, descriptor: DescriptorOption = None, paper: PaperOption = False
) -> None:
    """Add the people in an exported file."""
    with open_recogniser(gallery, settings_from(descriptor, paper)) as recogniser:
        counts = recogniser.import_people(file, show_progress)
    print_result(f"Added {_in_words(counts)}.")


def _in_words(counts: Counts) -> str:
    return f"{count_of(counts.people, 'person', 'people')} and {count_of(counts.photos, 'photo')}"


def _parse_pick(text: str | None) -> "Pick":
    if text is None:
        return None
    if text == "largest":
        return "largest"
    if text in ("centre", "center"):
        return "centre"
    if text.isdecimal() and int(text) > 0:
        return int(text)
    raise typer.BadParameter(
        "Use largest, centre, or a face's number from the left, from 1.", param_hint="--pick"
    )
