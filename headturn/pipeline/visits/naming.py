"""Enrolling a stranger from their best view."""

from headturn.errors import HeadturnError
from headturn.gallery.history.records import Stranger
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.enrolment.portraits import SMALLEST_PORTRAIT_PX, checked_portrait
from headturn.pipeline.visits.log import VisitLog
lazy from headturn.pipeline.recogniser import Recogniser


def name_stranger(recogniser: Recogniser, log: VisitLog, stranger: Stranger, name: str) -> Enrolled:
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
