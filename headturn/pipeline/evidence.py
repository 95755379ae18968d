"""Evidence over a track: gaining a name, keeping it through bad views, and never passing it on."""

from collections import deque
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.decision import Calibration
from headturn.core.dictionary import Match
from headturn.core.face import Face
from headturn.pipeline.finding import SURE_PRESENCE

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
        self._votes: deque[str | None] = deque(maxlen=AGREEING_FRAMES)
        self._name: str | None = None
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

    def name(self, match: Match, face: Face, time_s: float) -> str | None:
        """The track's name, given the match of the probe that was last followed."""
        probe = self._recent[-1]
        if shown := self._shown(match, face):
            if shown != self._name:
                self._name, self._looks = shown, {}
            self._looks[round(face.pose.yaw / LOOK_STEP_DEG), round(face.pose.pitch / LOOK_STEP_DEG)] = probe
            self._holding, self._supported_s = True, time_s
        elif self._name is not None:
            self._holding = self._still_fits(match, face, time_s)
        return self._name if self._holding else None

    def keep_only(self, names: Collection[str]) -> None:
        """Let go of a name that was removed or changed."""
        if self._name not in names:
            self._name, self._looks, self._holding = None, {}, False

    def _shown(self, match: Match, face: Face) -> str | None:
        def decide(caution: float) -> str | None:
            return self._calibration.decide(match, face, self._rate / caution, video=True)

        if self._holding and (name := decide(1)) == self._name:
            return name
        name = decide(AGREEING_CAUTION) if face.presence > -SURE_PRESENCE else None
        self._votes.append(name)
        if name is None or name == self._name or self._votes.count(name) == AGREEING_FRAMES:
            return name
        return decide(ONE_FRAME_CAUTION)

    def _still_fits(self, match: Match, face: Face, time_s: float) -> bool:
        if self._votes[-1] is not None:
            return False  # someone else fits better
        resemblance = max(float(look @ self._recent[-1]) for look in self._looks.values())
        own = next((c.similarity for c in match.candidates if c.name == self._name), -1.0)
        plausible = own >= self._calibration.threshold(
            replace(match, photo_count=1), face, PLAUSIBLE_RATE, video=True
        )
        same_look = resemblance >= self._calibration.same_look
        if (same_look and plausible) or (self._holding and (same_look or plausible)):
            self._supported_s = time_s
            return True
        # A face that can be read, and shows nothing of this person, is someone else.
        doubtful = face.presence < SURE_PRESENCE or resemblance >= 0.6 * self._calibration.same_look
        return self._holding and doubtful and time_s - self._supported_s < UNSUPPORTED_FOR_S
