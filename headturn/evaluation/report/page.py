"""Putting the report together."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path

from headturn.atomic import write_atomically
from headturn.destinations import Kind, check_destination, explaining_failure
from headturn.evaluation import wording
from headturn.evaluation.findings import Findings
from headturn.evaluation.report.mistakes import mistake_card, worst_mistakes
from headturn.evaluation.report.plots import (
    accuracy_by_angle,
    naming_curve,
    recording_plots,
    score_histogram,
    turn_maps,
)

STYLE_SHEET = Path(__file__).with_name("style.css")
REPORT = Kind("a report by Headturn", re.compile(rb"<!doctype html>.{0,400}<title>Headturn: "))


def check_report_folder(folder: Path, *, force: bool = False) -> Path:
    """Where the page would go, unless that would destroy something."""
    path = folder / "index.html"
    check_destination(path, REPORT, force=force)
    return path


def write_report(runs: Sequence[Findings], folder: Path, *, force: bool = False) -> Path:
    path = check_report_folder(folder, force=force)
    with explaining_failure(path):
        # A file's name need not be valid Unicode.
        write_atomically(path, _page(runs).encode(errors="replace"))
    return path


def _page(runs: Sequence[Findings]) -> str:
    if len(runs) == 1:
        title, body = wording.title(runs[0].figures), _account(runs[0])
    else:
        title = f"{len(runs)} methods on {runs[0].figures['dataset']}"
        body = _comparison(runs) + "".join(
            f"<h1>{escape(wording.title(run.figures))}</h1>{_account(run)}" for run in runs
        )
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Headturn: {escape(title)}</title>"
        f"<style>{STYLE_SHEET.read_text(encoding='utf-8')}</style></head>"
        f"<body><header>Headturn evaluation<h1>{escape(title)}</h1></header>{body}</body></html>\n"
    )


def _comparison(runs: Sequence[Findings]) -> str:
    figures = [run.figures for run in runs]
    notes = "".join(f"<p>{note}</p>" for note in wording.comparison_caveats(figures))
    table = f'<div class="wide">{_table(wording.comparison_table(figures))}</div>{notes}'
    plots = accuracy_by_angle([run for run in figures if run.get("by_yaw")])
    return table + (_section("Side by side", "With everyone enrolled.", plots) if plots else "")


def _account(findings: Findings) -> str:
    """All about one method."""
    figures = findings.figures
    tiles = (f"<div><b>{value}</b>{label}</div>" for label, value in wording.headlines(figures).items())
    notes = (f"<p>{note}</p>" for note in wording.caveats(figures))
    setup = (f"<p><b>{label}:</b> {escape(line)}</p>" for label, line in wording.setup(figures).items())
    return (
        f'<div class="tiles">{"".join(tiles)}</div>'
        f"{''.join(notes)}{''.join(_sections(findings))}<footer>{''.join(setup)}</footer>"
    )


def _sections(findings: Findings) -> list[str]:
    if "error_by_yaw" in findings.figures:
        table = _table(wording.pose_error_table(findings.figures))
        return [_section("Error over yaw", "The angle from the true rotation.", table, "wide")]
    if not findings.ranking:
        return []
    labelled = any(outcome.shot.pose for outcome in findings.ranking)
    cards = [mistake_card(o, findings.crops) for o in worst_mistakes(findings.naming + findings.ranking)]
    sections = [
        _section(
            "Accuracy over yaw and pitch",
            "With everyone enrolled. Positive yaw faces the image's left, and positive pitch looks down. "
            + ("The angles are the data set's." if labelled else "The angles are estimated from each face."),
            turn_maps(findings.ranking),
        ),
        _section(
            "Named against falsely named",
            "A looser threshold gives more names, both right and false.",
            naming_curve(findings.naming) + score_histogram(findings.naming),
        ),
        _section(
            "The worst mistakes",
            "Each probe is beside the person who was nearest to it." if cards else "Every name was right.",
            "".join(cards),
            "cards",
        ),
    ]
    if findings.recordings:
        table = _table(wording.sequence_table(findings.figures))
        plots = "".join(
            recording_plots(name, frames) for name, frames in findings.recordings.items() if frames
        )
        sections += [
            _section(
                "Sequences", "A second recording is probed with the face from the first.", table, "wide"
            ),
            _section("Frame by frame", "Angles are in the colour camera's frame.", plots),
        ]
    return sections


def _section(heading: str, lead: str, content: str, layout: str = "pairs") -> str:
    return f'<section><h2>{heading}</h2><p>{lead}</p><div class="{layout}">{content}</div></section>'


def _table(table: wording.Table) -> str:
    rows = (
        "".join(f"<td>{escape(cell)}</td>" if number else f"<th>{escape(cell)}</th>" for cell in row)
        for number, row in enumerate(table)
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
