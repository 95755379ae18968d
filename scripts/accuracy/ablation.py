"""What each step adds, found by taking it out. The product has no switches for this, so it is patched."""

from dataclasses import replace
from itertools import islice
from unittest.mock import patch

from headturn.core.descriptors import learned
from headturn.core.lattice import Cell
from headturn.core.rotation import Pose
from headturn.evaluation.outcomes import Rates
from headturn.evaluation.photo_sets import closed_set, open_set
from headturn.evaluation.splits import is_moderate, read_pointing04
from headturn.evaluation.wording import percent
from headturn.pipeline.loading import learned as learned_of
from headturn.pipeline.loading import load_descriptor
from headturn.pipeline.matching import Matcher
from scripts.accuracy.headline import wrong_names
from scripts.accuracy.occlusion import COVERS, covered
from scripts.accuracy.replays import biwi_outcomes, sweep_outcomes
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table

SECOND_POSE = Pose(45, 0)


class FrontalOnly(Matcher):
    def match(self, dictionary, probe, face):
        return dictionary.match(probe, Cell(0, 0, 0))


class NearestAtom(Matcher):
    def ranked(self, match, recent_probes):
        return replace(match, candidates=sorted(match.candidates, key=lambda c: -c.similarity))


def rematched(examiner, matcher_class=Matcher, descriptor=None, **forgotten):
    matcher = matcher_class(descriptor or examiner.matcher.descriptor, examiner.matcher.settings)
    return replace(examiner, matcher=matcher, **forgotten)


class NoAugmentation(Matcher):
    def result(self, dictionary, pose, looks):
        return super().result(dictionary, pose, islice(looks, 2))


def with_only(examiner, name):
    """One network, as when the others are missing."""
    descriptor = learned_of([each for each in examiner.matcher.descriptor.networks if each.name == name])
    return rematched(examiner, descriptor=descriptor, enrolments={}, described={})


def as_one_part(examiner):
    """The same features, solved for as a whole."""
    quarters, whole = load_descriptor("texture"), load_descriptor("texture")
    whole.parts, whole.describe = 1, quarters.describe
    return rematched(examiner, descriptor=whole, enrolments={}, described={})


def step_rows(lab, name):
    default, pointing, cfp = lab.contestant(name), lab.split("pointing04"), lab.split("cfp")

    def row(label, examiner, split=pointing):
        ranking, halves = Rates.of(closed_set(examiner, split)), Rates.of(open_set(examiner, split))
        profiles = Rates.of(closed_set(examiner, cfp)).rank1 if split is pointing else None
        shares = ranking.rank1, halves.named, halves.strangers_named, profiles
        return [f"`{name}`{label}", *map(percent, shares)]

    yield row("", default)
    if name == "learned":
        with patch.object(learned, "VIEW_WEIGHT", 0):
            without_views = row(", no synthesised views", replace(default, enrolments={}))
        yield without_views
        yield row(", no test-time augmentation", rematched(default, NoAugmentation))
        yield row(", SFace alone", with_only(default, "sface"))
    else:
        yield row(", the frontal block only", rematched(default, FrontalOnly))
    yield row(", nearest atom in place of RLS_CR", rematched(default, NearestAtom))
    series = read_pointing04(lab.data / "pointing04")
    turned = [series[person, 1][SECOND_POSE] for person in pointing.people]
    two_photos = replace(pointing, enrolled=pointing.enrolled + turned)
    yield row(f", a second photo at {SECOND_POSE.yaw}°", default, two_photos)


def tracking_rows(lab, name):
    for tracking in True, False:
        cells = []
        for outcomes in (
            biwi_outcomes(lab, name, tracking=tracking),
            sweep_outcomes(lab, name, 1, tracking=tracking),
        ):
            cells += [percent(Rates.of(outcomes).named), wrong_names(outcomes)]
        yield [f"`{name}`" + ("" if tracking else ", `--no-tracking`"), *cells]


def occlusion_rows(lab):
    clear = lab.split("pointing04").only(is_moderate)
    splits = [clear, *(replace(clear, probes=covered(lab, clear.probes, cover)) for cover in COVERS)]
    texture = lab.contestant("texture")
    for label, examiner in (
        ("`texture`, four parts fused", texture),
        ("`texture`, the face as one part", as_one_part(texture)),
        ("`learned`", lab.contestant("learned")),
    ):
        yield [label, *(percent(Rates.of(closed_set(examiner, split)).rank1) for split in splits)]


def rewrite(lab):
    for name, header, rows_of in (
        ("steps", ["Pointing'04: rank-1", "named", "strangers named", "CFP: rank-1"], step_rows),
        ("tracking", ["Biwi 19: named", "wrong names", "Cuts: named", "wrong names"], tracking_rows),
    ):
        rows = [*rows_of(lab, "learned"), *rows_of(lab, "texture")]
        rewrite_table(ACCURACY_PAGE, name, markdown_table(["", *header], rows))
    rewrite_table(ACCURACY_PAGE, "occlusion", markdown_table(["", "Clear", *COVERS], occlusion_rows(lab)))
