"""Commands that name faces."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import (
    ClassifierOption,
    CsvOption,
    DescriptorOption,
    FastOption,
    ForceOption,
    FovOption,
    GalleryOption,
    JsonOption,
    NetworkOption,
    PaperOption,
    RealtimeOption,
    SourcesArgument,
    StrictnessOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.terminal import print_json, print_message, print_result
from headturn.app.signals import ending_on_signals, exit_code
from headturn.destinations import CannotWrite, Refused
from headturn.errors import HeadturnError
from headturn.plurals import count_of
lazy from headturn.app.annotated_video import AnnotatedVideo
lazy from headturn.app.cli.printers import InViewPrinter, JsonPrinter
lazy from headturn.outputs.csv_files import FaceTable
lazy from headturn.outputs.sink import Sink, Sinks
lazy from headturn.outputs.visit_tables import duration_text
lazy from headturn.pipeline.recogniser import Recogniser
lazy from headturn.pipeline.results import FaceResult
lazy from headturn.pipeline.summary import Summary
lazy from headturn.sources.addresses import label_of
lazy from headturn.sources.opening import expand_source, is_live, open_source
lazy from headturn.sources.photo_folders import photo_files


def identify(
    paths: Annotated[list[Path], typer.Argument(metavar="PHOTO_OR_FOLDER")],
    json: JsonOption = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    strictness: StrictnessOption = "balanced",
    classifier: ClassifierOption = "cdm",
    paper: PaperOption = False,
    fov: FovOption = None,
) -> None:
    """Name the faces in photos."""
    settings = settings_from(descriptor, paper, strictness, classifier, fov_deg=fov, network=network)
    # An empty folder stands for itself, and so gets an error of its own.
    photos = [photo for path in paths for photo in (path.is_dir() and photo_files(path)) or [path]]
    failed = False
    with (
        open_recogniser(gallery, settings) as recogniser,
        closing(recogniser.identify_many(photos)) as outcomes,
    ):
        warn_if_nobody(recogniser)
        for photo, outcome in zip(photos, outcomes, strict=True):
            if isinstance(outcome, HeadturnError):
                failed = True
                message = (
                    f"{photo} holds no photos; choose another folder." if photo.is_dir() else str(outcome)
                )
                print_json({"file": str(photo), "error": message}) if json else print_message(message)
            elif json:
                print_json({"file": str(photo), "faces": [face.as_json() for face in outcome]})
            else:
                print_result(f"{photo}: {'; '.join(map(_in_words, outcome)) or 'no face'}")
    raise typer.Exit(1 if failed else 0)


def replay(
    sources: SourcesArgument,
    json: JsonOption = False,
    csv: CsvOption = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the frames with names drawn in.")
    ] = None,
    force: ForceOption = False,
    realtime: RealtimeOption = False,
    fast: FastOption = False,
    no_tracking: Annotated[bool, typer.Option("--no-tracking", help="Treat each frame as a photo.")] = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    strictness: StrictnessOption = "balanced",
    classifier: ClassifierOption = "cdm",
    paper: PaperOption = False,
    fov: FovOption = None,
) -> None:
    """Name the faces in a recording or a camera, and report FPS."""
    settings = settings_from(descriptor, paper, strictness, classifier, fov_deg=fov, network=network)
    if any(map(is_live, sources[:-1])):
        raise typer.BadParameter(
            "Nothing can follow a camera or a stream; `headturn watch` takes several at once."
        )
    files = _file_sinks(csv, video, sources, force=force, nearest=paper)
    failed = False
    with (
        open_recogniser(gallery, settings) as recogniser,
        ending_on_signals(),
        Sinks([*files, JsonPrinter() if json else InViewPrinter()]) as sinks,
    ):
        warn_if_nobody(recogniser)
        recogniser.warm_up()
        for text in (sequence for source in sources for sequence in expand_source(source)):
            summary = Summary(label_of(text))
            try:
                source = open_source(text)
                with closing(
                    recogniser.replay(source, realtime=realtime, fast=fast, tracking=not no_tracking)
                ) as results:
                    for result in summary.counting(results, source):
                        sinks.write(result, source)
            except CannotWrite:
                raise
            except HeadturnError as error:
                failed = True
                print_message(str(error))
                if summary.frames or summary.skipped:
                    _report(summary, json)
            except KeyboardInterrupt as stop:  # the way to stop a camera
                _report(summary, json)
                code = int(failed or summary.skipped > 0)
                raise typer.Exit(code if summary.frames and source.live else exit_code(stop)) from None
            else:
                failed |= summary.skipped > 0
                _report(summary, json)
    raise typer.Exit(1 if failed else 0)


def _file_sinks(
    csv: Path | None, video: Path | None, sources: list[str], *, force: bool, nearest: bool
) -> list[Sink]:
    sinks: list[Sink] = []
    try:
        if csv:
            sinks.append(FaceTable(csv, force=force, sources=[*sources, video or ""]))
        if video:
            sinks.append(AnnotatedVideo(video, force=force, sources=sources, nearest=nearest))
    except Refused as error:
        raise typer.BadParameter(str(error)) from error
    return sinks


def _report(summary: Summary, json: bool) -> None:
    if json:
        print_json(summary.as_json())
        return
    print_result(
        f"{summary.source}: {count_of(summary.frames, 'frame')} in {summary.seconds:.1f} s, "
        f"{summary.fps:.1f} FPS"
    )
    if summary.skipped:
        print_result(f"  {count_of(summary.skipped, 'damaged frame')} skipped")
    for name, seconds in sorted(summary.seconds_seen.items(), key=lambda seen: (seen[0] is None, -seen[1])):
        print_result(f"  {name or 'unknown'}: {duration_text(seconds)}")


def _in_words(face: FaceResult) -> str:
    who = face.name or (f"unknown, nearest {face.best}" if face.best else "unknown")
    similarity = f"similarity {face.score:.2f}, " if face.best else ""
    return f"{who} ({similarity}yaw {face.pose.yaw:z.0f}, pitch {face.pose.pitch:z.0f})"


def warn_if_nobody(recogniser: Recogniser) -> None:
    if not len(recogniser.refresh()):
        print_message("Nobody is enrolled, so every face is unknown; start with `headturn enrol NAME PHOTO`.")
