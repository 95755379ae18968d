"""Commands that read the history of visits, and say what it keeps."""

import math
import sys
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import ForceOption, GalleryOption, JsonOption
from headturn.app.cli.terminal import print_json, print_message, print_result
from headturn.errors import HeadturnError
from headturn.gallery.history.days import ONE_DAY, Attendance, day_of, days_in, start_of
from headturn.gallery.history.records import Query, Retention, Visit
from headturn.gallery.store import Gallery
from headturn.outputs import visit_tables as tables
from headturn.outputs.visit_tables import clock_text, duration_text, moment_text
from headturn.plurals import count_of
lazy from headturn.outputs.csv_files import write_table

_DATE_FORMS = "2027-01-31, 2027-01-31T09:30, today or yesterday"


def visits(
    since: Annotated[str | None, typer.Option(metavar="DATE", help=f"Such as {_DATE_FORMS}.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="A day is included.")] = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's.")] = None,
    summary: Annotated[
        bool,
        typer.Option(
            "--summary", help="Each day's first and last times, totals and absences. Default: today."
        ),
    ] = False,
    json: JsonOption = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them to a table.")] = None,
    force: ForceOption = False,
    gallery: GalleryOption = None,
) -> None:
    """List who came to a camera, and when."""
    span = _parse_time(since, "--since", -math.inf), _parse_time(until, "--until", math.inf)
    if span[0] >= span[1]:
        raise typer.BadParameter("--since must come before --until.")
    with _existing(gallery) as opened:
        history = opened.history
        query = Query(*span, _id_of(opened, person))
        with suppress(HeadturnError):  # a read-only history can be read, and what has expired is not shown
            history.expire()
        days = days_in(query, history.retention().days) if summary else []
        attendances = [each for day in days for each in history.summary(day, query)]
        if csv:
            columns, rows = (
                (tables.SUMMARY_COLUMNS, map(tables.summary_row, attendances))
                if summary
                else (tables.VISIT_COLUMNS, map(tables.visit_row, history.visits(query)))
            )
            print_message(f"Saved {count_of(write_table(csv, columns, rows, force=force), 'row')} to {csv}.")
        if json or not csv:
            count = 0
            for each in attendances if summary else history.visits(query):
                print_json(each.as_json()) if json else print_result(_in_words(each))
                count += 1
            if not count:
                print_message(f"No visits. {history.retention().in_words()}")


def history(
    keep_days: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, help="How long visits are kept; 0 turns the history off."),
    ] = None,
    keep_strangers: Annotated[
        bool | None,
        typer.Option(
            help="Keep strangers' visits, and a picture of each, for up to 7 days.", show_default=False
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Erase every visit.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Erase without asking.")] = False,
    gallery: GalleryOption = None,
) -> None:
    """Show or change what is kept about visits."""
    with Gallery(gallery) as opened:
        kept, before = opened.history, opened.history.retention()
        after = Retention(
            before.days if keep_days is None else keep_days,
            before.strangers if keep_strangers is None else keep_strangers,
        )
        if not force and (clear or after != before) and kept.would_erase(Retention(0) if clear else after):
            if not sys.stdin.isatty():
                raise HeadturnError("That erases visits for good; add --force to go on.")
            typer.confirm("That erases visits for good. Go on?", abort=True, err=True)
        if clear:
            kept.clear()
            print_result("Erased every visit.")
        if after != before:
            kept.set_retention(after)
        print_result(after.in_words())
        print_result(f"The history's file is {kept.path}")


def _existing(folder: Path | None) -> Gallery:
    if folder and not folder.is_dir():
        raise HeadturnError(f"There is no gallery in {folder}; check the folder.")
    return Gallery(folder)


def _id_of(gallery: Gallery, name: str | None) -> int | None:
    if name is None:
        return None
    if person := gallery.person(name):
        return person.id
    raise HeadturnError(f"Nobody called {name} is enrolled; `headturn people` lists the names.")


def _parse_time(text: str | None, option: str, default: float) -> float:
    """A whole day starts `--since` and ends `--until`. Without an offset, times are local."""
    if text is None:
        return default
    named = {"today": date.today(), "yesterday": date.today() - ONE_DAY}
    try:
        try:
            day = named.get(text.strip().casefold()) or date.fromisoformat(text.strip())
        except ValueError:
            moment = datetime.fromisoformat(text.strip()).timestamp()
        else:
            moment = start_of(day + ONE_DAY * (option == "--until"))
        day_of(moment)
    except ValueError, OverflowError, OSError:
        raise typer.BadParameter(f"Write a date as {_DATE_FORMS}.", param_hint=option) from None
    return moment


def _in_words(each: Visit | Attendance) -> str:
    total = f"{duration_text(each.seconds):>11}"
    if isinstance(each, Visit):
        times = f"{moment_text(each.start, live=True)} to {clock_text(each.end)}"
        return f"{times}  {total}  {each.who}  ({each.source})"
    if not each.visits:
        return f"{each.day} {'did not come':<33}  {each.who}"
    times = f"{clock_text(each.first)} to {clock_text(each.last)}"
    return f"{each.day} {times}  {total}  {each.who}  ({count_of(each.visits, 'visit')})"
