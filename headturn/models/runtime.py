"""Running a network with OpenVINO."""

import io
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headturn.core.arrays import Floats
from headturn.errors import HeadturnError
from headturn.models.compiled_cache import read_compiled, save_compiled
from headturn.parallel import core_count

# Importing OpenVINO's model converter sends a usage event, and `import openvino` imports it if it can.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402
import openvino.passes as passes  # noqa: E402

__all__ = ["Network", "ops", "ov", "read_model", "take_images", "with_outputs"]


@cache
def openvino_core() -> Any:
    return ov.Core()


def read_model(path: Path) -> Any:
    """A model with one input, and its weights as plain f32 constants."""
    published = openvino_core().read_model(path)
    # SFace's file lists its weights as further inputs, which nothing reads.
    model = ov.Model(published.get_results(), published.get_parameters()[:1])
    # With its 8-bit weights left packed and bytes as input, OpenVINO 2026.5 computes SFace wrongly.
    folding = passes.Manager()
    folding.register_pass(passes.ConstantFolding())
    folding.run_passes(model)
    return model


def with_outputs(model: Any, outputs: list[Any]) -> Any:
    return ov.Model(outputs, model.get_parameters())


def take_images(model: Any, layout: str, *, mean: float = 0, scale: float = 1, bgr: bool = False) -> Any:
    """Make a model take (1, height, width, 3) RGB bytes, so that converting them happens outside the GIL."""
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout(layout))
    if bgr:
        steps.input().preprocess().reverse_channels()
    conversion = steps.input().preprocess().convert_element_type(ov.Type.f32)
    if mean:
        conversion.mean(mean)
    if scale != 1:
        conversion.scale(scale)
    return steps.build()


class Network:
    """A model that any thread may call. It runs on the calling thread: callers spread the work.

    `build` makes the model from the file at `path`; `variant` tells apart those made from one file. It is
    compiled in the background, so that a program's networks load side by side. One that `is_large`
    is neither copied nor kept compiled, and runs on OpenVINO's own threads.
    """

    def __init__(
        self, path: Path, build: Callable[[], Any], variant: str = "", *, is_large: bool = False
    ) -> None:
        key = name, device = f"{path.stem}-{variant}", os.environ.get("HEADTURN_DEVICE", "CPU")
        with _loading:
            if key not in _loaded:
                openvino_core()
                loader = ThreadPoolExecutor(1, thread_name_prefix="headturn-loader")
                _loaded[key] = loader.submit(_load, name, device, build, is_large)
                loader.shutdown(wait=False)
            self._instances = _loaded[key]

    def __call__(self, image: NDArray[Any]) -> list[Floats]:
        idle, another = self._instances.result()
        try:
            request = idle.pop()
        except IndexError:
            request = another().create_infer_request()
        batch = np.ascontiguousarray(image)[None]  # OpenVINO only borrows it, so it must outlive the run
        outputs = request.infer(ov.Tensor(batch, shared_memory=True))
        idle.append(request)
        return [output[0] for output in outputs.values()]


class _Instances(NamedTuple):
    idle: list[Any]  # requests, each with a compiled model of its own
    another: Callable[[], Any]  # gives a further compiled model


_loading = threading.Lock()
_loaded: dict[tuple[str, str], Future[_Instances]] = {}  # shared by every recogniser in the process

# Only a model with one stream and one thread runs on its caller's thread. Handing each call to OpenVINO's own
# threads leaves the cores idle for a quarter of the time.
_ON_THE_CALLING_THREAD = {
    "INFERENCE_PRECISION_HINT": "f32",  # or newer CPUs switch to bf16
    "NUM_STREAMS": 1,
    "INFERENCE_NUM_THREADS": 1,
    "ENABLE_CPU_PINNING": False,
}


def prepare_for_all_threads() -> None:
    """Give every network a copy for each core now, so that no frame waits for one."""
    for loading in list(_loaded.values()):
        if loading.exception() is None:
            idle, another = loading.result()
            for _ in range(core_count() - len(idle)):
                request = another().create_infer_request()
                request.infer()  # the first run takes several times as long
                idle.append(request)


def _load(name: str, device: str, build: Callable[[], Any], is_large: bool) -> _Instances:
    core = openvino_core()
    try:
        if device == "CPU" and not is_large:
            blob = ov.Tensor(np.frombuffer(_compiled_for_cpu(name, build), np.uint8))
            another: Callable[[], Any] = partial(core.import_model, blob, device, _ON_THE_CALLING_THREAD)
        else:
            another = cache(partial(core.compile_model, build(), device))
        return _Instances([another().create_infer_request()], another)
    except RuntimeError as error:
        devices = ", ".join(core.available_devices)
        raise HeadturnError(
            f"OpenVINO cannot run the models on {device}; set HEADTURN_DEVICE to one of: {devices}."
        ) from error


def _compiled_for_cpu(name: str, build: Callable[[], Any]) -> bytes:
    core = openvino_core()
    processor = [core.get_property("CPU", fact) for fact in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    target = f"{ov.get_version()} {processor} {os.environ.get('ONEDNN_MAX_CPU_ISA')}"
    if blob := read_compiled(name, target):
        return blob
    exported = io.BytesIO()
    core.compile_model(build(), "CPU", _ON_THE_CALLING_THREAD).export_model(exported)
    save_compiled(name, target, exported.getvalue())
    return exported.getvalue()
