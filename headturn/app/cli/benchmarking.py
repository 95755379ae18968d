"""The command that measures speed."""

import os
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from headturn.app.cli.options import (
    ClassifierOption,
    DescriptorOption,
    FastOption,
    GalleryOption,
    JsonOption,
    NetworkOption,
    PaperOption,
    open_recogniser,
    settings_from,
)
from headturn.app.cli.terminal import print_json, print_result, show_progress
from headturn.plurals import count_of
lazy from headturn.evaluation.bench import Benchmark, benchmark
lazy from headturn.pipeline.demo import DemoSource
lazy from headturn.sources.opening import expand_source, open_source

DEMO_FRAMES_PER_PHOTO = 8


def bench(
    source: Annotated[
        str | None, typer.Argument(help="What to play; by default the demo and its people.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Default: every core.")
    ] = None,
    repeat: Annotated[int, typer.Option(min=1, metavar="N", help="Runs to take the median of.")] = 3,
    fast: FastOption = False,
    json: JsonOption = False,
    gallery: GalleryOption = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    classifier: ClassifierOption = "cdm",
    paper: PaperOption = False,
) -> None:
    """Measure frame rate, latency and the time of each stage."""
    settings = settings_from(descriptor, paper, classifier=classifier, network=network)
    if threads:
        os.environ["HEADTURN_THREADS"] = str(threads)
    with ExitStack() as stack:
        demo_gallery = None if source or gallery else Path(stack.enter_context(TemporaryDirectory()))
        recogniser = stack.enter_context(open_recogniser(gallery or demo_gallery, settings))
        demo = partial(DemoSource, DEMO_FRAMES_PER_PHOTO, show_progress)
        if demo_gallery:
            demo().enrol_into(recogniser)
        for text in expand_source(source or ""):
            measured = benchmark(recogniser, partial(open_source, text) if text else demo, repeat, fast)
            print_json(asdict(measured)) if json else _print(measured)


def _print(measured: Benchmark) -> None:
    people = count_of(measured.people, "person", "people")
    stages = ", ".join(f"{stage} {ms:.2f}" for stage, ms in measured.stage_ms.items())
    print_result(f"Source     {measured.source}, {measured.faces_per_frame:.1f} faces a frame")
    print_result(f"Gallery    {people}, {measured.descriptor} descriptor")
    print_result(f"Hardware   {measured.hardware}, {count_of(measured.threads, 'thread')}")
    print_result(f"FPS        {measured.fps:.1f}; without decoding {measured.fps_without_decoding:.1f}")
    print_result(f"Latency    p50 {measured.latency_p50_ms:.1f} ms, p99 {measured.latency_p99_ms:.1f} ms")
    print_result(f"Stages, ms {stages}")
