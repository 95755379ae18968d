"""Visits and days' summaries as rows of a table, and their times in words."""

from collections.abc import Iterator
from datetime import time

from headturn.gallery.history.days import DaySummary, day_of
from headturn.gallery.history.records import Visit, local_time

# `from` and `to` repeat the times in a form that a spreadsheet reads.
VISIT_COLUMNS = (
    "name", "stranger", "source", "start", "end", "seconds", "from", "to", "solid", "camera", "by_hand", "id",
)  # fmt: skip
SUMMARY_COLUMNS = (
    "day", "name", "stranger", "first", "last", "seconds", "visits", "from", "to", "attendance", "by_hand",
)  # fmt: skip
_GAPS = {
    "not watched": "No camera was watching with the history on, so nobody is marked absent.",
    "not kept whole": "The history of this day is not kept whole, so nobody is marked absent.",
}


def visit_row(visit: Visit) -> list[object]:
    fields = visit.as_json() | dict(zip(("from", "to"), span_text(visit), strict=True))
    return [fields[column] for column in VISIT_COLUMNS]


def summary_rows(summary: DaySummary) -> Iterator[list[object]]:
    """A day that cannot say who was absent starts with a row that says why, and has no name."""
    if summary.gap:
        note = {"day": summary.day.isoformat(), "attendance": summary.gap}
        yield [note.get(column) for column in SUMMARY_COLUMNS]
    for each in summary:
        attendance = "stranger" if each.stranger else "present" if each.visits else "absent"
        words = {"from": clock_text(each.first), "to": clock_text(each.last), "attendance": attendance}
        fields = each.as_json() | words
        yield [fields[column] for column in SUMMARY_COLUMNS]


def headline(summary: DaySummary) -> str:
    came = len(summary.came)
    if summary.gap:
        return f"At least {came} came" if came else "No record"
    return f"{came} of {came + len(summary.absent)} came"


def coverage_text(summary: DaySummary) -> str:
    """What the headline rests on."""
    if summary.gap:
        return _GAPS[summary.gap]
    if not (spans := summary.watched):
        return ""
    hours = f"from {clock_text(spans[0].start)} to {clock_text(spans[-1].end - 1)}"
    total = duration_text(sum(span.end - span.start for span in spans))
    return f"Watched {hours}." if len(spans) == 1 else f"Watched for {total} in all, {hours}."


def end_text(visit: Visit) -> str:
    """A camera's visit needs its end's date only if it started on another day."""
    return clock_text(visit.end) if day_of(visit.end) == day_of(visit.start) else span_text(visit)[1]


def by_hand_text(visit: Visit) -> str:
    return ("changed by hand" if visit.source else "entered by hand") * visit.by_hand


def span_text(visit: Visit) -> tuple[str, str]:
    return moment_text(visit.start, live=visit.live), moment_text(visit.end, live=visit.live)


def moment_text(at: float, *, live: bool) -> str:
    """The local date and time, or else hours, minutes and seconds into a recording."""
    if live:
        return f"{local_time(at):%Y-%m-%d %H:%M:%S}"
    minutes, tenths = divmod(round(at * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def clock_text(at: float | None) -> str:
    return "" if at is None else f"{local_time(at):%H:%M:%S}"


def parse_clock(text: str) -> time | None:
    """From such as 9:30 or 09:30:15."""
    try:
        return time.strptime(text.strip(), "%H:%M:%S" if text.count(":") == 2 else "%H:%M")
    except ValueError:
        return None


def duration_text(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, whole = divmod(round(seconds), 60)
    return f"{minutes} min {whole:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"
