"""Commands that open the window."""

from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from headturn.app.cli.options import (
    CsvOption,
    DescriptorOption,
    ForceOption,
    FovOption,
    GalleryOption,
    JsonOption,
    NetworkOption,
    PaperOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.terminal import print_json, print_message, print_result, show_progress
from headturn.app.display import display_problem
from headturn.errors import HeadturnError
from headturn.pipeline.settings import Settings
lazy from headturn.app.gui.launch import run_window
lazy from headturn.pipeline.demo import CREDIT, DemoSource

HEADLESS_FRAMES_PER_PHOTO = 4


def gui(
    source: Annotated[
        str | None,
        typer.Argument(
            help="What to show; by default the saved cameras, or else the last source or a webcam."
        ),
    ] = None,
    csv: CsvOption = None,
    force: ForceOption = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    paper: PaperOption = False,
    fov: FovOption = None,
) -> None:
    """Open the window. `headturn` alone does the same."""
    settings = settings_from(descriptor, paper, fov_deg=fov, network=network)
    if problem := display_problem():
        raise HeadturnError(problem)
    raise typer.Exit(run_window(settings, gallery=gallery, source=source, csv=csv, force=force))


def demo(
    headless: Annotated[bool, typer.Option("--headless", help="Print a tally, and open no window.")] = False,
    json: JsonOption = False,
    gallery: Annotated[Path | None, typer.Option(hidden=True)] = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    paper: PaperOption = False,
) -> None:
    """Watch it work on sample faces. Needs no camera, and leaves your gallery alone."""
    settings = settings_from(descriptor, paper, network=network)
    if not (headless or json):
        if not (problem := display_problem()):
            raise typer.Exit(run_window(settings, demo=True))
        print_message(f"{problem} Running the demo without a window.")
    _print_tally(settings, json)


def _print_tally(settings: Settings, json: bool) -> None:
    with (
        TemporaryDirectory(prefix="headturn-demo-") as folder,
        open_recogniser(Path(folder), settings) as recogniser,
    ):
        source = DemoSource(HEADLESS_FRAMES_PER_PHOTO, show_progress)
        print_message(f"Enrolling {len(source.enrolled)} people from one photo each, then playing others.")
        source.enrol_into(recogniser)
        tally = source.tally(recogniser.replay(source))
    print_message(CREDIT)
    if json:
        print_json(asdict(tally) | {"descriptor": recogniser.descriptor.name})
    else:
        print_result(
            f"Photos of enrolled people: {tally.right} right, {tally.wrong} wrong, {tally.unknown} unknown."
        )
        print_result(f"Photos of strangers: {tally.strangers_named} of {tally.strangers} given a name.")
