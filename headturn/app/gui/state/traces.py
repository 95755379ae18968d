"""The recent past of the frame rate and of the selected face, for readouts and plots."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from headturn.core.arrays import Floats
from headturn.pipeline.results import FaceResult, FrameResult

SAMPLES = 300
SMOOTHED_FRAMES = 30
LONGEST_GAP_S = 3.0
_NO_POSE = (math.nan,) * 3


class _Sample(NamedTuple):
    time_s: float
    fps: float
    error: float
    yaw: float
    pitch: float
    roll: float
    true_yaw: float
    true_pitch: float
    true_roll: float


class Traces:
    def __init__(self) -> None:
        self._samples: deque[_Sample] = deque(maxlen=SAMPLES)
        self._gaps_s: deque[float] = deque(maxlen=SMOOTHED_FRAMES)
        self._latencies_s: deque[float] = deque(maxlen=SMOOTHED_FRAMES)
        self._last_at_s: float | None = None
        self._gap_count, self._played_s = 0, 0.0
        self._track: int | None = None
        self._track_samples = 0

    @property
    def fps(self) -> float:
        return len(self._gaps_s) / sum(self._gaps_s) if any(self._gaps_s) else 0.0

    @property
    def mean_fps(self) -> float:
        """Over all the time spent playing."""
        return self._gap_count / self._played_s if self._played_s else 0.0

    @property
    def latency_ms(self) -> float:
        return 1000 * sum(self._latencies_s) / max(len(self._latencies_s), 1)

    def restart_mean(self) -> None:
        self._gap_count, self._played_s = 0, 0.0

    def break_off(self) -> None:
        """The wait for the next frame is a pause or a seek, and no part of the frame rate."""
        self._last_at_s = None

    def add(self, result: FrameResult, face: FaceResult | None, at_s: float, *, live: bool) -> None:
        if self._last_at_s is not None:
            self._gaps_s.append(at_s - self._last_at_s)
            self._gap_count, self._played_s = self._gap_count + 1, self._played_s + self._gaps_s[-1]
        self._last_at_s = at_s
        # A recording is recognised ahead of its turn, so there only the work counts and not the wait.
        self._latencies_s.append(result.latency_s if live else sum(result.stage_seconds.values()))
        frame = result.frame
        while self._samples and not 0 < frame.time_s - self._samples[-1].time_s < LONGEST_GAP_S:
            self._samples.pop()  # after a seek, no line may cross what was not played
        if face and face.track != self._track:
            self._track, self._track_samples = face.track, 0
        self._track_samples += 1
        settled_fps = self.fps if len(self._gaps_s) >= SMOOTHED_FRAMES // 3 else math.nan
        error = face.match.error if face and face.match.candidates else math.nan
        pose, truth = face.pose if face else _NO_POSE, frame.truth.pose if frame.truth else _NO_POSE
        self._samples.append(_Sample._make((frame.time_s, settled_fps, error, *pose, *truth)))

    def columns(self, *, selected_track_only: bool = False) -> dict[str, Floats]:
        """Each field of the samples, oldest first, with NaN where there was nothing to measure."""
        table = np.array(self._samples, float).reshape(-1, len(_Sample._fields))
        if selected_track_only:
            table = table[-self._track_samples :]
        return dict(zip(_Sample._fields, table.T, strict=True))
