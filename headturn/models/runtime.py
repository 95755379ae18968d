"""Running a network with OpenVINO."""

import io
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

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

__all__ = ["Network", "ops", "read_model", "take_images", "with_outputs"]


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
    """A model that any thread may call. Each call uses one core: callers spread the work.

    `build` makes the model from the file at `path`; `variant` tells apart those made from one file. It is
    compiled in the background, so that a program's networks load side by side.
    """

    def __init__(self, path: Path, build: Callable[[], Any], variant: str = "") -> None:
        key = name, device, _ = (
            f"{path.stem}-{variant}",
            os.environ.get("HEADTURN_DEVICE", "CPU"),
            core_count(),
        )
        with _compiling:
            if key not in _compiled_models:
                openvino_core()
                compiler = ThreadPoolExecutor(1, thread_name_prefix="headturn-compiler")
                _compiled_models[key] = compiler.submit(_compile, name, device, build)
                compiler.shutdown(wait=False)
            self._compiled = _compiled_models[key]
        self._idle: SimpleQueue[Any] = SimpleQueue()

    def __call__(self, image: NDArray[np.uint8]) -> list[Floats]:
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._compiled.result().create_infer_request()
        batch = np.ascontiguousarray(image)[None]  # OpenVINO only borrows it, so it must outlive the run
        request.set_input_tensor(ov.Tensor(batch, shared_memory=True))
        request.start_async()
        request.wait()
        outputs = [tensor.data[0].copy() for tensor in request.output_tensors]
        self._idle.put(request)
        return outputs


_compiling = threading.Lock()
_compiled_models: dict[tuple[str, str, int], Future[Any]] = {}  # shared by every recogniser in the process


def _compile(name: str, device: str, build: Callable[[], Any]) -> Any:
    try:
        return (
            _compile_for_cpu(name, build)
            if device == "CPU"
            else openvino_core().compile_model(build(), device)
        )
    except RuntimeError as error:
        devices = ", ".join(openvino_core().available_devices)
        raise HeadturnError(
            f"OpenVINO cannot run the models on {device}; set HEADTURN_DEVICE to one of: {devices}."
        ) from error


def _compile_for_cpu(name: str, build: Callable[[], Any]) -> Any:
    core = openvino_core()
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",  # or newer CPUs switch to bf16
        "NUM_STREAMS": core_count(),
        "INFERENCE_NUM_THREADS": core_count(),
        "ENABLE_CPU_PINNING": False,
        "ENABLE_HYPER_THREADING": True,
    }
    processor = [core.get_property("CPU", fact) for fact in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    target = f"{ov.get_version()} {processor} {os.environ.get('ONEDNN_MAX_CPU_ISA')}"
    if blob := read_compiled(name, target):
        return core.import_model(blob, "CPU", settings)
    compiled, exported = core.compile_model(build(), "CPU", settings), io.BytesIO()
    compiled.export_model(exported)
    save_compiled(name, target, exported.getvalue())
    return compiled
