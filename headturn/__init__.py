"""Headturn learns a face from one photo and keeps naming it, however the head turns."""

# Lazy, so that `headturn --help` does not wait for the networks' libraries.
from headturn.errors import HeadturnError
lazy from headturn.outputs.stretches import write_clip, write_subtitles
lazy from headturn.pipeline.cameras.areas import Area
lazy from headturn.pipeline.cameras.health import HealthEvent
lazy from headturn.pipeline.cameras.saved import Camera, Cameras
lazy from headturn.pipeline.cameras.watch import Watch
lazy from headturn.pipeline.hindsight.hiding import hide
lazy from headturn.pipeline.hindsight.scanning import Scan, scan
lazy from headturn.pipeline.recogniser import Recogniser
lazy from headturn.pipeline.results import FaceResult, FrameResult
lazy from headturn.pipeline.settings import Settings
lazy from headturn.sources.frame import Frame

__all__ = [
    "Area",
    "Camera",
    "Cameras",
    "FaceResult",
    "Frame",
    "FrameResult",
    "HeadturnError",
    "HealthEvent",
    "Recogniser",
    "Scan",
    "Settings",
    "Watch",
    "hide",
    "scan",
    "write_clip",
    "write_subtitles",
]
