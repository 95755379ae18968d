"""Rebuilding SFace's convolutions in 8-bit integers, with no calibration data.

Every convolution is followed by a batch norm, whose shift and scale are the mean and deviation of each
channel. They give each channel its own range, which is folded into the next layer's weights.
"""

from typing import Any

import numpy as np

from headturn.core.arrays import Floats
from headturn.models.runtime import ops

RANGE_DEVIATIONS = 9.0  # activations have heavy tails; 8 to 10 stay closest to f32
# CPUs without VNNI add pairs of byte products in 16 bits, which full 8-bit weights would overflow.
LARGEST_POINTWISE_WEIGHT = 63
LARGEST_WEIGHT = 127


def quantise(model: Any) -> None:
    """Change, in place, a chain of convolution, batch norm and PReLU layers."""
    layers = [node for node in model.get_ordered_ops() if node.get_type_name().endswith("Convolution")]
    for layer in layers[1:]:
        low, high = _range_of(layer.input_value(0).get_node())
        weights = _constant(layer, 1)
        if layer.get_type_name() == "GroupConvolution":
            # Padding is with zeros, so zero must stay zero.
            step = np.maximum(-low, high) / 127
            _feed_integers(layer, -128 * step, step, first_level=-128)
            _set_weights(layer, weights * step.reshape(-1, 1, 1, 1, 1), LARGEST_WEIGHT)
        else:
            step = (high - low) / 255
            _feed_integers(layer, low, step, first_level=0)
            _set_weights(layer, weights * step.reshape(1, -1, 1, 1), LARGEST_POINTWISE_WEIGHT, low / step)
    model.validate_nodes_and_infer_types()


def _constant(node: Any, index: int) -> Floats:
    return np.array(node.input_value(index).get_node().get_data(), np.float32)


def _range_of(prelu: Any) -> tuple[Floats, Floats]:
    norm = prelu.input_value(0).get_node()
    scale, mean, variance = (_constant(norm, index) for index in (1, 2, 4))
    deviation = np.abs(scale) * np.sqrt(variance / (variance + norm.get_attributes()["epsilon"]))
    ends = mean + np.outer([-RANGE_DEVIATIONS, 0, RANGE_DEVIATIONS], deviation)
    ends[1] = 0
    ends = np.where(ends < 0, ends * _constant(prelu, 1).ravel(), ends)
    return ends.min(axis=0), ends.max(axis=0) + 1e-4


def _feed_integers(layer: Any, low: Floats, step: Floats, first_level: int) -> None:
    bounds = (bound.reshape(1, -1, 1, 1).astype(np.float32) for bound in (low, low + 255 * step))
    levels = np.float32(first_level), np.float32(first_level + 255)
    layer.input(0).replace_source_output(
        ops.fake_quantize(layer.input_value(0), *bounds, *levels, 256).output(0)
    )


def _set_weights(layer: Any, weights: Floats, largest: int, input_offsets: Floats | None = None) -> None:
    steps = (np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True) + 1e-12) / largest
    integers = np.round(weights / steps)
    scaled = ops.multiply(
        ops.convert(ops.constant(integers.astype(np.int8)), "f32"), steps.astype(np.float32)
    )
    layer.input(1).replace_source_output(scaled.output(0))
    if input_offsets is not None:
        (target,) = layer.output(0).get_target_inputs()
        norm = target.get_node()
        mean = _constant(norm, 3) - (integers * steps)[:, :, 0, 0] @ input_offsets
        norm.input(3).replace_source_output(ops.constant(mean.astype(np.float32)).output(0))
