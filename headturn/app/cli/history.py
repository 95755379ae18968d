"""Commands that read the history of visits, put it right, and say what it keeps."""

import math
import sys
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from headturn.app.cli.options import ForceOption, GalleryOption, JsonOption
from headturn.app.cli.terminal import print_json, print_message, print_result
from headturn.errors import HeadturnError
from headturn.plurals import count_of
lazy from headturn.gallery.history.days import ONE_DAY, Attendance, DaySummary, day_of, days_in, start_of
lazy from headturn.gallery.history.records import Query, Retention, Visit
lazy from headturn.gallery.store import Gallery
lazy from headturn.outputs import visit_tables as tables
lazy from headturn.outputs.csv_files import write_table
lazy from headturn.outputs.visit_tables import clock_text, duration_text, moment_text

_DATE_FORMS = "2027-01-31, 2027-01-31T09:30, today or yesterday"
_TIME_FORMS = "09:30 for today, or 2027-01-31T09:30"

IdArgument = Annotated[int, typer.Argument(metavar="ID", help="The visit's number, from `headturn visits`.")]
EraseOption = Annotated[bool, typer.Option("--force", help="Erase without asking.")]

visits_app = typer.Typer(name="visits", invoke_without_command=True)


@visits_app.callback()
def visits(
    context: typer.Context,
    since: Annotated[str | None, typer.Option(metavar="DATE", help=f"Such as {_DATE_FORMS}.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="A day is included.")] = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Only this person's.")] = None,
    summary: Annotated[
        bool,
        typer.Option("--summary", help="Who came on each day, when, and who did not. Default: today."),
    ] = False,
    json: JsonOption = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write them to a table.")] = None,
    force: ForceOption = False,
    gallery: GalleryOption = None,
) -> None:
    """List who came to a camera and when, or put that right."""
    if context.invoked_subcommand:
        if any(context.params.values()):  # they would be ignored, and another gallery changed
            raise typer.BadParameter(f"Put the options after `{context.invoked_subcommand}`.")
        return
    span = _parse_time(since, "--since", -math.inf), _parse_time(until, "--until", math.inf)
    if span[0] >= span[1]:
        raise typer.BadParameter("--since must come before --until.")
    with _existing(gallery) as opened:
        history = opened.history
        query = Query(*span, None if person is None else opened.enrolled(person).id)
        days = [history.summary(day, query) for day in days_in(query, history.retention().days) if summary]
        if csv:
            columns, rows = (
                (tables.SUMMARY_COLUMNS, (row for day in days for row in tables.summary_rows(day)))
                if summary
                else (tables.VISIT_COLUMNS, map(tables.visit_row, history.visits(query)))
            )
            print_message(f"Saved {count_of(write_table(csv, columns, rows, force=force), 'row')} to {csv}.")
        for day in days:
            (print_message if json or csv else print_result)(_headline(day))
            if json or not csv:
                _print_all(day, json=json)
        if not summary and (json or not csv) and not _print_all(history.visits(query), json=json):
            print_message(f"No visits. {history.retention().in_words()}")


@visits_app.command()
def add(
    name: str,
    start: Annotated[str | None, typer.Argument(help=f"Such as {_TIME_FORMS}. Default: now.")] = None,
    end: Annotated[str | None, typer.Argument(help="A time alone is on the start's day.")] = None,
    gallery: GalleryOption = None,
) -> None:
    """Enter a visit that no camera saw."""
    first = datetime.now() if start is None else _parse_moment(start, "START", date.today())
    last = None if end is None else _parse_moment(end, "END", first.date())
    with _existing(gallery) as opened:
        print_result(f"Added {_in_words(opened.history.add(name, first, last))}")


@visits_app.command()
def reassign(
    visit_id: IdArgument,
    name: Annotated[str, typer.Argument(help="Who it really was. They must be enrolled.")],
    gallery: GalleryOption = None,
) -> None:
    """Give a visit to someone else."""
    with _existing(gallery) as opened:
        print_result(f"Reassigned {_in_words(opened.history.reassign(visit_id, name))}")


@visits_app.command()
def delete(visit_id: IdArgument, force: EraseOption = False, gallery: GalleryOption = None) -> None:
    """Erase one visit."""
    with _existing(gallery) as opened:
        visit = opened.history.visit(visit_id)
        if not force:
            print_message(_in_words(visit))
            _ask_before_erasing("this visit")
        print_result(f"Deleted {_in_words(opened.history.delete(visit))}")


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
    force: EraseOption = False,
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
            _ask_before_erasing("visits")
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


def _ask_before_erasing(what: str) -> None:
    if not sys.stdin.isatty():
        raise HeadturnError(f"That erases {what} for good; add --force to go on.")
    typer.confirm(f"That erases {what} for good. Go on?", abort=True, err=True)


def _parse_moment(text: str, argument: str, day: date) -> datetime:
    if clock := tables.parse_clock(text):
        return datetime.combine(day, clock)
    try:
        moment = datetime.fromisoformat(text.strip())
        day_of(moment.timestamp())
    except ValueError, OverflowError, OSError:
        raise typer.BadParameter(f"Write a time as {_TIME_FORMS}.", param_hint=argument) from None
    return moment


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


def _print_all(lines: Iterable[Visit | Attendance], *, json: bool) -> int:
    count, has_strangers = 0, False
    for each in lines:
        if isinstance(each, Attendance) and each.stranger and not (json or has_strangers):
            has_strangers = True
            print_result("Strangers:")
        print_json(each.as_json()) if json else print_result(_in_words(each))
        count += 1
    return count


def _headline(day: DaySummary) -> str:
    return f"{tables.headline(day)} on {day.day}. {tables.coverage_text(day)}".rstrip()


def _in_words(each: Visit | Attendance) -> str:
    total = f"{duration_text(each.seconds):>11}"
    if isinstance(each, Visit):
        times = f"{moment_text(each.start, live=True)} to {tables.end_text(each)}"
        notes = ", ".join(filter(None, (each.where, tables.by_hand_text(each))))
        return f"{times}  {total}  {each.who}  ({notes})  #{each.id}"
    if not each.visits:
        return f"{each.day} {'did not come':<33}  {each.who}"
    times = f"{clock_text(each.first)} to {clock_text(each.last)}"
    notes = count_of(each.visits, "visit") + ", by hand" * each.by_hand
    return f"{each.day} {times}  {total}  {each.who}  ({notes})"
