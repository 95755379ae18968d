"""How fast the pipeline runs on this machine."""

import platform
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from headturn.errors import HeadturnError
from headturn.models.runtime import openvino_core
from headturn.parallel import core_count
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.summary import Summary
from headturn.sources.frame import Frame
from headturn.sources.source import Source

MOST_KEPT_FRAMES, MOST_KEPT_BYTES = 600, 500_000_000
WARM_UP_FRAMES = 30


@dataclass(frozen=True)
class Benchmark:
    source: str
    hardware: str
    threads: int
    descriptor: str
    people: int
    faces_per_frame: float
    fps: float  # the median of the repeats; a live source sets its own
    fps_without_decoding: float
    latency_p50_ms: float  # from frame in to result out, one frame at a time
    latency_p99_ms: float
    stage_ms: dict[str, float]  # the mean for a frame, one frame at a time


def benchmark(recogniser: Recogniser, opener: Callable[[], Source], repeat: int, fast: bool) -> Benchmark:
    with opener() as source:
        frames, decode_s = _first_frames(source)
    recogniser.warm_up()
    list(recogniser.watch(frames[:WARM_UP_FRAMES], live=False, fast=fast))

    def fps_with_decoding() -> float:
        opened = opener()
        summary = Summary(opened.label)
        for _ in summary.counting(recogniser.replay(opened, fast=fast), opened):
            pass
        return summary.fps

    def fps_without_decoding() -> float:
        started_s = time.perf_counter()
        return sum(1 for _ in recogniser.watch(frames, live=False, fast=fast)) / (
            time.perf_counter() - started_s
        )

    arriving = (replace(frame, arrived_s=time.perf_counter()) for frame in frames)
    results = list(recogniser.watch(arriving, live=True, fast=fast))
    p50_ms, p99_ms = np.percentile([1000 * result.latency_s for result in results], (50, 99)).tolist()
    stages = {stage: np.mean([r.stage_seconds[stage] for r in results]) for stage in results[0].stage_seconds}
    return Benchmark(
        source=source.label,
        hardware=hardware(),
        threads=core_count(),
        descriptor=recogniser.descriptor.name,
        people=len(recogniser.people()),
        faces_per_frame=sum(len(result.faces) for result in results) / len(results),
        fps=(
            (len(frames) - 1) / max(frames[-1].time_s, 1e-9)
            if source.live
            else median(fps_with_decoding() for _ in range(repeat))
        ),
        fps_without_decoding=median(fps_without_decoding() for _ in range(repeat)),
        latency_p50_ms=p50_ms,
        latency_p99_ms=p99_ms,
        stage_ms={stage: 1000 * float(seconds) for stage, seconds in ({"decode": decode_s} | stages).items()},
    )


def hardware() -> str:
    cpu = openvino_core().get_property("CPU", "FULL_DEVICE_NAME").strip()
    return f"{cpu}, {platform.system()} {platform.machine()}"


def _first_frames(source: Source) -> tuple[list[Frame], float]:
    """As many as fit in memory, and the CPU seconds that one took to decode."""
    frames: list[Frame] = []
    with closing(source.frames()) as decoded:
        for frame in decoded:
            if not frames:
                started_s = time.process_time()  # the first frame also loads the decoder
            frames.append(frame)
            if len(frames) >= min(MOST_KEPT_FRAMES, MOST_KEPT_BYTES / frame.rgb.nbytes):
                break
    if not frames:
        raise HeadturnError(f"{source.label} has no readable frame; choose another source.")
    return frames, (time.process_time() - started_s) / len(frames)
