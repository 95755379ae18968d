"""Commands that check the installation."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from headturn.app.cli.options import GalleryOption
from headturn.app.cli.terminal import print_message, print_result, show_progress
from headturn.errors import HeadturnError
from headturn.plurals import count_of
lazy from headturn.app.display import display_problem
lazy from headturn.gallery.store import Gallery
lazy from headturn.models.installing import install_models
lazy from headturn.models.runtime import openvino_core
lazy from headturn.models.store import MODELS, ModelUnavailable, find_model, model_path
lazy from headturn.pipeline.recogniser import Recogniser
lazy from headturn.sources.kinect import kinect_problem
lazy from headturn.sources.webcam import list_cameras


class Finding(NamedTuple):
    subject: str
    text: str
    verdict: str = "ok"  # "note": something optional is missing. "FIX": the main job is hurt.


def models(
    origins: Annotated[
        list[Path] | None,
        typer.Option(
            "--from", metavar="FILE_OR_FOLDER", help="Install files that you have, and download nothing."
        ),
    ] = None,
) -> None:
    """Fetch and verify every model, and say where each is."""
    if origins:
        return _install(origins)
    failed = False
    for model in MODELS:
        try:
            print_result(f"{model_path(model, show_progress, retry=True)}  ({model.licence}, verified)")
        except ModelUnavailable as error:
            failed = True
            print_message(str(error))
    raise typer.Exit(1 if failed else 0)


def _install(origins: list[Path]) -> None:
    for model, path in install_models(origins).items():
        print_result(f"{path}  ({model.licence}, verified)")
    for model in MODELS:
        if not find_model(model):
            print_message(f"Not installed yet: {model.file_name}, from {model.origin}.")


def doctor(gallery: GalleryOption = None) -> None:
    """Check the installation, and say how to fix each problem."""
    findings = [*_models(), _gallery(gallery)]
    if all(finding.verdict == "ok" for finding in findings):  # so nothing is downloaded
        findings += _photos(gallery)
    findings += _devices()
    for finding in findings:
        print_result(f"{finding.verdict:<5}{finding.subject:<9}{finding.text}")
    raise typer.Exit(1 if any(finding.verdict == "FIX" for finding in findings) else 0)


def _models() -> Iterator[Finding]:
    for model in MODELS:
        if path := find_model(model):
            yield Finding("Model", str(path))
        else:
            fix = f"run `headturn models`, or get it from {model.origin} and add --from FILE"
            yield Finding("Model", f"{model.file_name} is missing or damaged; {fix}.", "FIX")


def _gallery(folder: Path | None) -> Finding:
    try:
        with Gallery(folder) as gallery:
            people = count_of(len(gallery.people()), "person", "people")
            return Finding("Gallery", f"{people} in {gallery.path}")
    except HeadturnError as error:
        return Finding("Gallery", str(error), "FIX")


def _photos(folder: Path | None) -> Iterator[Finding]:
    """Stored photos that give no name."""
    try:
        with Recogniser(folder, progress=show_progress) as recogniser:
            unfit, people = recogniser.unfit_photos(), recogniser.people()
    except HeadturnError as error:
        yield Finding("Photo", str(error), "FIX")
        return
    fit_counts = Counter({person.id: person.photos for person in people})
    fit_counts.subtract(photo.person_id for photo in unfit)
    for photo in sorted(unfit):
        is_last = fit_counts[photo.person_id] <= 0
        fix = f"remove it with `headturn remove NAME --photo {photo.id}`"
        if is_last:
            fix = f"enrol a clear one, and {fix}"
        text = f"Photo {photo.id} of {photo.name} is too poor to give a name; {fix}."
        yield Finding("Photo", text, "FIX" if is_last else "note")


def _devices() -> Iterator[Finding]:
    yield Finding("OpenVINO", ", ".join(openvino_core().available_devices))
    cameras = list_cameras()
    for camera in cameras:
        yield Finding("Camera", f"{camera.number}: {camera.name}")
    if not cameras:
        yield Finding("Camera", "None found; plug one in, or use a video or `headturn demo`.", "note")
    for subject, problem in (("Kinect", kinect_problem()), ("Window", display_problem())):
        yield Finding(subject, problem, "note") if problem else Finding(subject, "ready")
