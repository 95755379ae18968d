"""Wording that the terminal and the window share."""

import logging
import os
import traceback

from headturn.errors import HeadturnError
from headturn.plurals import count_of
lazy from headturn.gallery.records import Counts

logger = logging.getLogger(__name__)


def people_and_photos(counts: Counts) -> str:
    return f"{count_of(counts.people, 'person', 'people')} and {count_of(counts.photos, 'photo')}"


def in_words(error: BaseException) -> str:
    """What went wrong, and what to do. The details of a surprise go to the log that `--debug` shows."""
    if isinstance(error, HeadturnError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory; close other programs, or use a smaller input."
    for line in "".join(traceback.format_exception(error)).splitlines():
        logger.debug(line)
    # Libraries quote stream addresses, passwords and all, so their words are not repeated.
    cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else type(error).__name__
    return f"Something went wrong ({cause}); run `headturn doctor`, or add --debug for the details."
