"""An evaluation's figures as words and tables, for the terminal and the report alike."""

from headturn.evaluation.findings import Figures
from headturn.plurals import count_of

Table = list[list[str]]  # the first row is the header

_RATES = {
    "rank1": "Rank-1",
    "rank1_within_45_30": "Rank-1 within 45 degrees of pan and 30 of tilt",
    "named": "Named rightly",
    "wrongly_named": "Named wrongly",
    "strangers_named": "Strangers named",
    "faces_not_found": "Faces not found",
}
_POSE_ERRORS = {"pose_error": "Pose error", "pose_error_offset_removed": "Pose error, offset removed"}
_NUMBERS = {
    "representation_error": ("Representation error", 3),
    "fps": ("FPS", 1),
    "ms_per_probe": ("Milliseconds a probe", 2),
}


def percent(share: float | None, decimals: int = 1) -> str:
    return "-" if share is None else f"{share:.{decimals}%}"


def title(figures: Figures) -> str:
    counts = figures.get("counts", figures)
    people, probes = count_of(counts["people"], "person", "people"), count_of(counts["probes"], "probe")
    return f"{figures['method']} on {figures['dataset']}: {people}, {probes}"


def headlines(figures: Figures) -> dict[str, str]:
    """Those of the main figures that were measured, by label."""
    known = {key: value for key, value in figures.items() if value is not None}
    return (
        {label: percent(known[key]) for key, label in _RATES.items() if key in known}
        | {label: f"{known[key]['mean']:.1f} deg" for key, label in _POSE_ERRORS.items() if key in known}
        | {label: f"{known[key]:.{places}f}" for key, (label, places) in _NUMBERS.items() if key in known}
    )


def caveats(figures: Figures) -> list[str]:
    counts, notes = figures.get("counts", {}), []
    if counts.get("people") == 1:
        notes.append("With one person enrolled, rank-1 only says that the face was found.")
    if failed := counts.get("failed_enrolments"):
        notes.append(f"Photos that could not be enrolled: {failed}. Their owners' probes still count.")
    return notes


def sequence_table(figures: Figures) -> Table:
    groups = [
        (f"{row['sequence']} (as {row['person']})" if row["recording"] == "second" else row["sequence"], row)
        for row in figures["sequences"]
    ]
    groups += [
        ("Same recording", figures["same_recording"]),
        ("Second recording", figures["second_recording"]),
    ]
    columns = list(headlines(figures))
    rows = [
        [label, f"{row['frames']:,}", *(headlines(row).get(column, "-") for column in columns)]
        for label, row in groups
        if row["frames"]
    ]
    return [["Sequence", "Frames", *columns], *rows]


def angle_table(figures: Figures, axis: str) -> Table:
    bins = figures[f"by_{axis}"]
    return [
        [axis.capitalize(), *(str(row["degrees"]) for row in bins)],
        ["Probes", *(f"{row['probes']:,}" for row in bins)],
        *([_RATES[key], *(percent(row[key], 0) for row in bins)] for key in ("rank1", "named")),
    ]


def setup(figures: Figures) -> dict[str, str]:
    """The settings and the versions, each as one line."""
    settings = figures.get("settings") or {
        key: figures[key] for key in ("train", "leave_one_out", "image_size")
    }
    return {
        label: ", ".join(f"{key} {value}" for key, value in values.items())
        for label, values in (("Settings", settings), ("Versions", figures["versions"]))
    }
