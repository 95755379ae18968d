"""The record that every source hands to the pipeline."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from headturn.core.arrays import Floats, Image
from headturn.core.camera import Intrinsics
from headturn.core.depth import Depth
from headturn.core.rotation import Pose


class TruePose(NamedTuple):
    """A data set's own head pose, in the colour camera's frame. Only ever compared with."""

    pose: Pose
    centre_mm: Floats  # (3,)


@dataclass(frozen=True, eq=False)
class Frame:
    number: int  # Biwi's own frame number, or else the position from 0
    time_s: float  # since the source's first frame
    rgb: Image  # (height, width, 3), upright and contiguous
    depth: Depth | None = None
    intrinsics: Intrinsics | None = None  # of the colour camera
    truth: TruePose | None = None
    arrived_s: float = field(default_factory=time.perf_counter)  # for measuring latency
    file: Path | None = None  # where each frame is a file of its own
