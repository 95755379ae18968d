"""The command that measures accuracy."""

from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import (
    ClassifierOption,
    DescriptorOption,
    ForceOption,
    FovOption,
    JsonOption,
    NetworkOption,
    PaperOption,
    StrictnessOption,
    settings_from,
)
from headturn.app.cli.terminal import print_json, print_message, print_result, show_progress
from headturn.errors import HeadturnError
from headturn.pipeline.settings import Settings
lazy from headturn.evaluation import wording
lazy from headturn.evaluation.evaluate import Experiment
lazy from headturn.evaluation.findings import Figures
lazy from headturn.evaluation.report.page import check_report_folder, write_report
lazy from headturn.evaluation.wording import Table


def evaluate(
    dataset: Annotated[
        str,
        typer.Argument(
            metavar="DATASET",
            help="pointing04, cfp, lfw, biwi, aflw2000, orl, georgia_tech, yale_b, ar, fei, feret, pie, "
            "or folders (one folder a person).",
        ),
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The data set, as it is distributed.")],
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="M",
            help="cdm, the default, is the product, and paper is it as published; or crc, src, lrc, urc, "
            "set-hull... Give it several times to compare.",
        ),
    ] = None,
    train: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Photos to learn each person from. Default: 1, or the paper's."
        ),
    ] = None,
    json: JsonOption = False,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write an HTML page there.")] = None,
    force: ForceOption = False,
    gallery: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Left alone: a temporary gallery is used.")
    ] = None,
    descriptor: DescriptorOption = None,
    network: NetworkOption = None,
    strictness: StrictnessOption = "balanced",
    classifier: ClassifierOption = "cdm",
    paper: PaperOption = False,
    fov: FovOption = None,
) -> None:
    """Measure accuracy on a data set."""
    settings = settings_from(descriptor, paper, strictness, classifier, fov_deg=fov, network=network)
    try:
        experiments = [
            Experiment(dataset, name, settings, train) for name in dict.fromkeys(method or ["cdm"])
        ]
    except HeadturnError as error:
        raise typer.BadParameter(str(error)) from error
    if report:
        check_report_folder(report, force=force)
    runs = []
    for experiment in experiments:
        if experiment.follows_a_paper and settings != Settings():
            print_message(
                f"{experiment.method} follows its paper on {dataset}, so the product's settings are not used."
            )
        runs.append(experiment.run(folder, show_progress, print_json if json else None))
        print_json(runs[-1].figures) if json else _print_in_words(runs[-1].figures)
        if len(experiments) > 1 and not json:
            print_result("")
    if len(runs) > 1 and not json:
        _print_comparison([run.figures for run in runs])
    if report:
        print_message(f"Wrote {write_report(runs, report, force=force)}.")
    raise typer.Exit(1 if any(run.figures.get("counts", {}).get("unreadable") for run in runs) else 0)


def _print_in_words(figures: Figures) -> None:
    print_result(wording.title(figures))
    for label, value in wording.headlines(figures).items():
        print_result(f"  {label}: {value}")
    tables = [wording.sequence_table(figures)] if "sequences" in figures else []
    tables += [wording.pose_error_table(figures)] if "error_by_yaw" in figures else []
    tables += [wording.angle_table(figures, axis) for axis in ("yaw", "pitch") if figures.get(f"by_{axis}")]
    for table in tables:
        print_result("")
        _print_table(table)
    print_result("")
    for line in wording.caveats(figures) + [": ".join(item) for item in wording.setup(figures).items()]:
        print_result(line)


def _print_comparison(runs: list[Figures]) -> None:
    _print_table(wording.comparison_table(runs))
    for line in wording.comparison_caveats(runs):
        print_result(line)


def _print_table(table: Table) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for label, *cells in table:
        print_result("  ".join([label.ljust(first), *map(str.rjust, cells, widths, strict=False)]))
