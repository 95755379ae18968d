"""Commands that change or list the gallery."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import (
    DescriptorOption,
    ForceOption,
    GalleryOption,
    JsonOption,
    NetworkOption,
    PaperOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.terminal import print_json, print_message, print_result, show_progress
from headturn.app.sentences import people_and_photos
from headturn.errors import HeadturnError
from headturn.pipeline.settings import Settings
from headturn.plurals import count_of
lazy from headturn.gallery.archive import export_gallery
lazy from headturn.gallery.store import Gallery
lazy from headturn.pipeline.enrolment.review import ReviewedPhoto

PHOTO_HELP = "The photo's id, from `headturn photos NAME`."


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


def photos(
    name: str,
    json: JsonOption = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write each face to DIR/ID.jpg in a new folder, to look at."),
    ] = None,
    gallery: GalleryOption = None,
) -> None:
    """List someone's photos, and say what is wrong with any."""
    with Gallery(gallery) as opened:
        opened.photo_ids(name)  # a mistyped name should not wait for the models
    with open_recogniser(gallery, Settings()) as recogniser:
        reviewed = recogniser.photos(name)
    if save:
        _save_crops(reviewed, save)
    for photo in reviewed:
        if json:
            print_json(photo.as_json())
        else:
            angles = f"yaw {photo.pose.yaw:+.0f}, pitch {photo.pose.pitch:+.0f}" if photo.pose else ""
            print_result("  ".join(filter(None, (str(photo.id), angles, photo.problem))))


def rename(old: str, new: str, gallery: GalleryOption = None) -> None:
    """Change someone's name."""
    with Gallery(gallery) as opened:
        print_result(f"Renamed {old} to {opened.rename(old, new).name}.")


def move(
    name: str,
    to: Annotated[str, typer.Argument(help="Who the photo really shows. They may be new.")],
    photo: Annotated[int, typer.Option(metavar="ID", help=PHOTO_HELP)],
    gallery: GalleryOption = None,
) -> None:
    """Give one of someone's photos to another person."""
    with Gallery(gallery) as opened:
        print_result(opened.move_photo(name, photo, to).message)


def merge(
    name: Annotated[str, typer.Argument(metavar="FROM", help="The name that goes.")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The name that stays.")],
    gallery: GalleryOption = None,
) -> None:
    """Make two names one person, with the photos and visits of both."""
    with Gallery(gallery) as opened:
        print_result(opened.merge(name, into).message)


def remove(
    name: str,
    photo: Annotated[
        int | None, typer.Option(metavar="ID", help=f"Erase only this photo. {PHOTO_HELP}")
    ] = None,
    gallery: GalleryOption = None,
) -> None:
    """Erase someone and all their photos from the gallery, or one of their photos."""
    with Gallery(gallery) as opened:
        if photo is None:
            print_result(f"Removed {opened.remove(name).name}.")
        else:
            print_result(opened.remove_photo(name, photo).message)


def export(file: Path, force: ForceOption = False, gallery: GalleryOption = None) -> None:
    """Write everyone's name and face crops to a file."""
    with Gallery(gallery) as opened:
        counts = export_gallery(opened, file, partial(show_progress, "Exporting"), force=force)
    print_result(f"Exported {people_and_photos(counts)} to {file}.")


def import_(
    file: Path,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    paper: PaperOption = False,
) -> None:
    """Add the people in an exported file."""
    with open_recogniser(gallery, settings_from(descriptor, paper, network=network)) as recogniser:
        counts = recogniser.import_people(file, show_progress)
    print_result(f"Added {people_and_photos(counts)}.")


def _save_crops(reviewed: list[ReviewedPhoto], folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True)
        for photo in reviewed:
            if photo.crop:
                (folder / f"{photo.id}.jpg").write_bytes(photo.crop)
    except OSError as error:
        raise HeadturnError(f"{folder} cannot be made ({error.strerror}); choose another name.") from error
