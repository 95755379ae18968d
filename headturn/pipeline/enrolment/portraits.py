"""Choosing the face to enrol, and judging whether it will do."""

import math
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from headturn.core.arrays import Image
from headturn.core.decision import LEAST_PHOTO_QUALITY
from headturn.core.face import Face
from headturn.core.head import Head, build_head
from headturn.core.warp import warp
from headturn.errors import HeadturnError, error_as_result
from headturn.pipeline.enrolment.crops import cut_crop, read_crop
from headturn.pipeline.faces.finder import FaceFinder, overlaps_any
from headturn.sources.photo import checked_rgb, load_photo

type Photo = str | Path | Image
type Pick = Literal["largest", "centre"] | int | Face | None  # a number counts from 1, left to right

SMALLEST_PORTRAIT_PX = 40
PORTRAIT_SEARCH_PX = 1280  # the subject of a portrait shows at this size, in a tenth of the time
LEAST_PORTRAIT_CONFIDENCE = 0.8  # more than a box needs, since a mistake here lasts
GOOD_FACE_PX, GOOD_TURN_DEG, GOOD_BRIGHTNESS = 80, 18, (50, 225)


class SeveralFaces(HeadturnError):
    def __init__(self, faces: list[Face]) -> None:
        super().__init__(
            f"The photo shows {len(faces)} faces; choose one with --pick largest, centre, "
            "or its number from the left."
        )
        self.faces = faces


@dataclass(frozen=True, eq=False)
class Portrait:
    """A face that is ready to be saved under a name."""

    crop: bytes = field(repr=False)
    rgb: Image = field(repr=False)  # the crop, decoded
    face: Face = field(repr=False)  # in the crop

    def head(self) -> Head:
        return build_head(self.rgb, self.face.landmarks)


def as_rgb(photo: Photo) -> Image:
    return checked_rgb(photo) if isinstance(photo, np.ndarray) else load_photo(photo)


def make_portrait(finder: FaceFinder, rgb: Image, pick: Pick) -> Portrait:
    faces = finder.find(rgb, PORTRAIT_SEARCH_PX)
    if max(rgb.shape) > PORTRAIT_SEARCH_PX and (len(faces) != 1 or isinstance(pick, int)):
        faces = finder.find(rgb)  # a group, whose faces are numbered as `identify` finds them
    if pick is None and len(faces) > 1:
        # Choosing would not help if no face will do, so then the largest one's fault is told.
        attempt = error_as_result(partial(_portrait_of, finder, rgb, faces))
        if not any(isinstance(attempt(face), Portrait) for face in sorted(faces, key=lambda f: -f.quality)):
            pick = "largest"
    return _portrait_of(finder, rgb, faces, pick_face(faces, rgb, pick))


def _portrait_of(finder: FaceFinder, rgb: Image, faces: list[Face], face: Face) -> Portrait:
    if face.size_px < SMALLEST_PORTRAIT_PX:
        raise HeadturnError(
            f"The face is only {face.size_px:.0f} pixels tall; "
            f"use a photo in which it is at least {SMALLEST_PORTRAIT_PX}."
        )
    crop = cut_crop(rgb, face, [other for other in faces if not overlaps_any(other.box, [face])])
    if face.confidence < LEAST_PORTRAIT_CONFIDENCE:
        raise HeadturnError(
            "That may not be a person's face, or too little of it shows; use a clear photo from the front."
        )
    return checked_portrait(finder, crop)


def checked_portrait(finder: FaceFinder, crop: bytes) -> Portrait:
    rgb, face = read_crop(finder, crop)
    if face.quality < LEAST_PHOTO_QUALITY:
        raise HeadturnError(
            "The face is too blurred, dark or hidden to tell from strangers' faces; "
            "use a sharp, well-lit photo that shows it from the front."
        )
    return Portrait(crop, rgb, face)


def pick_face(faces: list[Face], rgb: Image, pick: Pick) -> Face:
    if isinstance(pick, Face):
        return pick
    if not faces:
        raise HeadturnError("No face was found; use a sharp, well-lit photo that shows the whole face.")
    if pick == "largest":
        return max(faces, key=lambda face: face.size_px)
    if pick == "centre":
        return min(faces, key=lambda face: math.dist(face.box.centre, (rgb.shape[1] / 2, rgb.shape[0] / 2)))
    if pick is None:
        if len(faces) > 1:
            raise SeveralFaces(faces)
        return faces[0]
    if not isinstance(pick, int) or not 1 <= pick <= len(faces):
        raise HeadturnError(
            f"There is no face {pick}; pick largest, centre, or a number from 1 to {len(faces)}."
        )
    return faces[pick - 1]


def advice(rgb: Image, faces: list[Face]) -> str | None:
    """What someone in front of the camera should change for a good photo; None if nothing."""
    if len(faces) != 1:
        return "One person at a time" if faces else "Face the camera"
    face = faces[0]
    brightness = warp(rgb, face.region._replace(side=face.size_px / 2).to_patch(16), 16).mean()
    if brightness < GOOD_BRIGHTNESS[0]:
        return "Too dark: turn toward a light"
    if brightness > GOOD_BRIGHTNESS[1]:
        return "Too bright: turn away from the light"
    if face.size_px < GOOD_FACE_PX:
        return "Come closer"
    return "Look straight at the camera" if face.pose.turn_deg > GOOD_TURN_DEG else None
