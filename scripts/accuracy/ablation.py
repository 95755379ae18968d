"""What each step adds, found by taking it out. The product has no switches for this, so it is patched."""

from dataclasses import replace
from unittest.mock import patch

from headturn.core.descriptors import learned
from headturn.core.lattice import Cell
from headturn.evaluation.outcomes import Rates
from headturn.evaluation.photo_sets import closed_set, open_set
from headturn.evaluation.wording import percent
from headturn.pipeline.matching import Matcher
from scripts.doc_tables import ACCURACY_PAGE, markdown_table, rewrite_table


class FrontalOnly(Matcher):
    def match(self, dictionary, probe, face):
        return dictionary.match(probe, Cell(0, 0, 0))


class NearestAtom(Matcher):
    def ranked(self, match, earlier=()):
        return replace(match, candidates=sorted(match.candidates, key=lambda c: -c.similarity))


def rematched(examiner, matcher_class):
    return replace(examiner, matcher=matcher_class(examiner.matcher.descriptor, examiner.matcher.settings))


def rows(lab):
    pointing, cfp = lab.split("pointing04"), lab.split("cfp", True)
    default, texture = lab.contestant("learned"), lab.contestant("texture")

    def row(label, examiner):
        ranking, halves = Rates.of(closed_set(examiner, pointing)), Rates.of(open_set(examiner, pointing))
        profiles = Rates.of(closed_set(examiner, cfp)).rank1 if examiner.matcher.descriptor.networks else None
        return [label, *map(percent, (ranking.rank1, halves.named, halves.strangers_named, profiles))]

    yield row("The default", default)
    with patch.object(learned, "VIEW_WEIGHT", 0):
        without_views = row("No synthesised views", replace(default, enrolments={}))
    yield without_views
    yield row("The nearest atom in place of RLS_CR", rematched(default, NearestAtom))
    yield row("`texture`, which has no network", texture)
    yield row("`texture`, the frontal block only", rematched(texture, FrontalOnly))


def rewrite(lab):
    header = ["", "Pointing'04: rank-1", "named", "strangers named", "CFP, held out: rank-1"]
    rewrite_table(ACCURACY_PAGE, "steps", markdown_table(header, rows(lab)))
