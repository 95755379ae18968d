"""What one track has shown, and whether that is enough for a visit."""

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.dictionary import Candidate
from headturn.core.face import Face
from headturn.gallery.history.records import View, Visit
from headturn.pipeline.enrolment.crops import cut_crop
from headturn.pipeline.results import FaceResult, FrameResult

FEWEST_FRAMES, SHORTEST_S = 5, 0.2  # anything less is a flash
# A face that is less clear than this resembles every other such face, so it cannot be grouped.
GROUPABLE_QUALITY = 0.8
# Of the face's size: twice what heavy noise and flicker made of still LFW photos.
LEAST_MOVEMENT = 0.015
SETTLING_FRAMES, MOVED_FRAMES = 2, 3  # landmarks shift at a track's start, and a stray frame proves nothing
FULL_DETAIL_PX = 112  # what the descriptor looks at
CLEARLY_BETTER = 1.05  # cutting a crop takes time, so a view must win by this much


class Appearance:
    def __init__(self, time: float, *, must_move: bool) -> None:
        self.start = self.end = time
        self.person: Candidate | None = None  # a name holds for the whole track
        self.best: View | None = None
        self.probe: Floats | None = None  # from the last readable frame, pooled over those before it
        self.readable_since: float | None = None
        self.visit: Visit | None = None
        self.solid = False  # at any time so far
        self._frames = 0
        self._moves_needed = MOVED_FRAMES if must_move else 0
        self._rest_xy: Floats | None = None

    @property
    def counts(self) -> bool:
        """Neither a flash nor a poster."""
        return (
            self._frames >= FEWEST_FRAMES and self.end - self.start >= SHORTEST_S and not self._moves_needed
        )

    @property
    def person_id(self) -> int | None:
        """Whom the track has shown, or else whom the user has said that it is."""
        if self.person:
            return self.person.person_id
        return self.visit.visitor if self.visit and isinstance(self.visit.visitor, int) else None

    def see(self, seen: FaceResult, result: FrameResult, time: float) -> None:
        face = seen.face
        self.end, self._frames = time, self._frames + 1
        self.person = seen.decision.named or self.person
        self.solid |= seen.flat is False
        if face.quality >= GROUPABLE_QUALITY:
            self.probe = seen.probe
            self.readable_since = time if self.readable_since is None else self.readable_since
        if self._moves_needed and self._frames > SETTLING_FRAMES:
            self._look_for_movement(face)
        merit = _merit(face)
        if self.best is None or merit > CLEARLY_BETTER * self.best.merit:
            bystanders = [other.face for other in result.faces if other is not seen]
            crop = cut_crop(result.frame.rgb, face, bystanders)
            self.best = View(result.frame.number, face.box, face.size_px, merit, crop)

    def _look_for_movement(self, face: Face) -> None:
        if self._rest_xy is None:
            self._rest_xy = face.landmarks[:, :2]
        shift_px = np.median(np.linalg.norm(face.landmarks[:, :2] - self._rest_xy, axis=1))
        self._moves_needed = (
            self._moves_needed - 1 if shift_px > LEAST_MOVEMENT * face.size_px else MOVED_FRAMES
        )


def _merit(face: Face) -> float:
    """What makes a good photo to enrol from: clear, large, and from the front."""
    return face.quality * min(face.size_px / FULL_DETAIL_PX, 1) * max(1 - face.pose.turn_deg / 120, 0.1)
