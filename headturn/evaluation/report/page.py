"""Putting the report together."""

from html import escape
from pathlib import Path

from headturn.atomic import write_atomically
from headturn.errors import HeadturnError
from headturn.evaluation import wording
from headturn.evaluation.findings import Findings
from headturn.evaluation.report.mistakes import mistake_card, worst_mistakes
from headturn.evaluation.report.plots import naming_curve, recording_plots, score_histogram, turn_maps

STYLE_SHEET = Path(__file__).with_name("style.css")


def write_report(findings: Findings, folder: Path) -> Path:
    path = folder / "index.html"
    try:
        # A file's name need not be valid Unicode.
        write_atomically(path, _page(findings).encode(errors="replace"))
    except OSError as error:
        raise HeadturnError(f"{path} cannot be written ({error.strerror}); choose another folder.") from None
    return path


def _page(findings: Findings) -> str:
    figures = findings.figures
    title = escape(wording.title(figures))
    tiles = (f"<div><b>{value}</b>{label}</div>" for label, value in wording.headlines(figures).items())
    notes = (f"<p>{note}</p>" for note in wording.caveats(figures))
    setup = (f"<p><b>{label}:</b> {escape(line)}</p>" for label, line in wording.setup(figures).items())
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Headturn: {title}</title><style>{STYLE_SHEET.read_text(encoding='utf-8')}</style></head>"
        f'<body><header>Headturn evaluation<h1>{title}</h1></header><div class="tiles">{"".join(tiles)}</div>'
        f"{''.join(notes)}{''.join(_sections(findings))}<footer>{''.join(setup)}</footer></body></html>\n"
    )


def _sections(findings: Findings) -> list[str]:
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
