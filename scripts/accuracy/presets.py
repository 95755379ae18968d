"""How often each strictness names the enrolled, and strangers."""

from functools import partial

from headturn.evaluation.outcomes import Rates
from headturn.evaluation.photo_sets import open_set
from headturn.evaluation.wording import percent
from headturn.pipeline.settings import FALSE_NAME_RATES
from scripts.accuracy.lab import small_galleries
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table

GALLERY_SIZES = (1, 10)
STRANGER_TRIALS = 5000
COLUMNS = {f"`{preset}`": ("learned", preset) for preset in FALSE_NAME_RATES}


def preset_table(lab, experiments, columns):
    rows = []
    for label, run in experiments.items():
        runs = [run(lab.contestant(name, strictness=preset)) for name, preset in columns.values()]
        cells = [f"{percent(r.named)} / {percent(r.strangers_named, 2)}" for r in map(Rates.of, runs)]
        rows.append([label, f"{sum(outcome.stranger for outcome in runs[0]):,}", *cells])
    return markdown_table(["", "Strangers' tries", *columns], rows)


def rewrite(lab):
    lfw = lab.split("lfw", True)
    held_out = {
        f"LFW, {size} enrolled": partial(
            small_galleries, split=lfw, size=size, stranger_trials=STRANGER_TRIALS
        )
        for size in (*(size for size in GALLERY_SIZES if size < len(lfw.people)), len(lfw.people))
    }
    held_out |= _by_halves(lab, {"pointing04": "Pointing'04", "cfp": "CFP profiles"}, held_out=True)
    rewrite_table(ACCURACY_PAGE, "presets", preset_table(lab, held_out, COLUMNS))


def _by_halves(lab, titles, held_out):
    splits = {title: lab.split(dataset, held_out) for dataset, title in titles.items()}
    return {
        f"{title}, {len(split.people) // 2} enrolled": partial(open_set, split=split)
        for title, split in splits.items()
    }
