"""A recognition network from an ONNX file of the user's own."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
lazy import onnx
lazy from google.protobuf.message import DecodeError, Message

from headturn.core.arrays import Floats, Image
from headturn.core.face_network import ALIGNED_PX
from headturn.errors import HeadturnError
from headturn.models.runtime import Network, openvino_core, ops, ov, with_outputs

SIZE_LIMIT_BYTES = 2**30
COPIED_UP_TO_BYTES = 64 * 2**20  # a larger network is not copied for each thread, but takes all the cores
INPUT_SIDES_PX, MOST_FEATURES = range(32, 513), 8192


class Convention(NamedTuple):
    """How a network wants its pixels: (value - mean) / scale."""

    mean: float = 127.5
    scale: float = 127.5
    bgr: bool = False


class OnnxFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                self._size = path.stat().st_size
                if self._size > SIZE_LIMIT_BYTES or not path.is_file():
                    raise self.refusal("is over the limit of 1 GB, or is no ordinary file")
                self.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise HeadturnError(f"{path} cannot be read ({error.strerror}); check the path.") from None

    def refusal(self, problem: str) -> HeadturnError:
        return HeadturnError(
            f"{self.path} {problem}; choose an ArcFace-style recognition network in one ONNX file."
        )

    def embedder(self, convention: Convention) -> Callable[[Image], Floats]:
        """It takes aligned RGB faces."""
        run = self._network

        def embed(aligned_rgb: Image) -> Floats:
            pixels = aligned_rgb[..., ::-1] if convention.bgr else aligned_rgb
            return run((pixels.astype(np.float32) - convention.mean) / convention.scale)[0]

        return embed

    @cached_property
    def _network(self) -> Network:
        # Known by its content, since the file may be replaced under the same name.
        return Network(Path(self.sha256), self._build, is_large=self._size > COPIED_UP_TO_BYTES)

    def _build(self) -> Any:
        try:
            graph = onnx.load_model(self.path, "protobuf", load_external_data=False)
            if _has_external_data(graph):
                raise self.refusal("keeps its weights in other files, which Headturn does not read")
            model = openvino_core().read_model(graph.SerializeToString())
            return self._for_aligned_faces(model)
        except (DecodeError, RuntimeError) as error:
            raise self.refusal("is not an ONNX network that OpenVINO can run") from error

    def _for_aligned_faces(self, model: Any) -> Any:
        used = [each for each in model.get_parameters() if each.output(0).get_target_inputs()]
        shape = used[0].get_partial_shape() if len(used) == 1 else []
        if len(shape) != 4:
            raise self.refusal("does not take one picture")
        _, *sides = (each.get_length() if each.is_static else ALIGNED_PX for each in shape)
        layout = "NCHW" if sides[0] == 3 else "NHWC"
        if sides.pop(layout.index("C") - 1) != 3 or sides[0] != sides[1] or sides[0] not in INPUT_SIDES_PX:
            raise self.refusal("does not take a small, square colour picture")
        model = ov.Model(model.get_results()[:1], used)
        model.reshape([1, 3, *sides] if layout == "NCHW" else [1, *sides, 3])
        embedding = ops.reshape(model.get_result().input_value(0), [1, -1], special_zero=False)
        if embedding.get_output_partial_shape(0).is_dynamic or embedding.shape[1] > MOST_FEATURES:
            raise self.refusal("does not give an embedding")
        steps = ov.preprocess.PrePostProcessor(with_outputs(model, [embedding]))
        tensor = steps.input().tensor().set_element_type(ov.Type.f32).set_layout(ov.Layout("NHWC"))
        tensor.set_spatial_static_shape(ALIGNED_PX, ALIGNED_PX)
        steps.input().model().set_layout(ov.Layout(layout))
        if sides[0] != ALIGNED_PX:
            steps.input().preprocess().resize(ov.preprocess.ResizeAlgorithm.RESIZE_LINEAR)
        steps.output().tensor().set_element_type(ov.Type.f32)
        return steps.build()


def _has_external_data(message: Any) -> bool:
    """Wherever a tensor may be: among weights, in a node, a branch or a function."""
    if isinstance(message, onnx.TensorProto):
        return bool(message.external_data) or message.data_location == onnx.TensorProto.EXTERNAL
    values = (value for field, value in message.ListFields() if field.message_type)
    return any(
        _has_external_data(each)
        for value in values
        for each in ([value] if isinstance(value, Message) else value)
    )
