"""The commands that list and change saved cameras."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import GalleryOption, JsonOption
from headturn.app.cli.terminal import print_json, print_message, print_result
from headturn.plurals import count_of
lazy from headturn.pipeline.cameras.saved import Camera, Cameras

ASK = "-"  # in place of an address, which would stay in the shell's history with its password

NameArgument = Annotated[str, typer.Argument(metavar="NAME")]
IgnoreOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="X,Y,W,H", help="An area to ignore, in fractions of the picture from its top left. Repeat it."
    ),
]

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def cameras(context: typer.Context, json: JsonOption = False, gallery: GalleryOption = None) -> None:
    """List the saved cameras, without their passwords; or add, change or remove one."""
    context.obj = gallery
    if context.invoked_subcommand is None:
        saved = Cameras(gallery).all()
        for camera in saved:
            print_json(camera.as_json()) if json else print_result(_line(camera))
        if not saved:
            print_message("No camera is saved; see `headturn cameras add --help`.")


@app.command()
def add(
    context: typer.Context,
    name: NameArgument,
    address: Annotated[
        str,
        typer.Argument(metavar="ADDRESS", help="A stream's URL, a webcam's number or kinect; - asks for it."),
    ],
    ignore: IgnoreOption = None,
    gallery: GalleryOption = None,
) -> None:
    """Save a camera, for the window and for `watch`."""
    camera = _saved(context, gallery).add(name, _typed(address), ignore or ())
    print_result(f"Saved {_line(camera)}")


@app.command()
def change(
    context: typer.Context,
    name: NameArgument,
    new_name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Its new name.")] = None,
    address: Annotated[
        str | None, typer.Option("--address", metavar="ADDRESS", help="Its new address; - asks for it.")
    ] = None,
    ignore: IgnoreOption = None,
    ignore_nothing: Annotated[bool, typer.Option("--ignore-nothing", help="Remove its areas.")] = False,
    gallery: GalleryOption = None,
) -> None:
    """Rename a camera, or replace its address or its areas to ignore."""
    areas = ignore or ([] if ignore_nothing else None)
    if (new_name, address, areas) == (None, None, None):
        raise typer.BadParameter("Give --name, --address, --ignore or --ignore-nothing.")
    camera = _saved(context, gallery).change(
        name, name=new_name, address=address and _typed(address), ignore=areas
    )
    print_result(f"Saved {_line(camera)}")


@app.command()
def remove(context: typer.Context, name: NameArgument, gallery: GalleryOption = None) -> None:
    """Forget a camera and its password. Its visits stay in the history."""
    print_result(f"Removed {_saved(context, gallery).remove(name).name}.")


def _saved(context: typer.Context, gallery: Path | None) -> Cameras:
    return Cameras(gallery or context.obj)  # --gallery may come before the subcommand


def _typed(address: str) -> str:
    if address != ASK:
        return address
    return (
        str(typer.prompt("Address", hide_input=True, err=True))
        if sys.stdin.isatty()
        else sys.stdin.readline()
    )


def _line(camera: Camera) -> str:
    areas = f"  (ignoring {count_of(len(camera.ignore), 'area')}: {' '.join(map(str, camera.ignore))})"
    return f"{camera.name}  {camera.source}{areas if camera.ignore else ''}"
