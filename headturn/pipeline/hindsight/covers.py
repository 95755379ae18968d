"""Where faces are to be covered in each frame, and covering them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, pairwise

import cv2
import numpy as np

from headturn.core.arrays import Floats, Image
from headturn.core.face import Box
from headturn.pipeline.hindsight.tracks import Sighting, Track

# A face is covered for a little before it is found and after it is lost, as it comes from behind something.
HOLD_S = 0.4
SAME_PLACE_IOU, WITHIN = 0.4, 0.9
DRIFT_SHARE = 0.6  # of its last speed, since it may have gone on or have stopped
# Of a face's longer side: how far the cover reaches, and how far it is raised for the hair.
HEAD_RADII, HEAD_LIFT = (0.7, 0.86), 0.16
ON_ITS_SIDE = 1.08  # times as wide as it is tall
# Of a box's own sides: the ovals round a face that is hidden, and round one that is spared.
HIDDEN_REACH, SPARED_REACH = 0.64, 0.6
COVER_RGB = 58, 63, 70
_SUBPIXEL_BITS = 4
_DRIFT_FRAMES = 8

type Path = dict[int, Box]  # one face's boxes, by rising frame number


@dataclass
class Covers:
    """The faces of one picture."""

    seen: list[Box] = field(default_factory=list)  # to hide
    guessed: list[Box] = field(default_factory=list)  # to hide, though they were at most faintly found here
    spared: list[Box] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.seen or self.guessed)

    def over(self, rgb: Image) -> Image:
        """A copy with an opaque oval over each head. Unlike a blur or a mosaic, it keeps nothing to recover.

        A spared face shows through hair and guesses, which must be behind it, but never through a face.
        """
        mask = np.zeros(rgb.shape[:2], np.uint8)
        for box in self.seen + self.guessed:
            (x, y), side = box.centre, max(box.width, box.height)
            if box.width < ON_ITS_SIDE * box.height:
                _fill_oval(mask, (x, y - HEAD_LIFT * side), np.multiply(HEAD_RADII, side), 1)
            else:  # its hair may be to the left or to the right
                _fill_oval(mask, (x, y), np.full(2, (HEAD_RADII[1] + HEAD_LIFT) * side), 1)
        for boxes, size, value in (self.spared, SPARED_REACH, 0), (self.seen, HIDDEN_REACH, 1):
            for box in boxes:
                _fill_oval(mask, box.centre, np.multiply(box[2:], size), value)
        return np.asarray(cv2.copyTo(_plain(*rgb.shape[:2]), mask, rgb.copy()), np.uint8)


@dataclass
class VideoFaces:
    """All that was found in a video, by frame number."""

    times_s: Sequence[float]
    sightings: dict[int, list[Sighting]] = field(default_factory=dict)
    doubtful: dict[int, list[Box]] = field(default_factory=dict)  # surest first; they may repeat a sighting
    faint: dict[int, list[Box]] = field(default_factory=dict)  # the same, but more often no face than one
    cuts: set[int] = field(default_factory=set)  # the first frame of each shot


def covers_of(faces: VideoFaces, kept: Collection[int]) -> dict[int, Covers]:
    """For each frame. kept: the ids of the people to spare."""
    sightings, times_s = faces.sightings, faces.times_s
    doubtful = {
        number: apart_from(faces.doubtful.get(number, ()), [sighting.box for sighting in in_frame])
        for number, in_frame in sightings.items()
    }
    seen: dict[Track, dict[int, Sighting]] = defaultdict(dict)
    for number in sorted(sightings):
        for sighting in sightings[number]:
            seen[sighting.track][number] = sighting
    covers, paths = {number: Covers() for number in sightings}, _linked(doubtful)
    for track, own in seen.items():
        sure = set(_surely_named(own, sightings)) if track.person_id in kept else set()
        for number in sure:
            covers[number].spared.append(own[number].box)
        unsure = groupby(own, sure.__contains__)
        paths += [{number: own[number].box for number in run} for is_sure, run in unsure if not is_sure]
    for number, own_covers in covers.items():  # a track's box may lag behind its face
        own_covers.seen += apart_from(faces.doubtful.get(number, ()), own_covers.spared)
        own_covers.guessed += apart_from(faces.faint.get(number, ()), own_covers.spared)
    for path in paths:
        for number, box in path.items():
            covers[number].seen.append(box)
        for number, box in _guesses(path, times_s, faces.cuts):
            # A face that is seen in just that place has a verdict of its own.
            if number in covers and all(box.iou(other.box) <= SAME_PLACE_IOU for other in sightings[number]):
                covers[number].guessed.append(box)
    return covers


def apart_from(boxes: Iterable[Box], known: Sequence[Box]) -> list[Box]:
    """Those that are on no known face, nor on one with an earlier box."""
    taken = [*known]
    for box in boxes:
        if not any(_is_part_of(box, other) for other in taken):
            taken.append(box)
    return taken[len(known) :]


def _is_part_of(box: Box, other: Box) -> bool:
    """A tile's edge may leave the detector only part of a face."""
    overlap = box.overlap(other)
    return overlap > 0 and (box.iou(other) > SAME_PLACE_IOU or (box.area < other.area and overlap > WITHIN))


def _fill_oval(mask: Image, centre_xy: tuple[float, float], radii: Floats, value: int) -> None:
    centre, axes = np.rint(2**_SUBPIXEL_BITS * np.array([centre_xy, radii])).astype(int).tolist()
    cv2.ellipse(mask, centre, axes, 0, 0, 360, value, cv2.FILLED, cv2.LINE_8, _SUBPIXEL_BITS)


@lru_cache(maxsize=1)
def _plain(height: int, width: int) -> Image:
    return np.full((height, width, 3), COVER_RGB, np.uint8)


def _surely_named(own: dict[int, Sighting], sightings: dict[int, list[Sighting]]) -> Iterator[int]:
    """A name reaches back through its track, but never forward, nor to where it is also another's."""
    last_named = max((number for number, sighting in own.items() if sighting.is_named), default=-1)
    for number, (track, _, is_named) in own.items():
        namesakes = sum(other.track.person_id == track.person_id for other in sightings[number])
        if is_named or (number < last_named and namesakes == 1):
            yield number


def _linked(boxes: dict[int, list[Box]]) -> list[Path]:
    """Boxes without tracks, joined by where they are from one frame to the next."""
    paths: list[Path] = []
    going: list[tuple[Box, Path]] = []
    for number in sorted(boxes):
        before, going = going, []
        for box in boxes[number]:
            path = next((p for last, p in before if number not in p and last.iou(box) > SAME_PLACE_IOU), None)
            if path is None:
                paths.append(path := {})
            path[number] = box
            going.append((box, path))
    return paths


def _guesses(path: Path, times_s: Sequence[float], cuts: set[int]) -> Iterator[tuple[int, Box]]:
    """Where the face probably is across each of its gaps, before its first box, and after its last."""
    for start, end in pairwise(path):
        for number in range(start + 1, end):
            share = (number - start) / (end - start)
            yield number, Box(*(a + share * (b - a) for a, b in zip(path[start], path[end], strict=True)))
    numbers = list(path)
    for nearest, step in (numbers[:_DRIFT_FRAMES], -1), (numbers[::-1][:_DRIFT_FRAMES], 1):
        edge, inner = nearest[0], nearest[-1]
        box, frames = path[edge], max(abs(edge - inner), 1)
        dx, dy = (DRIFT_SHARE * np.subtract(box.centre, path[inner].centre) / frames).tolist()
        # Something that showed for a frame or two is seldom a face, and is not held for long.
        for count in range(1, 2 * len(path) + 1):
            number = edge + step * count
            if not 0 <= number < len(times_s) or (
                count > 1 and abs(times_s[number] - times_s[edge]) > HOLD_S
            ):
                break
            if max(number, number - step) in cuts:
                break
            yield number, box._replace(x=box.x + count * dx, y=box.y + count * dy)
