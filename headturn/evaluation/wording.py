"""An evaluation's figures as words and tables, for the terminal and the report alike."""

from collections.abc import Sequence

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
_ROTATION_ERRORS = {
    "rotation_error": "Angle from the true rotation",
    "rotation_error_beyond_60": "The same, beyond 60 degrees of yaw",
}
_POSE_ERRORS = {
    "pose_error": "Pose error",
    "pose_error_offset_removed": "Pose error, offset removed",
    "euler_error": "Mean absolute Euler error",
}
_NUMBERS = {
    "representation_error": ("Representation error", 3),
    "fps": ("FPS", 1),
    "ms_per_probe": ("Milliseconds a probe", 2),
}


def percent(share: float | None, decimals: int = 1) -> str:
    return "-" if share is None else f"{share:.{decimals}%}"


def method_title(figures: Figures) -> str:
    """What was run, since one method's name covers several descriptors and protocols."""
    if "rotation_error" in figures:
        return "Head pose"
    if "settings" not in figures:
        return f"whole photos + {figures['method'].upper()} (its paper's protocol)"
    settings = figures["settings"]
    if settings["classifier"] != "cdm":
        return f"{settings['descriptor']} + {settings['classifier'].upper()}"
    if settings["paper"]:
        return "pixels + RLS_CR (as published)"
    remark = " (the default)" if settings["descriptor"] == "learned" else ""
    return f"{settings['descriptor']} + RLS_CR{remark}"


def title(figures: Figures) -> str:
    counts = figures.get("counts", figures)
    people = f"{count_of(counts['people'], 'person', 'people')}, " if "people" in counts else ""
    return f"{method_title(figures)} on {figures['dataset']}: {people}{count_of(counts['probes'], 'probe')}"


def headlines(figures: Figures) -> dict[str, str]:
    """Those of the main figures that were measured, by label."""
    known = {key: value for key, value in figures.items() if value is not None}
    return (
        {label: f"{known[key]:.1f} deg" for key, label in _ROTATION_ERRORS.items() if key in known}
        | {label: percent(known[key]) for key, label in _RATES.items() if key in known}
        | {label: f"{known[key]['mean']:.1f} deg" for key, label in _POSE_ERRORS.items() if key in known}
        | {label: f"{known[key]:.{places}f}" for key, (label, places) in _NUMBERS.items() if key in known}
    )


def caveats(figures: Figures) -> list[str]:
    counts, notes = figures.get("counts", {}), []
    if counts.get("people") == 1:
        notes.append("With one person enrolled, rank-1 only says that the face was found.")
    if failed := counts.get("failed_enrolments"):
        notes.append(f"Photos that could not be enrolled: {failed}. Their owners' probes still count.")
    if "rotation_error" in figures:
        notes.append(
            "Each face is centred first, and a missed one is scored as frontal. One constant rotation is "
            "removed, except from the Euler error."
        )
    return notes


def comparison_table(runs: Sequence[Figures]) -> Table:
    """One row a method."""
    rows = [
        {"Probes": f"{figures.get('counts', figures)['probes']:,}"} | headlines(figures) for figures in runs
    ]
    columns = list(dict.fromkeys(label for row in rows for label in row))
    return [
        ["Method", *columns],
        *(
            [method_title(figures), *(row.get(column, "-") for column in columns)]
            for figures, row in zip(runs, rows, strict=True)
        ),
    ]


def comparison_caveats(runs: Sequence[Figures]) -> list[str]:
    if all("settings" in figures for figures in runs):
        return []
    return ["A paper's protocol has its own split and image size: compare the settings before the figures."]


def pose_error_table(figures: Figures) -> Table:
    bins = figures["error_by_yaw"]
    return [
        ["True yaw, from", *(str(row["degrees"]) for row in bins)],
        ["Probes", *(f"{row['probes']:,}" for row in bins)],
        ["Error, deg", *(f"{row['error']:.1f}" for row in bins)],
    ]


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
        key: figures[key] for key in ("train", "leave_one_out", "image_size") if key in figures
    }
    return {
        label: ", ".join(f"{key} {value}" for key, value in values.items())
        for label, values in (("Settings", settings), ("Versions", figures["versions"]))
        if values
    }
