"""The report's captioned figures."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle, product

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from headturn.core.arrays import Floats
from headturn.evaluation.biwi import frame_number
from headturn.evaluation.findings import Figures
from headturn.evaluation.outcomes import BIN_DEG, Outcome, Rates, by_turn
from headturn.evaluation.report.charts import FOURTH, MARKED, OURS, THIRD, captioned, new_chart
from headturn.evaluation.wording import method_title

THRESHOLDS = np.linspace(1, 0, 401)
SCORE_EDGES = np.linspace(0, 1, 26)
# From orange to blue, which colour-blind eyes tell apart. The last few percent matter most.
HEAT = LinearSegmentedColormap.from_list("heat", ["#f48442", "#bfdef5"], gamma=2)
INK_ON_HEAT = "#1b2330"


def accuracy_by_angle(runs: Sequence[Figures]) -> str:
    """One line a method."""
    if not runs:
        return ""
    charts = []
    for axis, (key, label) in product(
        ("yaw", "pitch"), {"rank1": "Rank-1", "named": "Named rightly"}.items()
    ):
        axes = new_chart(f"{axis.capitalize()}, degrees", f"{label}, %", 3.8)
        axes.set_ylim(-3, 103)
        # Methods often agree, and dashes let one line show through another.
        styles = zip(cycle(("-", "--", ":")), cycle((OURS, MARKED, THIRD, FOURTH)))
        for figures, (dashes, colour) in zip(runs, styles, strict=False):
            points = [(row["degrees"], 100 * (row[key] or 0)) for row in figures[f"by_{axis}"]]
            axes.plot(*np.transpose(points), f".{dashes}", color=colour, label=method_title(figures))
        charts.append(captioned(axes, f"{label}, over {axis}."))
    return "".join(charts)


def turn_maps(outcomes: Sequence[Outcome]) -> str:
    groups = {turn: (Rates.of(group), len(group)) for turn, group in by_turn(outcomes).items()}
    if not groups:
        return "<p>No face was found.</p>"
    ranked = {turn: (rates.rank1 or 0, probes) for turn, (rates, probes) in groups.items()}
    named = {turn: (rates.named or 0, probes) for turn, (rates, probes) in groups.items()}
    return _heat_map(ranked, "Rank-1") + _heat_map(named, "Named rightly")


def _heat_map(cells: Mapping[tuple[int, int], tuple[float, int]], subject: str) -> str:
    """cells: for each yaw and pitch, a share and how many probes it is of."""
    yaws, pitches = (range(min(angles), max(angles) + 1, BIN_DEG) for angles in zip(*cells, strict=True))
    axes = new_chart("Yaw, degrees", "Pitch", 0.7 + 0.42 * len(pitches))
    for (yaw, pitch), (share, probes) in cells.items():
        side = 0.94 * BIN_DEG
        axes.bar(yaw, side, side, bottom=pitch - side / 2, color=HEAT(float(share)))
        axes.text(yaw, pitch, f"{100 * share:.0f}", ha="center", color=INK_ON_HEAT)
        axes.text(yaw, pitch + 0.35 * BIN_DEG, str(probes), ha="center", color=INK_ON_HEAT, size=6)
    axes.set(xticks=yaws, yticks=pitches, xmargin=0)
    axes.invert_yaxis()
    axes.grid(visible=False)
    return captioned(axes, f"{subject}, %, above the number of probes.")


def naming_curve(outcomes: Sequence[Outcome]) -> str:
    """Without strangers, a false name can only be another enrolled person's."""
    known = [outcome for outcome in outcomes if not outcome.stranger]
    strangers = [outcome for outcome in outcomes if outcome.stranger]

    def percent_above(group: Sequence[Outcome], *, right: bool) -> list[float]:
        scores = _scores(group, right=right)
        return [100 * int(np.count_nonzero(scores >= least)) / len(group) for least in THRESHOLDS]

    rates = Rates.of(outcomes)
    falsely = 100 * ((rates.strangers_named if strangers else rates.wrongly_named) or 0)
    named = 100 * (rates.named or 0)
    widest, lowest = 10 * math.ceil((falsely + 1) / 10), 90 if named >= 95 else 50 if named >= 60 else 0
    axes = new_chart("Strangers named, %" if strangers else "Named wrongly, %", "Named rightly, %")
    axes.plot(percent_above(strangers or known, right=False), percent_above(known, right=True), color=OURS)
    axes.plot(falsely, named, "o", color=MARKED, clip_on=False)
    axes.set(xlim=(-widest / 100, widest), ylim=(lowest, 100 + (100 - lowest) / 100))
    return captioned(
        axes,
        "The dot is what Headturn decided. The line is what each fixed threshold on the score would give.",
    )


def score_histogram(outcomes: Sequence[Outcome]) -> str:
    axes = new_chart("Score", "Probes, %")
    for colour, right in (OURS, True), (MARKED, False):
        scores = _scores(outcomes, right=right)
        shares = 100 * np.histogram(scores.clip(0, 1), SCORE_EDGES)[0] / max(len(scores), 1)
        axes.stairs(shares, SCORE_EDGES, fill=True, facecolor=(colour, 0.2), edgecolor=colour, linewidth=1.5)
    return captioned(
        axes, "Scores when the nearest person is the right one, in blue, and when not, in orange."
    )


def recording_plots(sequence: str, outcomes: Sequence[Outcome]) -> str:
    frames = {frame_number(outcome.shot): outcome for outcome in outcomes}
    errors = {n: error for n, o in frames.items() if (error := o.answer.representation_error) is not None}
    unnamed = [number for number, outcome in frames.items() if not outcome.named_rightly]
    fit = new_chart("Frame", "Representation error", 2.4)
    fit.plot(list(errors), list(errors.values()), color=OURS)
    fit.plot(unnamed, [errors.get(number, 1) for number in unnamed], ".", color=MARKED)
    fit.set_ylim(0, 1.03)
    turns = new_chart("Frame", "Degrees", 2.4)
    turns.set(yticks=range(-90, 91, 45), ylim=(-95, 95))
    for axis, colour in enumerate((OURS, MARKED)):
        true = [o.shot.pose[axis] if o.shot.pose else math.nan for o in frames.values()]
        estimated = [o.answer.pose[axis] if o.answer.pose else math.nan for o in frames.values()]
        turns.plot(list(frames), true, color=colour, linewidth=5, alpha=0.22)
        turns.plot(list(frames), estimated, color=colour)
    return captioned(fit, f"Sequence {sequence}: dots are frames without the right name.") + captioned(
        turns, "Yaw in blue and pitch in orange; the truth is the pale band."
    )


def _scores(outcomes: Sequence[Outcome], *, right: bool) -> Floats:
    return np.array([o.answer.score for o in outcomes if o.answer.best and o.ranked_first == right])
