"""A video of Pointing'04's head sweeps that cuts from person to person without warning."""

from typing import NamedTuple

from headturn.core.rotation import Pose
from headturn.evaluation.outcomes import NO_FACE, Answer, Outcome, Shot
from headturn.sources.frame import Frame
from headturn.sources.photo import load_photo
from headturn.sources.source import NOMINAL_FPS

CUTS_DEG = (0, 60)
PAN_STEP_DEG = 15
STRANGER_EVERY = 3  # so that cuts lead to, from and between enrolled people


class Sweep(NamedTuple):
    enrolled: list[Shot]
    shots: list[Shot]  # one for each frame

    def frames(self):
        for number, shot in enumerate(self.shots):
            yield Frame(number, number / NOMINAL_FPS, load_photo(shot.path))

    def outcomes(self, results):
        """One for each frame's result. A wrong name on any face in it counts."""
        people = {shot.person for shot in self.enrolled}

        def outcome(shot, faces):
            face = max(faces, key=lambda f: (f.name not in (None, shot.person), f.box.area), default=None)
            return Outcome(shot, Answer.of(face) if face else NO_FACE, stranger=shot.person not in people)

        return [outcome(shot, result.faces) for shot, result in zip(self.shots, results, strict=True)]


def build_sweep(split, frames_a_photo):
    """Each person of Pointing'04's split turns from the cut's angle to both profiles and back."""
    photos = {(shot.person, shot.pose): shot for shot in split.probes}
    shots = [
        photos[person, Pose(pan, 0)]
        for cut in CUTS_DEG
        for person in split.people
        for pan in _pans_from(cut)
        for _ in range(frames_a_photo)
    ]
    strangers = split.people[STRANGER_EVERY - 1 :: STRANGER_EVERY]
    return Sweep([shot for shot in split.enrolled if shot.person not in strangers], shots)


def _pans_from(cut):
    return [*range(cut, 90, PAN_STEP_DEG), *range(90, -90, -PAN_STEP_DEG), *range(-90, cut + 1, PAN_STEP_DEG)]
