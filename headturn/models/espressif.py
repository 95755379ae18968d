"""Espressif's MBF and MFN, built for OpenVINO from their layers."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from headturn.core.arrays import Floats
from headturn.core.face_network import ALIGNED_PX
from headturn.models.espdl import Layer
from headturn.models.quantise import quantise_convolution
from headturn.models.runtime import ops, ov


def build_model(layers: Iterable[Layer], projection: Floats | None = None) -> Any:
    """In floats, for pixels from -1 to 1. projection: (outputs, features), which shortens the embedding."""
    image = ops.parameter([1, 3, ALIGNED_PX, ALIGNED_PX], np.float32)
    outputs: dict[str, Any] = {}
    for layer in layers:
        source, *others = (outputs.get(name, image) for name in layer.inputs)
        match layer.kind:
            case "Conv" | "Gemm":
                node = _convolution(source, layer)
            case "PRelu":
                node = ops.prelu(source, layer.constants[0].reshape(1, -1, 1, 1))
            case "Add":
                node = ops.add(source, *others)
            case "Concat":
                node = ops.concat([source, *others], 1)
            case _:  # the rest only suit the data to the maker's chip
                node = source
        outputs[layer.output] = node
    embedding = ops.reshape(node, [1, -1], special_zero=False)
    if projection is not None:
        embedding = ops.matmul(embedding, projection.astype(np.float32), False, False)
    return ov.Model([embedding], [image])


def convolutions(model: Any) -> list[Any]:
    return [node for node in model.get_ordered_ops() if node.get_type_name().endswith("Convolution")]


def quantise(model: Any, ranges: Floats) -> None:
    """ranges: (2, channels), the least and greatest input of each convolution in turn."""
    for layer, (low, high) in _with_ranges(convolutions(model), ranges):
        (target,) = layer.output(0).get_target_inputs()
        bias = target.get_node().input(1)
        offsets = quantise_convolution(layer, low, high).reshape(1, -1, 1, 1)
        shifted = bias.get_source_output().get_node().get_data() + offsets
        bias.replace_source_output(ops.constant(shifted.astype(np.float32)).output(0))
    model.validate_nodes_and_infer_types()


def _with_ranges(layers: list[Any], ranges: Floats) -> Iterator[tuple[Any, Floats]]:
    ends = np.cumsum([layer.input(0).get_shape()[1] for layer in layers])
    return zip(layers, np.split(ranges.astype(np.float32), ends[:-1], axis=1), strict=True)


def _convolution(source: Any, layer: Layer) -> Any:
    weights, bias = layer.constants
    if layer.kind == "Gemm":  # as a convolution over the whole map
        weights = weights.reshape(-1, *list(source.output(0).get_shape())[1:])
    strides, pads = layer.attributes.get("strides", [1, 1]), layer.attributes.get("pads", [0, 0])[:2]
    weights, is_depthwise = np.ascontiguousarray(weights), weights.shape[1] == 1
    convolve = ops.group_convolution if is_depthwise else ops.convolution
    convolved = convolve(source, weights[:, None] if is_depthwise else weights, strides, pads, pads, [1, 1])
    return ops.add(convolved, bias.reshape(1, -1, 1, 1))
