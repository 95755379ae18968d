"""What the window shows of a photo before it is saved. The functions here run off the GUI thread."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from headturn.app.gui.state.thumbnails import close_up, thumbnail_of
from headturn.core.arrays import Image
from headturn.core.face import Face
from headturn.core.head import Head
from headturn.gallery.records import Change
from headturn.pipeline.enrolment.outcomes import Enrolled, SomeoneElse
from headturn.pipeline.enrolment.portraits import Portrait, SeveralFaces, advice
from headturn.pipeline.recogniser import Recogniser

PREVIEW_PX = 1800


@dataclass(frozen=True, eq=False)
class Group:
    rgb: Image
    preview: Image  # small enough to draw without a stall
    faces: list[Face]
    named: dict[Face, Change] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class EnrolmentPreview:
    portrait: Portrait
    face: Face | None  # in the photo, if it was picked
    thumbnail: Image
    head: Head
    advice: str | None


@dataclass(frozen=True, eq=False)
class Doubt:
    """A photo that does not look like the person whom it was offered to."""

    name: str
    text: str
    offered: Image
    theirs: Image | None


def study(recogniser: Recogniser, load: Callable[[], Image], face: Face | None) -> Group | EnrolmentPreview:
    rgb = load()
    try:
        found = recogniser.portrait(rgb, face)
    except SeveralFaces as several:
        scale = min(PREVIEW_PX / max(rgb.shape[:2]), 1)
        preview = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return Group(rgb, np.asarray(preview, np.uint8), several.faces)
    return EnrolmentPreview(found, face, close_up(found.rgb), found.head(), advice(found.rgb, [found.face]))


def enrol_or_doubt(
    recogniser: Recogniser, name: str, preview: EnrolmentPreview, force: bool
) -> Enrolled | Doubt:
    try:
        return recogniser.enrol(name, preview.portrait, force=force)
    except SomeoneElse as refusal:
        theirs = thumbnail_of(recogniser.gallery, refusal.photo_id)
        return Doubt(refusal.name, refusal.doubt, preview.thumbnail, theirs)
