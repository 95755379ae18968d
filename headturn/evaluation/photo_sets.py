"""The product's protocol for sets of photos: rank with everyone enrolled, and name among strangers."""

from collections.abc import Sequence
from typing import Protocol

from headturn.evaluation.examiner import Examiner
from headturn.evaluation.findings import Findings, provenance, rates_by_angle
from headturn.evaluation.outcomes import NO_FACE, Answer, Outcome, Rates, Shot
from headturn.evaluation.splits import Split, is_moderate
from headturn.models.store import Progress
from headturn.pipeline.recogniser import Recogniser


class Contestant(Protocol):
    def answers(self, enrolled: Sequence[Shot], probes: Sequence[Shot]) -> list[Answer]: ...


def examine(contestant: Contestant, enrolled: Sequence[Shot], probes: Sequence[Shot]) -> list[Outcome]:
    people = {shot.person for shot in enrolled}
    answers = zip(probes, contestant.answers(enrolled, probes), strict=True)
    return [Outcome(shot, answer, stranger=shot.person not in people) for shot, answer in answers]


def closed_set(contestant: Contestant, split: Split) -> list[Outcome]:
    return examine(contestant, split.enrolled, split.probes)


def open_set(contestant: Contestant, split: Split) -> list[Outcome]:
    """In a set with no strangers of its own, each half of the people is enrolled in turn."""
    people = split.people
    if split.strangers or len(people) == 1:
        return examine(contestant, split.enrolled, split.probes + split.strangers)
    outcomes = []
    for half in set(people[: len(people) // 2]), set(people[len(people) // 2 :]):
        outcomes += examine(contestant, [s for s in split.enrolled if s.person in half], split.probes)
    return outcomes


def evaluate_photos(
    recogniser: Recogniser, split: Split, train: int, progress: Progress | None = None
) -> Findings:
    examiner = Examiner(recogniser.finder, recogniser.matcher, progress)
    naming, ranking = open_set(examiner, split), closed_set(examiner, split)
    enrolments = [(shot.person, examiner.enrolments[shot.path]) for shot in split.enrolled]
    figures = Rates.of(naming)._replace(rank1=Rates.of(ranking).rank1)._asdict()
    if moderate := [outcome for outcome in ranking if is_moderate(outcome.shot)]:
        figures["rank1_within_45_30"] = Rates.of(moderate).rank1
    faceless = {outcome.shot.path for outcome in naming if outcome.answer is NO_FACE}
    figures["counts"] = {
        "people": len(split.people),
        "probes": len(split.probes),
        "stranger_probes": sum(outcome.stranger for outcome in naming),
        "faces_not_found": len(faceless),
        "failed_enrolments": sum(enrolment is None for _, enrolment in enrolments),
        "unreadable": len(examiner.unreadable),
    }
    crops = {person: enrolment.crop for person, enrolment in reversed(enrolments) if enrolment}
    return Findings(figures | rates_by_angle(ranking) | provenance(recogniser, train), ranking, naming, crops)
