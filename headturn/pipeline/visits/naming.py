"""The former home of `VisitLog.name_stranger`."""

from headturn.gallery.history.records import Visit
from headturn.pipeline.enrolment.best_view import CanEnrol
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.visits.log import VisitLog

__all__ = ["CanEnrol", "name_stranger"]


def name_stranger(recogniser: CanEnrol, log: VisitLog, visit: Visit, name: str, *, force: bool) -> Enrolled:
    return log.name_stranger(recogniser, visit, name, force=force)
