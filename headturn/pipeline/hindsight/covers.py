"""Where faces are to be covered in each frame, and covering them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

import cv2
import numpy as np

from headturn.core.arrays import Image
from headturn.core.face import Box
from headturn.pipeline.hindsight.tracks import Sighting, Track

# A face is covered for a little before it is found and after it is lost, as it comes from behind something.
HOLD_S = 0.4
SAME_PLACE_IOU = 0.4
# Of a face's longer side: how far the cover reaches, and how far it is raised for the hair.
HEAD_RADII, HEAD_LIFT = (0.78, 0.92), 0.14
COVER_RGB = 58, 63, 70
_SUBPIXEL_BITS = 4

type Path = dict[int, Box]  # one face's boxes, by rising frame number


def covers_of(
    sightings: dict[int, list[Sighting]],
    doubtful: dict[int, list[Box]],
    kept: Collection[int],
    times_s: Sequence[float],
) -> dict[int, list[Box]]:
    """The faces to hide in each frame. kept: the ids of the people to spare."""
    seen: dict[Track, dict[int, Sighting]] = defaultdict(dict)
    for number in sorted(sightings):
        for sighting in sightings[number]:
            seen[sighting.track][number] = sighting
    paths = [*_linked(doubtful)]
    for track, own in seen.items():
        paths += _unsure(own, sightings) if track.person_id in kept else [{n: own[n].box for n in own}]
    covers: dict[int, list[Box]] = {number: [] for number in sightings}
    for path in paths:
        for number, box in path.items():
            covers[number].append(box)
        for guesses in _beyond(path, times_s):
            for number, box in guesses:
                # The face that is seen in just that place has a verdict of its own.
                if any(iou(box, other.box) > SAME_PLACE_IOU for other in sightings.get(number, ())):
                    continue
                covers.get(number, []).append(box)
    return covers


def covered(rgb: Image, faces: Iterable[Box]) -> Image:
    """A copy with an opaque oval over each head. Unlike a blur or a mosaic, it keeps nothing to recover."""
    copy = rgb.copy()
    for box in faces:
        (x, y), side = box.centre, max(box.width, box.height)
        # A face that is wider than tall lies on its side, with its hair to the left or the right.
        radii, lift = (
            (HEAD_RADII, HEAD_LIFT) if box.height >= box.width else ((HEAD_RADII[1],) * 2, HEAD_LIFT / 2)
        )
        centre, axes = (
            np.rint(2**_SUBPIXEL_BITS * np.array([(x, y - lift * side), np.multiply(radii, side)]))
            .astype(int)
            .tolist()
        )
        cv2.ellipse(copy, centre, axes, 0, 0, 360, COVER_RGB, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
    return copy


def iou(first: Box, second: Box) -> float:
    shared = first.overlap(second) * min(first.area, second.area)
    return shared / max(first.area + second.area - shared, 1e-9)


def _unsure(own: dict[int, Sighting], sightings: dict[int, list[Sighting]]) -> Iterator[Path]:
    """The parts of a kept person's track that might be someone else.

    A name reaches back to where the face was last out of sight, and not to where its owner is seen elsewhere.
    """
    for _, run in groupby(enumerate(own), lambda each: each[1] - each[0]):
        numbers = [number for _, number in run]
        last_named = max((number for number in numbers if own[number].is_named), default=-1)
        for number in numbers:
            track, box, is_named = own[number]
            has_double = any(
                other.track is not track and other.track.person_id == track.person_id
                for other in sightings[number]
            )
            if number > last_named or (has_double and not is_named):
                yield {number: box}


def _linked(boxes: dict[int, list[Box]]) -> list[Path]:
    """Boxes without tracks, joined by where they are from one frame to the next."""
    paths: list[Path] = []
    going: list[tuple[Box, Path]] = []
    for number in sorted(boxes):
        before, going = going, []
        for box in boxes[number]:
            path = next(
                (p for last, p in before if number not in p and iou(last, box) > SAME_PLACE_IOU), None
            )
            if path is None:
                paths.append(path := {})
            path[number] = box
            going.append((box, path))
    return paths


def _beyond(path: Path, times_s: Sequence[float]) -> Iterator[list[tuple[int, Box]]]:
    """Where the face probably is across each of its gaps, before its first box, and after its last."""
    for start, end in pairwise(path):
        between = np.linspace(path[start], path[end], end - start + 1)[1:-1] if end > start + 1 else ()
        yield [(number, Box(*box)) for number, box in enumerate(between, start + 1)]
    numbers = list(path)
    for ends, step in ((numbers[:8], -1), (numbers[:-9:-1], 1)):
        edge, inner = ends[0], ends[-1]
        drift_xy = np.subtract(path[edge].centre, path[inner].centre) / max(abs(edge - inner), 1)
        guesses = []
        # Something that showed for a frame or two is seldom a face, and is not held for long.
        for count in range(1, 2 * len(path) + 1):
            number = edge + step * count
            if not 0 <= number < len(times_s) or (
                count > 1 and abs(times_s[number] - times_s[edge]) > HOLD_S
            ):
                break
            # It may have gone on, or have stopped: the box takes in both.
            (x, y, width, height), (dx, dy) = path[edge], (count * drift_xy).tolist()
            guesses.append((number, Box(x + min(dx, 0), y + min(dy, 0), width + abs(dx), height + abs(dy))))
        yield guesses
