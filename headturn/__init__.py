"""Headturn learns a face from one photo and keeps naming it, however the head turns."""

from importlib import import_module
from typing import TYPE_CHECKING

from headturn.errors import HeadturnError

if TYPE_CHECKING:
    from headturn.pipeline.recogniser import Recogniser
    from headturn.pipeline.results import FaceResult, FrameResult
    from headturn.pipeline.settings import Settings
    from headturn.pipeline.visits.watch import Watch
    from headturn.sources.frame import Frame

__all__ = ["FaceResult", "Frame", "FrameResult", "HeadturnError", "Recogniser", "Settings", "Watch"]

_MODULES = {
    "FaceResult": "pipeline.results",
    "Frame": "sources.frame",
    "FrameResult": "pipeline.results",
    "Recogniser": "pipeline.recogniser",
    "Settings": "pipeline.settings",
    "Watch": "pipeline.visits.watch",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `headturn --help` does not wait for the networks' libraries."""
    if name not in _MODULES:
        raise AttributeError(f"module 'headturn' has no attribute '{name}'")
    return getattr(import_module(f"headturn.{_MODULES[name]}"), name)
