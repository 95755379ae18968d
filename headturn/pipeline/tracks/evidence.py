"""Evidence over a track: gaining a name, keeping it through bad views, and never passing it on."""

from dataclasses import replace
from typing import NamedTuple

from headturn.core.arrays import Floats
from headturn.core.decision import Decision, Reason
from headturn.core.dictionary import Candidate, Dictionary, Match
from headturn.core.face import Face
from headturn.pipeline.faces.quality import READABLE_QUALITY
from headturn.pipeline.matching import Matcher
from headturn.pipeline.tracks.tracker import Track

# A stranger's track gets many tries, so one frame must be this many times surer than a photo has to be...
ONE_FRAME_CAUTION = 20
# ...and the mean of several frames this many times.
POOLED_FRAMES, POOLED_CAUTION = 3, 2
PLAUSIBLE_RATE = 0.03  # a similarity that this share of strangers reach keeps a name, but gains none
UNSUPPORTED_FOR_S = 3.0
FAINT_LOOK_SHARE = (
    0.6  # of `same_look`; a readable face that is less like its track than this is someone else
)
LOOK_STEP_DEG = 20


class _Look(NamedTuple):
    probe: Floats
    face: Face
    similarity: float


class Evidence:
    """Whom one track has shown. It lives in memory, and ends with the track."""

    def __init__(self, matcher: Matcher, dictionary: Dictionary) -> None:
        self._matcher, self._dictionary = matcher, dictionary
        self._person: Candidate | None = None
        self._holding = False  # an unbroken run of frames leads back to one that showed the person
        self._looks: dict[tuple[int, int], _Look] = {}  # what showed them best, at each pose
        self._supported_s = 0.0

    def decide(self, track: Track, match: Match, dictionary: Dictionary) -> Decision:
        """match: that of the track's latest probe, against `dictionary`."""
        if dictionary is not self._dictionary:
            self._reconsider(dictionary)
        self._holding &= track.unbroken
        decision, probe = self._shown(track, match)
        if shown := decision.named:
            self._adopt(shown, probe, track.latest.face)
            self._holding, self._supported_s = True, track.seen_s
        elif self._person:
            self._holding = self._still_fits(track, match)
            if self._holding:
                return replace(decision, reason=Reason.KEPT, candidate=self._person)
        return decision

    def _shown(self, track: Track, match: Match) -> tuple[Decision, Floats]:
        """What this frame shows by itself or, failing that, together with those before it."""
        matcher, pool, (face, probe, *_) = self._matcher, track.pool, track.latest
        alone = matcher.decide(match, face)
        if self._is_ours(alone.named) or (
            alone.named and matcher.decide(match, face, ONE_FRAME_CAUTION).named
        ):
            return alone, probe
        if len(pool) >= POOLED_FRAMES and not self._holding and (plausible := self._plausible(match, face)):
            pooled = matcher.ranked(matcher.match(self._dictionary, pool.probe, face), pool.probe[None])
            decision = matcher.decide(pooled, pool.face, POOLED_CAUTION)
            if decision.named and decision.named.person_id in plausible:
                return decision, pool.probe
        return replace(alone, reason=Reason.PENDING) if alone.named else alone, probe

    def _adopt(self, shown: Candidate, probe: Floats, face: Face) -> None:
        if not self._is_ours(shown):
            self._looks = {}
        self._person = shown
        pose = round(face.pose.yaw / LOOK_STEP_DEG), round(face.pose.pitch / LOOK_STEP_DEG)
        if pose not in self._looks or shown.similarity > self._looks[pose].similarity:
            self._looks[pose] = _Look(probe, face, shown.similarity)

    def _still_fits(self, track: Track, match: Match) -> bool:
        assert self._person is not None
        face, probe, same_look = *track.latest[:2], self._matcher.calibration.same_look
        if self._matcher.decide(match, face).named:
            return False  # someone else fits better
        resemblance = max(float(look.probe @ probe) for look in self._looks.values())
        is_plausible = self._person.person_id in self._plausible(match, face)
        support = (resemblance >= same_look) + is_plausible + self._holding
        if support >= 2:
            self._supported_s = track.seen_s
            return True
        is_doubtful = face.quality < READABLE_QUALITY or resemblance >= FAINT_LOOK_SHARE * same_look
        return self._holding and is_doubtful and track.seen_s - self._supported_s < UNSUPPORTED_FOR_S

    def _plausible(self, match: Match, face: Face) -> set[int]:
        """The ids of those whom this frame at least might show."""
        least = self._matcher.calibration.threshold(replace(match, photo_count=1), face, PLAUSIBLE_RATE)
        return {candidate.person_id for candidate in match.candidates if candidate.similarity >= least}

    def _is_ours(self, candidate: Candidate | None) -> bool:
        return bool(candidate and self._person and candidate.person_id == self._person.person_id)

    def _reconsider(self, dictionary: Dictionary) -> None:
        """The gallery has changed, and an id may be someone else's now: the best look is judged again."""
        self._dictionary = dictionary
        if self._person:
            best = max(self._looks.values(), key=lambda look: look.similarity)
            self._person = self._matcher.verdict(dictionary, best.probe, best.face)[0].named
            self._holding &= self._person is not None
