"""The command that adds people."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import (
    DescriptorOption,
    GalleryOption,
    NetworkOption,
    PaperOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.terminal import print_message, print_result, show_progress
from headturn.errors import HeadturnError
from headturn.plurals import count_of
lazy from headturn.pipeline.enrolment.portraits import Pick


def enrol(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Who the photos show.")] = None,
    photos: Annotated[list[Path] | None, typer.Argument(metavar="PHOTO")] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Enrol Name.jpg and Name/*.jpg, in DIR and below it.")
    ] = None,
    pick: Annotated[
        str | None,
        typer.Option(
            metavar="largest|centre|N", help="Which of several faces; N counts from 1, from the left."
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Add a photo that does not look like them.")] = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    paper: PaperOption = False,
) -> None:
    """Learn a person from a photo, or add photos to someone."""
    if (folder and name is not None) or not (folder or photos):
        raise typer.BadParameter("Give a name and at least one photo, or else --folder DIR.")
    if folder and not folder.is_dir():
        raise HeadturnError(f"{folder} is not a folder; check the path.")
    chosen, settings = _parse_pick(pick), settings_from(descriptor, paper, network=network)
    failures = 0
    with open_recogniser(gallery, settings) as recogniser:
        named: Sequence[tuple[str | None, Path]] = [(name, photo) for photo in photos or ()]
        if folder:
            named = recogniser.name_photos(folder, pick=chosen, progress=show_progress)
        with closing(recogniser.enrol_many(named, chosen, force=force)) as outcomes:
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


def _parse_pick(text: str | None) -> Pick:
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
