"""The collaborative dictionary matrix (CDM): everyone's atoms at every cell, made when they are needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats, Indices
from headturn.core.classifiers.rls_cr import represent
from headturn.core.descriptors.base import Descriptor, Templates
from headturn.core.evidence import Cohort, Odds, Probe, Traits
from headturn.core.lattice import Cell

SHORTLIST = 5

BlockClassifier = Callable[[Floats, Floats], Floats]


class EnrolledPhoto(NamedTuple):
    id: int
    person_id: int
    name: str


class Candidate(NamedTuple):
    person_id: int
    name: str  # only for showing: it can change, and pass to someone else
    photo_id: int  # the photo of theirs that is most like the probe
    residual: float  # the classifier's; it ranks people, but its scale moves with the gallery
    similarity: float  # the cosine, taking each part from its nearest atom
    quality: float = 1.0  # that photo's
    turn_deg: float = 0.0  # likewise
    youth: float = 0.0  # likewise


@dataclass(frozen=True, eq=False)
class Match:
    probe: Probe
    candidates: list[Candidate]  # by residual, best first
    error: float  # the representation error
    photo_count: int  # how many chances a stranger had to resemble someone
    cohort: Cohort = Cohort()  # noqa: RUF009
    block: Floats | None = None  # the candidates' atoms, kept only for another classifier to rank
    disputed: bool = False  # that classifier and RLS_CR disagree on who is best
    cell: Cell | None = None  # whose block was matched, if anyone is enrolled

    def odds(self, candidate: Candidate) -> Odds:
        photo = Traits(candidate.quality, candidate.turn_deg, candidate.youth)
        return self.probe.calibration.odds(self.probe.traits, photo, self.cohort)

    def evidence(self, person: Candidate) -> float:
        """That the probe shows this person. One who is off the shortlist is no more alike than its last."""
        own = next((each for each in self.candidates if each.person_id == person.person_id), None)
        similarity = own.similarity if own else min((each.similarity for each in self.candidates), default=0)
        return self.odds(own or person).evidence(similarity)


class Dictionary:
    """Read-only, so threads share it. A changed gallery makes a new one."""

    def __init__(self, descriptor: Descriptor, templates: Templates, photos: Sequence[EnrolledPhoto]) -> None:
        self.descriptor = descriptor
        self.templates = templates
        self.photos = photos
        self._owners = np.array([photo.person_id for photo in photos], int)
        photo_counts = np.unique(self._owners, return_counts=True)[1]
        self._people, self._most_photos = len(photo_counts), int(photo_counts.max(initial=0))

    @classmethod
    def of_names(cls, descriptor: Descriptor, templates: Templates, names: Sequence[str]) -> Dictionary:
        """For people who are in no gallery. Each name gets an id."""
        ids: dict[str, int] = {}
        photos = [EnrolledPhoto(row, ids.setdefault(name, len(ids)), name) for row, name in enumerate(names)]
        return cls(descriptor, templates, photos)

    def __len__(self) -> int:
        return len(self.templates)

    def match(self, probe: Probe, cell: Cell, *, exact: bool = False, keep_block: bool = False) -> Match:
        """Classify a probe by RLS_CR on the cell's block. `exact` is the paper's solve over everyone."""
        if not len(self):
            return Match(probe, [], 1.0, 0)
        descriptor = self.descriptor
        scores, vector = descriptor.coarse_scores(self.templates, probe, cell), probe.fused()
        rows = self._shortlist(scores, len(self) if exact else SHORTLIST)
        shortlisted = self.templates[rows]
        block = descriptor.block(shortlisted, cell, probe.shares)
        ridge = descriptor.ridge_per_atom * block.shape[0] * block.shape[1]
        residuals, error = represent(block, vector, ridge, descriptor.parts, signed=not exact)
        by_part = block.reshape(*block.shape[:2], descriptor.parts, -1)
        cosines = np.einsum("iapf,pf->iap", by_part, vector.reshape(descriptor.parts, -1))
        similarities = cosines.max(axis=1).sum(axis=1)
        order = np.lexsort((-similarities, residuals))
        figures = np.array([residuals, similarities, *(shortlisted[trait] for trait in Traits._fields)]).T
        photos = (self.photos[row] for row in rows[order])
        candidates = [
            Candidate(p.person_id, p.name, p.id, *own)
            for p, own in zip(photos, figures[order].tolist(), strict=True)
        ]
        others = scores[self._owners != self._owners[rows[order[0]]]]
        cohort = Cohort(float(others.sum()) / max(len(others), 1), self._people - 1)
        kept = block[order] if keep_block else None
        return Match(probe, candidates, error, len(self), cohort, kept, cell=cell)

    def _shortlist(self, scores: Floats, people: int) -> Indices:
        """The rows of the people nearest the probe on the coarse grid: the nearest photo of each."""
        enough = min(people * self._most_photos, len(self))
        rows = np.argpartition(-scores, enough - 1)[:enough]
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        if self._most_photos > 1:
            rows = rows[np.sort(np.unique(self._owners[rows], return_index=True)[1])]
        return rows[:people]


def rank_again(match: Match, classifier: BlockClassifier, probes: Floats) -> Match:
    """The same candidates in another classifier's order. probes: (n, features), the newest last."""
    if match.block is None:
        return match
    residuals = classifier(match.block, probes)
    candidates = [c._replace(residual=float(r)) for c, r in zip(match.candidates, residuals, strict=True)]
    candidates.sort(key=lambda candidate: candidate.residual)
    disputed = candidates[0].person_id != match.candidates[0].person_id
    return replace(match, candidates=candidates, block=None, disputed=disputed)
