"""Parts of a picture to ignore: a television, a mirror, the street."""

import math
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable
from dataclasses import dataclass, replace

from headturn.errors import HeadturnError
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.sources.frame import Frame

BLANK = 128
ROUNDING = 1e-3  # by which typed fractions may overshoot the picture's edge
_HOW = "Give an area as X,Y,W,H, in fractions of the picture from its top left, such as 0.5,0,0.5,0.25."


@dataclass(frozen=True)
class Area:
    """A rectangle, in fractions of the upright, unmirrored picture from its top left."""

    x: float
    y: float
    width: float
    height: float

    def __post_init__(self) -> None:
        for start, length in ((self.x, self.width), (self.y, self.height)):
            if not (0 <= start < 1 and 0 < length <= 1 + ROUNDING - start):
                raise HeadturnError(f"The area {self} is empty or leaves the picture. {_HOW}")

    def __str__(self) -> str:
        return f"{self.x:g},{self.y:g},{self.width:g},{self.height:g}"

    @classmethod
    def of(cls, given: AreaLike) -> Area:
        """From four numbers, or from text such as "0.5,0,0.5,0.25"."""
        if isinstance(given, Area):
            return given
        try:
            return cls(*map(float, given.split(",") if isinstance(given, str) else given))
        except TypeError, ValueError:
            raise HeadturnError(f"That is no area. {_HOW}") from None

    def pixels(self, frame: Frame) -> tuple[slice, slice]:
        """The rows and the columns that it touches."""
        height, width = frame.rgb.shape[:2]
        return (
            slice(math.floor(self.y * height), math.ceil((self.y + self.height) * height)),
            slice(math.floor(self.x * width), math.ceil((self.x + self.width) * width)),
        )

    def holds(self, face: FaceResult, frame: Frame) -> bool:
        """Whether the middle of the face is in it."""
        (x, y, width, height), (rows, columns) = face.box, self.pixels(frame)
        return bool(
            rows.start <= y + height / 2 < rows.stop and columns.start <= x + width / 2 < columns.stop
        )


type AreaLike = Area | str | Iterable[float]


class Blanking:
    """Hides areas from recognition, so that nothing in them is searched, named or kept in a crop.

    areas: asked at each frame, since they may be redrawn at any time.
    """

    def __init__(self, areas: Callable[[], Collection[Area]]) -> None:
        self._areas = areas
        self._whole: deque[Frame] = deque()  # those whose results are yet to come

    def blanked(self, frames: Iterable[Frame]) -> Generator[Frame]:
        for frame in frames:
            self._whole.append(frame)
            if areas := self._areas():
                frame = replace(frame, rgb=frame.rgb.copy())
                for area in areas:
                    frame.rgb[area.pixels(frame)] = BLANK
            yield frame

    def outside(self, result: FrameResult) -> FrameResult:
        """Without the faces that a track has followed into an area."""
        areas = self._areas()
        faces = [face for face in result.faces if not any(area.holds(face, result.frame) for area in areas)]
        return replace(result, faces=faces)

    def restored(self, result: FrameResult) -> FrameResult:
        """With the whole picture again, to be shown. Call it for each result."""
        while (frame := self._whole.popleft()).number != result.frame.number:
            pass
        return replace(result, frame=frame)
