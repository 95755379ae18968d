"""Evidence over a track: gaining a name, keeping it through bad views, and never passing it on."""

from collections import deque
from dataclasses import replace

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.decision import Calibration, Decision, Reason
from headturn.core.dictionary import Candidate, Match
from headturn.core.face import Face
from headturn.pipeline.faces.finder import SURE_PRESENCE

# A stranger's track gets many tries, so one frame must be this many times surer than a photo has to be...
ONE_FRAME_CAUTION = 20
# ...or several frames in a row must agree.
AGREEING_FRAMES, AGREEING_CAUTION = 3, 4
PLAUSIBLE_RATE = 0.03  # a similarity that this share of strangers reach keeps a name, but gains none
UNSUPPORTED_FOR_S = 3.0
LOOK_STEP_DEG = 20
RECENT_PROBES = 5


class Evidence:
    """What one track has shown. It lives in memory, and ends with the track."""

    def __init__(self, calibration: Calibration, false_name_rate: float) -> None:
        self._calibration, self._rate = calibration, false_name_rate
        self._recent: deque[Floats] = deque(maxlen=RECENT_PROBES)
        self._votes: deque[int | None] = deque(maxlen=AGREEING_FRAMES)
        self._person: Candidate | None = None
        self._holding = False  # an unbroken run of frames leads back to one that showed the name
        self._looks: dict[tuple[int, int], Floats] = {}  # frames that showed it, one for each pose
        self._supported_s = 0.0

    def follow(self, probe: Floats, steady: bool) -> Floats:
        """Take in the next probe. Returns the recent ones that show the same face: (n, features)."""
        if not (self._recent and (steady or probe @ self._recent[-1] >= self._calibration.same_look)):
            self._recent.clear()
            self._votes.clear()
            self._holding = False
        self._recent.append(probe)
        return np.array(self._recent)

    def decide(self, match: Match, face: Face, time_s: float) -> Decision:
        """The track's decision, given the match of the probe that was last followed."""
        decision = self._shown(match, face)
        if shown := decision.named:
            if not self._is_ours(shown):
                self._looks = {}
            self._person = shown
            look = round(face.pose.yaw / LOOK_STEP_DEG), round(face.pose.pitch / LOOK_STEP_DEG)
            self._looks[look] = self._recent[-1]
            self._holding, self._supported_s = True, time_s
        elif self._person is not None:
            self._holding = self._still_fits(match, face, time_s)
            if self._holding:
                return replace(decision, reason=Reason.KEPT, candidate=self._person)
        return decision

    def _is_ours(self, candidate: Candidate | None) -> bool:
        return bool(candidate and self._person and candidate.person_id == self._person.person_id)

    def _shown(self, match: Match, face: Face) -> Decision:
        def decide(caution: float) -> Decision:
            return self._calibration.decide(match, face, self._rate / caution)

        if self._holding and self._is_ours((decision := decide(1)).named):
            return decision
        decision = decide(AGREEING_CAUTION)
        if face.presence <= -SURE_PRESENCE:
            decision = replace(decision, reason=Reason.UNREADABLE)
        named = decision.named
        self._votes.append(named.person_id if named else None)
        if named is None or self._is_ours(named) or self._votes.count(named.person_id) == AGREEING_FRAMES:
            return decision
        return decision if decide(ONE_FRAME_CAUTION).named else replace(decision, reason=Reason.PENDING)

    def _still_fits(self, match: Match, face: Face, time_s: float) -> bool:
        if self._votes[-1] is not None:
            return False  # someone else fits better
        resemblance = max(float(look @ self._recent[-1]) for look in self._looks.values())
        own = next((c.similarity for c in match.candidates if self._is_ours(c)), -1.0)
        plausible = own >= self._calibration.threshold(replace(match, photo_count=1), face, PLAUSIBLE_RATE)
        same_look = resemblance >= self._calibration.same_look
        if (same_look and plausible) or (self._holding and (same_look or plausible)):
            self._supported_s = time_s
            return True
        # A face that can be read, and shows nothing of this person, is someone else.
        doubtful = face.presence < SURE_PRESENCE or resemblance >= 0.6 * self._calibration.same_look
        return self._holding and doubtful and time_s - self._supported_s < UNSUPPORTED_FOR_S
