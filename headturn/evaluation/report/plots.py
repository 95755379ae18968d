"""The report's captioned figures."""

import math
from collections.abc import Sequence
from html import escape

import numpy as np

from headturn.core.arrays import Floats
from headturn.evaluation.biwi import frame_number
from headturn.evaluation.outcomes import Outcome, Rates, by_turn
from headturn.evaluation.report.charts import Axis, Plot, heat_map

THRESHOLDS = np.linspace(1, 0, 401)
SCORE_EDGES = np.linspace(0, 1, 26)


def turn_maps(outcomes: Sequence[Outcome]) -> str:
    groups = {turn: (Rates.of(group), len(group)) for turn, group in by_turn(outcomes).items()}
    if not groups:
        return "<p>No face was found.</p>"
    ranked = {turn: (rates.rank1 or 0, probes) for turn, (rates, probes) in groups.items()}
    named = {turn: (rates.named or 0, probes) for turn, (rates, probes) in groups.items()}
    return _figure(heat_map(ranked), "Rank-1, %") + _figure(heat_map(named), "Named rightly, %")


def naming_curve(outcomes: Sequence[Outcome]) -> str:
    """Without strangers, a false name can only be another enrolled person's."""
    known = [outcome for outcome in outcomes if not outcome.stranger]
    strangers = [outcome for outcome in outcomes if outcome.stranger]

    def percent_above(group: Sequence[Outcome], *, right: bool) -> list[float]:
        scores = _scores(group, right=right)
        return [100 * int(np.count_nonzero(scores >= least)) / len(group) for least in THRESHOLDS]

    curve = zip(percent_above(strangers or known, right=False), percent_above(known, right=True), strict=True)
    rates = Rates.of(outcomes)
    falsely = 100 * ((rates.strangers_named if strangers else rates.wrongly_named) or 0)
    named = 100 * (rates.named or 0)
    widest, lowest = 10 * math.ceil((falsely + 1) / 10), 90 if named >= 95 else 50 if named >= 60 else 0
    plot = Plot(
        Axis("Strangers named, %" if strangers else "Named wrongly, %", range(0, widest + 1, widest // 5)),
        Axis("Named rightly, %", range(lowest, 101, (100 - lowest) // 5)),
        height=280,
    )
    in_view = [(x, y) for x, y in curve if x <= widest and y >= lowest]
    return _figure(
        plot.svg(plot.line(in_view, "ours"), plot.dots([(falsely, named)], "marked", 5)),
        "The dot is what Headturn decided. The line is what each fixed threshold on the score would give.",
    )


def score_histogram(outcomes: Sequence[Outcome]) -> str:
    shares = {}
    for style, right in ("ours", True), ("marked", False):
        scores = _scores(outcomes, right=right)
        shares[style] = 100 * np.histogram(scores.clip(0, 1), SCORE_EDGES)[0] / max(len(scores), 1)
    step = math.ceil(max(np.max(list(shares.values())), 1) / 5)
    plot = Plot(
        Axis("Score", SCORE_EDGES[::5].tolist()), Axis("Probes, %", range(0, 5 * step + 1, step)), 280
    )
    outlines = (
        plot.line(zip(SCORE_EDGES.repeat(2), [0, *heights.repeat(2), 0], strict=True), f"{style} filled")
        for style, heights in shares.items()
    )
    return _figure(
        plot.svg(*outlines),
        "Scores when the nearest person is the right one, in blue, and when not, in orange.",
    )


def recording_plots(sequence: str, outcomes: Sequence[Outcome]) -> str:
    frames = {frame_number(outcome.shot): outcome for outcome in outcomes}
    step = max(math.ceil(max(frames) / 5), 1)
    across = Axis("Frame", range(0, 5 * step + 1, step))
    errors = {n: error for n, o in frames.items() if (error := o.answer.representation_error) is not None}
    unnamed = [(n, errors.get(n, 1)) for n, outcome in frames.items() if not outcome.named_rightly]
    plot = Plot(across, Axis("Representation error", (0, 0.25, 0.5, 0.75, 1)), height=190)
    figures = _figure(
        plot.svg(plot.line(errors.items(), "ours"), plot.dots(unnamed, "marked", 2)),
        f"Sequence {sequence}: dots are frames without the right name.",
    )
    plot = Plot(across, Axis("Degrees", range(-90, 91, 45)), height=190)
    lines = []
    for axis, style in enumerate(("ours", "marked")):
        true = ((n, o.shot.pose[axis]) for n, o in frames.items() if o.shot.pose)
        estimated = ((n, o.answer.pose[axis]) for n, o in frames.items() if o.answer.pose)
        lines += [plot.line(true, f"{style} true"), plot.line(estimated, style)]
    return figures + _figure(plot.svg(*lines), "Yaw in blue and pitch in orange; the truth is the pale band.")


def _scores(outcomes: Sequence[Outcome], *, right: bool) -> Floats:
    return np.array([o.answer.score for o in outcomes if o.answer.best and o.ranked_first == right])


def _figure(svg: str, caption: str) -> str:
    return f"<figure>{svg}<figcaption>{escape(caption)}</figcaption></figure>"
