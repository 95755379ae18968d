"""Finding faces: detectors propose regions, and the landmark network confirms and refines them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from headturn.core.arrays import Image
from headturn.core.face import Box, Face
from headturn.core.warp import Square
from headturn.models.detectors import BlazeFace, Detection, YuNet
from headturn.models.landmarks import Landmarker

Search = Callable[[], list[Detection]]

SAME_FACE_OVERLAP = 0.5
SURE_PRESENCE = 5.0  # above it, another starting region will not find the face any better
LONE_FACE_SLACK = 6.0  # a photo with no sure face most likely shows a difficult one
MOST_ATTEMPTS = 3
SMALLEST_FACE_PX = 14


class FaceFinder:
    def __init__(self, landmarker: Landmarker, blazeface: BlazeFace, yunet: YuNet | None) -> None:
        self._landmarker, self._blazeface, self._yunet = landmarker, blazeface, yunet

    def find(self, rgb: Image) -> list[Face]:
        """Every face in a photo, from left to right."""
        detections = [found for search in self.searches(rgb, longest_side=1280) for found in search()]
        faces = self.confirm(rgb, detections) or self.confirm(rgb, detections, slack=LONE_FACE_SLACK)[:1]
        faces = [self.look_twice(rgb, face, detections) for face in faces]
        return sorted(faces, key=lambda face: face.box.centre)

    def look_twice(self, rgb: Image, face: Face, detections: Iterable[Detection] = ()) -> Face:
        """Add what the mirror image and the detector say. It matters most on profiles."""
        twin = Face(*self._landmarker.locate(rgb, face.region, mirrored=True))
        if twin.presence > face.presence + SURE_PRESENCE:
            face = twin
        elif twin.presence > face.presence - SURE_PRESENCE:
            face = Face((face.landmarks + twin.landmarks) / 2, (face.presence + twin.presence) / 2)
        near = [d for d in detections if d.five_xy is not None and overlaps_any(d.box, [face])]
        surest = max(near, key=lambda found: found.confidence, default=None)
        return replace(face, detected_xy=surest.five_xy if surest else None)

    def searches(self, rgb: Image, longest_side: int, *, thorough: bool = True) -> list[Search]:
        """Detector runs that cover every size of face between them. The first is for the usual sizes.

        Without `thorough`, runs that only give a second chance at the same sizes are left out.
        """
        side = max(rgb.shape[:2])
        close_up = partial(self._blazeface.detect, rgb, margin=0.5)
        if self._yunet is None:
            tiles = [partial(self._blazeface.detect_in_tiles, rgb)] if side > 400 else []
            return [partial(self._blazeface.detect, rgb), close_up, *tiles]
        sides = [size for size in (320, 640, 1280) if size <= longest_side and size < max(1.6 * side, 321)]
        return [
            *(partial(self._yunet.detect, rgb, size) for size in sides[0 if thorough else -1 :]),
            close_up,
        ]

    def confirm(
        self, rgb: Image, detections: Iterable[Detection], known: Sequence[Face] = (), slack: float = 0
    ) -> list[Face]:
        """The faces among the detections, leaving out those already `known`."""
        groups: list[list[Detection]] = []
        for detection in sorted(detections, key=lambda found: -found.confidence):
            if any(face.box.overlap(detection.box) > SAME_FACE_OVERLAP for face in known):
                continue
            group = next((g for g in groups if g[0].box.overlap(detection.box) > SAME_FACE_OVERLAP), None)
            if group is None:
                groups.append([detection])
            else:
                group.append(detection)
        faces: list[Face] = []
        for group in groups:
            face = self._best_of(rgb, group, slack)
            if face and not overlaps_any(face.box, [*known, *faces]):
                faces.append(face)
        return faces

    def settle(self, rgb: Image, region: Square, passes: int) -> Face:
        """Landmarks from a rough region. Each pass crops around the last one's result."""
        face = Face(*self._landmarker.locate(rgb, region))
        return face if passes == 1 else self.settle(rgb, face.region, passes - 1)

    def _best_of(self, rgb: Image, group: list[Detection], slack: float) -> Face | None:
        # Full profiles get a low presence and a sure detection; clutter rarely gets either.
        least_presence = 20 * (0.6 - group[0].confidence) - slack
        best = None
        for detection in group[:MOST_ATTEMPTS]:
            face = self.settle(rgb, detection.region, passes=1)
            if face.presence < least_presence - 8:
                continue
            face = self.settle(rgb, face.region, passes=2)
            if face.presence > least_presence and face.box.overlap(detection.box) > SAME_FACE_OVERLAP:
                best, least_presence = face, face.presence
                if face.presence > SURE_PRESENCE:
                    break
        return best if best and best.size_px >= SMALLEST_FACE_PX else None


def overlaps_any(box: Box, faces: Iterable[Face], share: float = SAME_FACE_OVERLAP) -> bool:
    return any(box.overlap(face.box) > share for face in faces)
