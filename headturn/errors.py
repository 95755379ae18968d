"""The error that users see."""


class HeadturnError(Exception):
    """A failure that the user can fix. Its text is a plain sentence that says how."""
