"""A video of frames with the names drawn in, as the window draws them."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

lazy from PyQt6.QtWidgets import QApplication

from headturn.app.display import display_problem
from headturn.core.arrays import Image
from headturn.errors import HeadturnError
from headturn.outputs.sink import Sink
from headturn.pipeline.results import FrameResult
from headturn.sources.source import Source
from headturn.sources.video_writer import VideoWriter
lazy from headturn.app.gui.overlay import annotated


class AnnotatedVideo(Sink):
    """Needs no display. It keeps the sound of those `sources` that are files.

    nearest: mark a face that has no name with the nearest person, as the paper does.
    draw: gives each frame's picture, for a caller who knows more than the frame does.
    """

    def __init__(
        self,
        path: Path | str,
        *,
        force: bool = False,
        sources: Sequence[str | Path] = (),
        nearest: bool = False,
        draw: Callable[[FrameResult], Image] | None = None,
    ) -> None:
        if problem := display_problem("offscreen"):
            raise HeadturnError(problem)
        # Qt is imported only now that its system libraries are known to be there.
        _application()
        self._annotated = draw or partial(annotated, nearest=nearest)
        self._writer = VideoWriter(path, force=force, sources=sources)

    def write(self, result: FrameResult, source: Source | None = None) -> None:
        file = Path(source.label) if source else None
        self._writer.write(self._annotated(result), result.frame.time_s, file)

    def close(self) -> None:
        self._writer.close()


@cache
def _application() -> object:
    """Fonts need one. It is the kind that has widgets, since a process can never have a second."""
    platform = [] if sys.platform == "win32" else ["-platform", "offscreen"]  # there, offscreen has no fonts
    return QApplication.instance() or QApplication(["headturn", *platform])
