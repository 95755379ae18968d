"""Options that several commands share, and the recogniser that they describe."""

from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.terminal import show_progress
from headturn.errors import HeadturnError
from headturn.pipeline.settings import ClassifierName, DescriptorName, Settings, Strictness
lazy from headturn.pipeline.recogniser import Recogniser

GalleryOption = Annotated[
    Path | None, typer.Option("--gallery", metavar="DIR", help="The gallery's folder, in place of your own.")
]
DescriptorOption = Annotated[
    DescriptorName | None,
    typer.Option(help="What faces are compared by. Default: learned, if its model is there."),
]
NetworkOption = Annotated[
    Path | None,
    typer.Option(
        "--network", metavar="FILE.onnx", help="Name faces with an ArcFace-style network of your own."
    ),
]
StrictnessOption = Annotated[Strictness, typer.Option(help="How sure a name must be.")]
ClassifierOption = Annotated[
    ClassifierName,
    typer.Option(metavar="NAME", help="What ranks the people in the pose's block: cdm, crc, src..."),
]
PaperOption = Annotated[bool, typer.Option("--paper", help="Run the method as it was published.")]
FovOption = Annotated[
    float | None,
    typer.Option(
        "--fov", metavar="DEGREES", help="The camera's field of view along its longer side. Default: 62."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Write one JSON object a line.")]
CsvOption = Annotated[
    Path | None, typer.Option("--csv", metavar="FILE", help="Write one row for each face of each frame.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace a file that Headturn did not write.")]
SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE",
        help="A camera's number, kinect, a video, a URL, or a folder of images or of Biwi.",
    ),
]
RealtimeOption = Annotated[bool, typer.Option("--realtime", help="Play recordings at their own speed.")]
FastOption = Annotated[
    bool, typer.Option("--fast", help="Describe settled faces, and look for new ones, less often.")
]


def settings_from(
    descriptor: DescriptorName | None,
    paper: bool,
    strictness: Strictness = "balanced",
    classifier: ClassifierName = "cdm",
    fov_deg: float | None = None,
    *,
    network: Path | None = None,
) -> Settings:
    try:
        return Settings(descriptor, strictness, classifier, paper, fov_deg, network)
    except HeadturnError as error:
        raise typer.BadParameter(str(error)) from error


def open_recogniser(gallery: Path | None, settings: Settings) -> Recogniser:
    return Recogniser(gallery, settings, show_progress)
