"""Each descriptor against the peer, at default settings."""

from headturn.evaluation.outcomes import Rates, mean, pose_error_deg
from headturn.evaluation.photo_sets import closed_set, open_set
from headturn.evaluation.splits import is_moderate
from headturn.evaluation.wording import percent
from scripts.accuracy.lab import PEER, small_galleries
from scripts.accuracy.replays import HELD_FRAMES, biwi_outcomes, sweep_outcomes
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table

COLUMNS = {
    "Peer": (PEER, False),
    "`learned`": ("learned", False),
    "`texture`": ("texture", False),
    "`pixels`": ("pixels", False),
    "Peer, held out": (PEER, True),
    "`learned`, held out": ("learned", True),
    "`texture`, held out": ("texture", True),
}
LONE_STRANGER_TRIALS = 20_000


def pointing_figures(lab, name, held_out):
    contestant, split = lab.contestant(name), lab.split("pointing04", held_out)
    halves, ranking = Rates.of(open_set(contestant, split)), closed_set(contestant, split)
    moderate = [outcome for outcome in ranking if is_moderate(outcome.shot)]
    return {
        "Pointing'04: rank-1": percent(Rates.of(ranking).rank1),
        "Pointing'04: rank-1 within 45° of pan and 30° of tilt": percent(Rates.of(moderate).rank1),
        "Pointing'04 by halves: enrolled people not named": percent(1 - halves.named),
        "Pointing'04 by halves: strangers named": percent(halves.strangers_named),
    }


def cfp_figures(lab, name, held_out):
    rates = Rates.of(closed_set(lab.contestant(name), lab.split("cfp", held_out)))
    return {"CFP profiles: rank-1 error": percent(1 - rates.rank1)}


def lfw_figures(lab, name, held_out):
    contestant, split = lab.contestant(name), lab.split("lfw", held_out)
    everyone = Rates.of(open_set(contestant, split))
    alone = Rates.of(small_galleries(contestant, split, 1, LONE_STRANGER_TRIALS))
    return {
        "LFW, all enrolled: named rightly": percent(everyone.named),
        "LFW, all enrolled: strangers named": percent(everyone.strangers_named),
        "LFW, 1 enrolled: that person named": percent(alone.named),
        "LFW, 1 enrolled: strangers named": percent(alone.strangers_named, 2),
    }


def photo_table(lab):
    measures = pointing_figures, cfp_figures, lfw_figures
    return _table(
        {
            title: {label: cell for measure in measures for label, cell in measure(lab, *column).items()}
            for title, column in COLUMNS.items()
        }
    )


def biwi_figures(lab, name):
    outcomes = biwi_outcomes(lab, name)
    rates = Rates.of(outcomes)
    figures = {
        "Rank-1": percent(rates.rank1),
        "Named rightly": percent(rates.named),
        "Frames with a wrong name": wrong_names(outcomes),
    }
    for label, offset_removed in ("Pose error", False), ("Pose error, offset removed", True):
        error = pose_error_deg([outcomes], offset_removed=offset_removed)
        figures[f"{label}: mean (yaw, pitch, roll)"] = (
            "{:.1f}° ({:.1f}, {:.1f}, {:.1f})".format(mean(error), *error) if error else "-"
        )
    return figures


def sweep_figures(lab, name, held_out):
    figures = {}
    for label, frames_a_photo, fast in (
        ("1 frame a photo", 1, False),
        ("1 frame a photo, `--fast`", 1, True),
        (f"{HELD_FRAMES} frames a photo", HELD_FRAMES, False),
        (f"{HELD_FRAMES} frames a photo, `--fast`", HELD_FRAMES, True),
    ):
        outcomes = sweep_outcomes(lab, name, frames_a_photo, held_out=held_out, fast=fast)
        figures[f"{label}: named rightly"] = percent(Rates.of(outcomes).named)
        figures[f"{label}: frames with a wrong name"] = wrong_names(outcomes)
    return figures


def wrong_names(outcomes):
    return f"{sum(outcome.named_wrongly for outcome in outcomes)} of {len(outcomes):,}"


def rewrite(lab):
    rewrite_table(ACCURACY_PAGE, "photos", photo_table(lab))
    biwi = {title: biwi_figures(lab, name) for title, (name, held_out) in COLUMNS.items() if not held_out}
    rewrite_table(ACCURACY_PAGE, "biwi", _table(biwi))
    sweep = {title: sweep_figures(lab, *column) for title, column in COLUMNS.items()}
    rewrite_table(ACCURACY_PAGE, "sweep", _table(sweep))


def _table(columns):
    labels = next(iter(columns.values()))
    return markdown_table(
        ["", *columns], ([row, *(cells[row] for cells in columns.values())] for row in labels)
    )
