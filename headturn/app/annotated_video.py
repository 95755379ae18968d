"""A video of frames with the names drawn in, as the window draws them."""

import sys
from functools import cache
from pathlib import Path
from typing import Self

from headturn.app.display import display_problem
from headturn.errors import HeadturnError
from headturn.pipeline.results import FrameResult
from headturn.sources.video_writer import VideoWriter


class AnnotatedVideo:
    """Needs no display. Frames of another size are fitted into the size of the first."""

    def __init__(self, path: Path | str) -> None:
        if problem := display_problem("offscreen"):
            raise HeadturnError(problem)
        # Qt is imported only now that its system libraries are known to be there.
        from headturn.app.gui.overlay import annotated

        _application()
        self._annotated = annotated
        self._writer = VideoWriter(path)

    def write(self, result: FrameResult) -> None:
        self._writer.write(self._annotated(result), result.frame.time_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.close()


@cache
def _application() -> object:
    """Fonts need one. It is the kind that has widgets, since a process can never have a second."""
    from PyQt6.QtWidgets import QApplication

    platform = [] if sys.platform == "win32" else ["-platform", "offscreen"]  # there, offscreen has no fonts
    return QApplication.instance() or QApplication(["headturn", *platform])
