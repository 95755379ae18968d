"""The error that users see."""

from collections.abc import Callable


class HeadturnError(Exception):
    """A failure that the user can fix. Its text is a plain sentence that says how."""


def error_as_result[Item, Result](work: Callable[[Item], Result]) -> Callable[[Item], Result | HeadturnError]:
    """For batches, in which one bad input must not stop the rest."""

    def attempt(item: Item) -> Result | HeadturnError:
        try:
            return work(item)
        except HeadturnError as error:
            return error.with_traceback(None)  # its frames would keep the whole photo in memory

    return attempt
