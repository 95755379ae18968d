"""Visits and days' summaries as rows of a table, and their times in words."""

from headturn.gallery.history.days import Attendance
from headturn.gallery.history.records import Visit, local_time

# `from` and `to` repeat the times in a form that a spreadsheet reads.
VISIT_COLUMNS = ("name", "stranger", "source", "start", "end", "seconds", "from", "to", "solid")
SUMMARY_COLUMNS = ("day", "name", "stranger", "first", "last", "seconds", "visits", "from", "to")


def visit_row(visit: Visit) -> list[object]:
    fields = visit.as_json() | dict(zip(("from", "to"), span_text(visit), strict=True))
    return [fields[column] for column in VISIT_COLUMNS]


def summary_row(day: Attendance) -> list[object]:
    fields = day.as_json() | {"from": clock_text(day.first), "to": clock_text(day.last)}
    return [fields[column] for column in SUMMARY_COLUMNS]


def span_text(visit: Visit) -> tuple[str, str]:
    return moment_text(visit.start, live=visit.live), moment_text(visit.end, live=visit.live)


def moment_text(time: float, *, live: bool) -> str:
    """The local date and time, or else hours, minutes and seconds into a recording."""
    if live:
        return f"{local_time(time):%Y-%m-%d %H:%M:%S}"
    minutes, tenths = divmod(round(time * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def clock_text(time: float | None) -> str:
    return "" if time is None else f"{local_time(time):%H:%M:%S}"


def duration_text(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    minutes, whole = divmod(round(seconds), 60)
    return f"{minutes} min {whole:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"
