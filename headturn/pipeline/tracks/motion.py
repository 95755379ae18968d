"""Where a face will be: a Kalman filter with constant velocity, as in SORT."""

import math

import cv2
import numpy as np

from headturn.core.face import Face

# In face heights: how well a face is placed, how fast a new one may be moving, and how soon that changes.
POSITION_DEVIATION, SPEED_DEVIATION, ACCELERATION_DEVIATION = 0.1, 3.0, 2.0


class Motion:
    def __init__(self, face: Face, time_s: float) -> None:
        self._filter = cv2.KalmanFilter(4, 2, 0, cv2.CV_64F)
        self._filter.measurementMatrix = np.eye(2, 4)
        self._filter.statePost = np.array([*face.box.centre, 0, 0])[:, None]
        deviations = np.repeat([POSITION_DEVIATION, SPEED_DEVIATION], 2) * face.size_px
        self._filter.errorCovPost = np.diag(deviations**2)
        self._time_s, self._size_px = time_s, face.size_px
        self._x, self._y, self._speed_x, self._speed_y = *face.box.centre, 0.0, 0.0

    def correct(self, face: Face, time_s: float) -> None:
        gap_s, self._time_s, self._size_px = max(time_s - self._time_s, 0), time_s, face.size_px
        self._filter.transitionMatrix = np.eye(4) + gap_s * np.eye(4, k=2)
        drift = gap_s * (ACCELERATION_DEVIATION * face.size_px) ** 2
        self._filter.processNoiseCov = np.diag([drift * gap_s**2 / 3] * 2 + [drift] * 2)
        self._filter.measurementNoiseCov = np.eye(2) * (POSITION_DEVIATION * face.size_px) ** 2
        self._filter.predict()
        state = self._filter.correct(np.array(face.box.centre)[:, None])
        self._x, self._y, self._speed_x, self._speed_y = state.ravel().tolist()

    def distance(self, face: Face, time_s: float) -> float:
        """From where it would be by now, or from where it was if it has stopped. In face heights."""
        gap_s = time_s - self._time_s
        places = (self._x, self._y), (self._x + gap_s * self._speed_x, self._y + gap_s * self._speed_y)
        apart = min(math.dist(place, face.box.centre) for place in places) / self._size_px
        return apart + abs(math.log(face.size_px / self._size_px))
