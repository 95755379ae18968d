"""Naming photos and a turning head, beside the peer, at default settings."""

import csv
from dataclasses import replace
from itertools import groupby

from headturn.evaluation.outcomes import Rates, Shot, mean, pose_error_deg
from headturn.evaluation.photo_sets import closed_set, open_set
from headturn.evaluation.splits import Split
from headturn.evaluation.wording import percent
from headturn.sources.photo_folders import photo_files
from scripts.accuracy.lab import PEER
from scripts.accuracy.replays import biwi_outcomes
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table
from scripts.tuning_set import age_of

ONE_GENDER_GALLERY = 150


def mask_split(data):
    shots = [Shot(path.parent.name, path) for path in photo_files(data / "masks")]
    return Split(*([shot for shot in shots if (shot.path.stem == "bare") == bare] for bare in (True, False)))


def gender_split(lab, gender):
    with (lab.data / "lfw_gender.csv").open() as file:
        names = {name for name, label in csv.reader(file) if label == gender}
    split = lab.split("lfw").only(lambda shot: shot.person in names)
    left_out = set(split.people[ONE_GENDER_GALLERY:])
    kept = split.only(lambda shot: shot.person not in left_out)
    return replace(kept, strangers=kept.strangers + [s for s in split.probes if s.person in left_out])


def age_split(data, youngest, oldest):
    """Each child's first photo within these ages is enrolled."""
    shots = [
        Shot(path.name[:3], path) for path in photo_files(data / "ages") if youngest <= age_of(path) <= oldest
    ]
    people = [list(photos) for _, photos in groupby(shots, lambda shot: shot.person)]
    return Split([photos[0] for photos in people], [shot for photos in people for shot in photos[1:]])


def named(contestant, split):
    outcomes = open_set(contestant, split)
    rates, strangers = Rates.of(outcomes), sum(outcome.stranger for outcome in outcomes)
    return f"{percent(rates.named)} / {round(rates.strangers_named * strangers)} of {strangers:,}"


def rank1_error(contestant, split):
    return percent(1 - Rates.of(closed_set(contestant, split)).rank1)


def named_among_all(contestant, split):
    rates = Rates.of(closed_set(contestant, split))
    return f"{percent(rates.named)} / {percent(rates.wrongly_named)}"


def photo_rows(lab):
    for title, measure, split in (
        ("LFW, 500 enrolled", named, lab.split("lfw")),
        ("LFW, only women", named, gender_split(lab, "female")),
        ("LFW, only men", named, gender_split(lab, "male")),
        ("Pointing'04, any turn", named, lab.split("pointing04")),
        ("ORL, one camera", named, lab.split("orl")),
        ("Georgia Tech, one camera", named, lab.split("georgia_tech")),
        ("Children under 6", named, age_split(lab.data, 0, 5)),
        ("Children from 6 to 12", named, age_split(lab.data, 6, 12)),
        ("Real masks: named / wrongly named", named_among_all, mask_split(lab.data)),
        ("CFP profiles: rank-1 error", rank1_error, lab.split("cfp")),
    ):
        peer, ours, held_out = lab.contestant(PEER), lab.contestant("learned"), lab.held_out(split)
        cells = (
            measure(who, some) if some.probes else "-" for some in (split, held_out) for who in (peer, ours)
        )
        yield [title, *cells]


def biwi_rows(lab):
    for title, name in (
        ("Peer", PEER),
        ("Headturn", "learned"),
        ("`texture`", "texture"),
        ("`pixels`", "pixels"),
    ):
        outcomes = biwi_outcomes(lab, name)
        rates, error = Rates.of(outcomes), pose_error_deg([outcomes], offset_removed=False)
        wrong = f"{sum(outcome.named_wrongly for outcome in outcomes)} of {len(outcomes)}"
        yield [
            title,
            percent(rates.rank1),
            percent(rates.named),
            wrong,
            f"{mean(error):.1f}°" if error else "-",
        ]


def rewrite(lab):
    header = ["Named / strangers named", "Peer", "Headturn", "Peer, held out", "Headturn, held out"]
    rewrite_table(ACCURACY_PAGE, "photos", markdown_table(header, photo_rows(lab)))
    header = ["", "Rank-1", "Named", "Wrong names", "Pose error"]
    rewrite_table(ACCURACY_PAGE, "biwi", markdown_table(header, biwi_rows(lab)))
