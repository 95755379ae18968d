"""Keeping the best view of a face through a video, and enrolling a stranger from it."""

import math
from typing import Protocol

from headturn.core.face import Face
from headturn.errors import HeadturnError
from headturn.gallery.history.records import View
from headturn.pipeline.enrolment.crops import cut_crop
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import SMALLEST_PORTRAIT_PX, Portrait, checked_portrait
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.results import FrameResult

CLEARLY_BETTER = 1.05  # so that a face that comes slowly nearer is not cropped at every frame


class CanEnrol(Protocol):
    """What naming needs of a recogniser."""

    @property
    def finder(self) -> FaceFinder: ...

    def enrol(self, name: str, photo: Portrait, *, force: bool = False) -> Enrolled: ...


def better_view(best: View | None, face: Face, result: FrameResult) -> View:
    """The best so far, or this face of this frame. A good photo is clear, large, and from the front."""
    merit = face.quality * math.sqrt(face.size_px) * math.cos(math.radians(face.pose.turn_deg)) ** 2
    if best and merit <= CLEARLY_BETTER * best.merit:
        return best
    bystanders = [other.face for other in result.faces if other.face is not face]
    return View(
        result.frame.number, face.box, face.size_px, merit, cut_crop(result.frame.rgb, face, bystanders)
    )


def enrol_view(
    recogniser: CanEnrol, who: str, view: View | bytes | None, name: str, *, force: bool
) -> Enrolled:
    """who: such as "Stranger 2". view: or just its crop. force: even if it does not look like `name`."""
    if view is None:
        raise HeadturnError(f"No picture of {who} is left; enrol them from a photo.")
    if isinstance(view, View) and view.size_px < SMALLEST_PORTRAIT_PX:
        raise HeadturnError(f"{who} was too far away to enrol; use a closer photo.")
    crop = view.crop if isinstance(view, View) else view
    return recogniser.enrol(name, checked_portrait(recogniser.finder, crop), force=force)
