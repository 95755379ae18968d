"""Enrolling a stranger from their best view."""

from typing import Protocol

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Stranger
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import SMALLEST_PORTRAIT_PX, Portrait, checked_portrait
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.visits.log import VisitLog


class CanEnrol(Protocol):
    """What naming needs of a recogniser."""

    @property
    def finder(self) -> FaceFinder: ...

    def enrol(self, name: str, photo: Portrait, *, force: bool = False) -> Enrolled: ...


def name_stranger(recogniser: CanEnrol, log: VisitLog, stranger: Stranger, name: str) -> Enrolled:
    """Their best view becomes a photo of `name`, who may be enrolled already, and their visits follow."""
    view = log.best_view(stranger)
    crop = view.crop if view else log.gallery.history.crop_of(stranger)
    if crop is None:
        raise HeadturnError(f"No picture of {stranger} is left; enrol them from a photo.")
    if view and view.size_px < SMALLEST_PORTRAIT_PX:
        raise HeadturnError(f"{stranger} was too far away to enrol; use a closer photo.")
    enrolled = recogniser.enrol(name, checked_portrait(recogniser.finder, crop))
    log.give_name(stranger, enrolled.person)
    return enrolled
