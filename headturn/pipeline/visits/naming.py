"""Enrolling a stranger from the best view of one visit."""

from typing import Protocol

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Stranger, Visit
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import SMALLEST_PORTRAIT_PX, Portrait, checked_portrait
from headturn.pipeline.faces.finder import FaceFinder
from headturn.pipeline.visits.log import VisitLog


class CanEnrol(Protocol):
    """What naming needs of a recogniser."""

    @property
    def finder(self) -> FaceFinder: ...

    def enrol(self, name: str, photo: Portrait, *, force: bool = False) -> Enrolled: ...


def name_stranger(
    recogniser: CanEnrol, log: VisitLog, visit: Visit | Stranger, name: str, *, force: bool = False
) -> Enrolled:
    """This visit's face becomes a photo of `name`, who may be enrolled, and the stranger's visits follow.

    force: even if it does not look like them.
    """
    if isinstance(visit, Stranger):
        visit = Visit("", True, 0, 0, visit, best=log.best_view(visit))
    if not isinstance(visit.visitor, Stranger):
        raise HeadturnError(f"That visit is {visit.name}'s; choose a stranger's.")
    if (crop := log.gallery.history.crop_of(visit)) is None:
        raise HeadturnError(f"No picture of {visit.who} is left; enrol them from a photo.")
    if visit.best and visit.best.size_px < SMALLEST_PORTRAIT_PX:
        raise HeadturnError(f"{visit.who} was too far away to enrol; use a closer photo.")
    enrolled = recogniser.enrol(name, checked_portrait(recogniser.finder, crop), force=force)
    log.give_name(visit.visitor, enrolled.person)
    return enrolled
