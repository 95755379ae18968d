"""A track: one person from first sight to last, and the only owner of a name."""

import math
from collections import deque
from dataclasses import replace

from headturn.core.arrays import Image
from headturn.core.decision import LEAST_PHOTO_QUALITY, Decision, Reason
from headturn.core.dictionary import Candidate, Dictionary, Match
from headturn.core.evidence import Pool, Probe
from headturn.core.face import Box, Face
from headturn.pipeline.matching import Matcher
from headturn.pipeline.tracks.scheduler import Effort
from headturn.pipeline.tracks.solidity import Solidity
from headturn.pipeline.tracks.tracklets import CORRELATION_S, GRACE_S, Tracklet

# In nats. A track that ends needlessly is named again at once, while one that runs on books a stranger.
PARTING_EVIDENCE = 4.0
# At finding a likeness, a stranger's track is as good as 5 photos by its best look, and 2 by its pool
# (scripts/fit_tries.py). The two ways share the rate that a photo has to itself.
LOOK_TRIES, POOL_TRIES = 2 * 5, 2 * 2
LEAST_INSIDE = 0.8  # of a face, for it to gain a name; the networks make up what the picture's edge cuts off
POOLED_S = 1.0  # older looks count for less, so that a face that comes closer leaves its poor ones behind
NEARER = 1.25  # a face that has grown so much has walked into other light, and shows more
CLEAR_QUALITY = 0.8  # such a face can be told from strangers' at its own camera


class Track:
    """Its face is checked in each frame against its first clear view and its person's photos.

    When that evidence collapses, `see` says so, and the face needs a new track.
    """

    def __init__(self, matcher: Matcher, tracklet: Tracklet) -> None:
        self.id, self.tracklet, self.solidity = 0, tracklet, Solidity()
        self.person: Candidate | None = None
        self.decision = Decision(Reason.NOBODY_ENROLLED)
        self.match: Match  # of the latest probe
        self.pooled: Probe  # the mean of those that give names
        self._matcher, self._pool, self._looks = matcher, Pool(), 0
        self._recent: deque[Probe] = deque(maxlen=4)  # for the classifiers that take several frames
        self._anchor: tuple[Face, Probe]  # a clear view that stays, so that a slow dissolve shows too
        self._proof: tuple[Face, Probe]  # what gave the name
        self._surest = math.inf  # the most evidence for its person that any view has given
        self._started_s = self._looked_s = self._pooled_s = tracklet.time_s
        self._looked_pose, self._best_clarity, self._doubt = tracklet.face.pose, 0.0, 0.0

    def evidence(self, probe: Probe) -> float:
        """That a probe from this camera shows this track's person."""
        return sum(probe.evidence(own, same_visit=True) for own in (self.match.probe, self._anchor[1]))

    def see(self, rgb: Image, tracklet: Tracklet, dictionary: Dictionary, effort: Effort) -> bool:
        """Take the next frame. False if it shows someone else; the track is then over."""
        share = min((tracklet.time_s - self.tracklet.time_s) / CORRELATION_S, 1)
        face, match = tracklet.face, tracklet.match
        if self.wants_strong_look(tracklet, effort):
            face, match = self._strong_look(rgb, face, dictionary)
            self._looked_s = tracklet.time_s
        if match is None:
            face = face.noting(quality=min(face.quality, self.match.probe.traits.quality))
            evidence = 0.0 if face.quality < LEAST_PHOTO_QUALITY else PARTING_EVIDENCE
        else:
            match = self._matcher.ranked(match, self._recent)
            evidence = self._support(match) if self._looks else 0
        # Page's CUSUM test. A name also fades while nothing supports it, as the face may have slipped.
        fading = PARTING_EVIDENCE * CORRELATION_S / (2 * GRACE_S) if self.person else 0
        self._doubt = max(self._doubt + (share if tracklet.steady else 1) * (fading - evidence), 0)
        if self._doubt > PARTING_EVIDENCE:
            return False
        if match and not self._take(face, match, evidence, tracklet.time_s):
            return False
        if match and match.probe.gives_names and not self.person:
            is_whole = face.box.overlap(Box(0, 0, *rgb.shape[1::-1])) >= LEAST_INSIDE
            if not self._name(face, match, dictionary, is_whole=is_whole):
                return False
        self.tracklet = replace(tracklet, face=face)
        return True

    def reconsider(self, dictionary: Dictionary) -> bool:
        """The gallery has changed. False if what gave the name no longer does."""
        self._looked_s = -math.inf
        self.match = self._match(dictionary, self.tracklet.face, self.match.probe)
        self.decision = Decision(Reason.NOT_ALIKE)
        if was := self.person:
            self.person = self._matcher.decide(self._match(dictionary, *self._proof)).named
            self.decision = Decision(Reason.KEPT, self.person)
        return was is None or _is_same(was, self.person)

    def wants_strong_look(self, tracklet: Tracklet, effort: Effort) -> bool:
        """At first, on its best views, while it is in doubt, and ever more seldom otherwise."""
        if not self._looks or tracklet.is_carried:
            return not self._looks
        match, waited_s = tracklet.match or self.match, tracklet.time_s - self._looked_s
        if waited_s >= effort.naming_period_s or not tracklet.is_readable:
            return waited_s >= effort.naming_period_s
        if self.person:
            is_shaken = not tracklet.steady and self.evidence(match.probe) < PARTING_EVIDENCE
            return is_shaken or self._doubt > 0 or match.evidence(self.person) < -PARTING_EVIDENCE / 2
        nearest, age_s = self.decision.candidate, tracklet.time_s - self._started_s
        is_near = nearest and nearest.similarity > self.decision.threshold - self.pooled.calibration.deviation
        is_near = is_near or self.decision.reason is Reason.PENDING
        return (
            waited_s >= age_s / (16 if is_near else 1.5)
            or match.probe.traits.clarity > self._best_clarity + 0.1
        )

    def _strong_look(self, rgb: Image, face: Face, dictionary: Dictionary) -> tuple[Face, Match]:
        """Unless a name is near, the networks take turns, and so do the face and its mirror image."""
        descriptor = self._matcher.descriptor
        mirrored, turn = divmod(self._looks, len(descriptor.strong) or 1)
        is_pending = not self._looks or self.decision.reason is Reason.PENDING
        strong = descriptor.strong if is_pending else descriptor.strong[turn : turn + 1]
        face, probe = self._matcher.look(rgb, face, descriptor.cheapest + strong, mirrored=mirrored % 2 == 1)
        return face, self._matcher.match(dictionary, probe, face)

    def _support(self, match: Match) -> float:
        evidence = match.probe.evidence(self._anchor[1], same_visit=True)
        return evidence + match.evidence(self.person) if self.person and match.probe.gives_names else evidence

    def _is_better_anchor(self, face: Face, evidence: float) -> bool:
        anchor = self._anchor[0]
        is_nearer = face.size_px > NEARER * anchor.size_px and evidence > 0
        return anchor.quality < min(CLEAR_QUALITY, face.quality) or (
            is_nearer and face.quality > anchor.quality**2
        )

    def _take(self, face: Face, match: Match, evidence: float, time_s: float) -> bool:
        """False if it is plainly another enrolled person."""
        probe, alone = match.probe, self._matcher.decide(match)
        # Such a view cannot lead toward someone else, and the first may have had poor landmarks.
        sureness = match.evidence(self.person) if self.person and probe.gives_names else -math.inf
        is_surest, self._surest = sureness > self._surest, max(self._surest, sureness)
        if not self._looks or is_surest or self._is_better_anchor(face, evidence):
            self._anchor = face, probe
        self.match = match
        self._recent.append(probe)
        if probe.gives_names:
            self._add_to_pool(face, probe, time_s)
            if self.person and alone.named and not _is_same(alone.named, self.person):
                return False
        if self._matcher.settings.paper or _is_same(alone.named, self.person):
            self.decision = alone
        elif alone.named and not self.person:
            self.decision = replace(alone, reason=Reason.PENDING)
        elif self.person:
            is_kept = self._doubt < PARTING_EVIDENCE / 2
            self.decision = replace(
                alone, reason=Reason.KEPT if is_kept else Reason.PENDING, candidate=self.person
            )
        return True

    def _add_to_pool(self, face: Face, probe: Probe, time_s: float) -> None:
        turn = math.dist(face.pose[:2], self._looked_pose[:2]) / self._matcher.descriptor.pooled_spread_deg
        self.pooled = self._pool.add(probe, math.exp(-turn - (time_s - self._pooled_s) / POOLED_S))
        self._looks, self._looked_pose, self._pooled_s = self._looks + 1, face.pose, time_s
        self._best_clarity = max(self._best_clarity, probe.traits.clarity)

    def _name(self, face: Face, match: Match, dictionary: Dictionary, *, is_whole: bool) -> bool:
        """By this look, or by the pool. False if the track began with someone who is plainly not them."""
        decide, shown = self._matcher.decide, match
        self.decision = decide(match, 1 if self._matcher.settings.paper else LOOK_TRIES)
        if not self.decision.named and self._looks > 1 and not self._matcher.settings.paper:
            self.decision = decide(shown := self._match(dictionary, face, self.pooled), POOL_TRIES)
        if (person := self.decision.named) and is_whole and match.evidence(person) > 0:
            self.person, self._proof, self._surest = person, (face, shown.probe), match.evidence(person)
            # The clearer the track's first view was, the more it has to resemble them too.
            first = self._match(dictionary, *self._anchor)
            least = PARTING_EVIDENCE * (2 * first.probe.traits.clarity - 1.5)
            return self._looks == 1 or first.evidence(person) > least
        if person or decide(match).named:
            self.decision = replace(self.decision, reason=Reason.PENDING)
        return True

    def _match(self, dictionary: Dictionary, face: Face, probe: Probe) -> Match:
        return self._matcher.ranked(self._matcher.match(dictionary, probe, face))


def _is_same(first: Candidate | None, second: Candidate | None) -> bool:
    return bool(first and second and first.person_id == second.person_id)
