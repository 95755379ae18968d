"""The demo: people from the ORL set, enrolled from one photo each, and a recording of their other photos."""

import math
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from headturn.models.demo_photos import orl_photos
from headturn.models.store import Progress
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FrameResult
from headturn.sources.frame import Frame
from headturn.sources.photo import load_photo
from headturn.sources.source import NOMINAL_FPS, Source

CREDIT = "Faces from the ORL Database of Faces, AT&T Laboratories Cambridge."
STRANGERS = (10, 22, 35)
FRAME_WH = (640, 480)
ZOOM = 3.2


class DemoPhoto(NamedTuple):
    photo: Path
    name: str | None  # None for a stranger


@dataclass
class Tally:
    """Photos, by what they ended up being called. One frame with a wrong name makes its photo wrong."""

    right: int = 0
    wrong: int = 0
    unknown: int = 0
    strangers: int = 0
    strangers_named: int = 0


class DemoSource(Source):
    """Each photo drifts across the picture for a moment, as a face in front of a camera would."""

    def __init__(self, frames_per_photo: int = 18, progress: Progress | None = None) -> None:
        self._frames_per_photo = frames_per_photo
        self.enrolled: list[tuple[str, Path]] = []
        self.photos_played: list[DemoPhoto] = []
        for number, photos in orl_photos(progress).items():
            name = None if number in STRANGERS else f"ORL {number}"
            if name:
                self.enrolled.append((name, photos[0]))
            self.photos_played += [DemoPhoto(photo, name) for photo in (photos[1:] if name else photos)]
        super().__init__("Demo", len(self.photos_played) * frames_per_photo)

    def enrol_into(self, recogniser: Recogniser) -> None:
        for outcome in recogniser.enrol_many(self.enrolled):
            if isinstance(outcome, Exception):
                raise outcome

    def frames(self, start: int = 0) -> Generator[Frame]:
        for number in range(start, len(self.photos_played) * self._frames_per_photo):
            if self.closed.is_set():
                return
            photo = load_photo(self.photos_played[number // self._frames_per_photo].photo)
            time_s = number / NOMINAL_FPS
            height, width = photo.shape[:2]
            to_frame = cv2.getRotationMatrix2D((width / 2, height / 2), 4 * math.sin(0.9 * time_s), ZOOM)
            to_frame[:, 2] += (
                (FRAME_WH[0] - width) / 2 + 60 * math.sin(0.6 * time_s),
                (FRAME_WH[1] - height) / 2,
            )
            rgb = cv2.warpAffine(photo, to_frame, FRAME_WH, borderValue=(44, 44, 44))
            yield Frame(number, time_s, np.asarray(rgb, np.uint8))

    def tally(self, results: Iterable[FrameResult]) -> Tally:
        called: list[list[str | None]] = [[None] for _ in self.photos_played]
        for result in results:
            called[result.frame.number // self._frames_per_photo] += [face.name for face in result.faces]
        tally = Tally()
        for played, names in zip(self.photos_played, called, strict=True):
            misnamed = bool(set(names) - {None, played.name})
            if played.name is None:
                tally.strangers += 1
                tally.strangers_named += misnamed
            elif misnamed:
                tally.wrong += 1
            elif names[-1] is None:
                tally.unknown += 1
            else:
                tally.right += 1
        return tally
