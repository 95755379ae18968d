"""Rebuilding a face network in 8-bit integers. Each channel has its own range, folded into the weights."""

from typing import Any

import numpy as np

from headturn.core.arrays import Floats
from headturn.models.runtime import ops

RANGE_DEVIATIONS = 9.0  # activations have heavy tails; 8 to 10 stay closest to f32
# CPUs without VNNI add pairs of byte products in 16 bits, which full 8-bit weights would overflow.
LARGEST_WEIGHT = 63
LARGEST_DEPTHWISE_WEIGHT = 127


def quantise_convolution(layer: Any, low: Floats, high: Floats) -> Floats:
    """Change a layer in place, given each input channel's range. Returns what its outputs then lack."""
    weights = _constant(layer, 1)
    is_depthwise = weights.ndim == 5
    if weights.shape[-1] > 1:  # padding is with zeros, so zero must stay zero
        step = np.maximum(-low, high) / 127
        _feed_integers(layer, -128 * step, step, first_level=-128)
        steps = step.reshape(-1, 1, 1, 1, 1) if is_depthwise else step.reshape(1, -1, 1, 1)
        _set_weights(layer, weights * steps, LARGEST_DEPTHWISE_WEIGHT if is_depthwise else LARGEST_WEIGHT)
        return np.zeros(len(weights), np.float32)
    step = (high - low) / 255
    _feed_integers(layer, low, step, first_level=0)
    rounded = _set_weights(layer, weights * step.reshape(1, -1, 1, 1), LARGEST_WEIGHT)
    return np.asarray(rounded[:, :, 0, 0] @ (low / step))


def quantise_by_norms(model: Any) -> None:
    """Change, in place, a chain of convolution, batch norm and PReLU layers that ends in a dense one.

    It needs no faces: a batch norm's shift and scale are the mean and deviation of each channel.
    """
    kinds = ("Convolution", "GroupConvolution", "MatMul")
    first, *layers, dense = (node for node in model.get_ordered_ops() if node.get_type_name() in kinds)

    pixel_step = np.full(3, 1 / 128)  # the network starts with (pixel - 127.5) / 128
    _feed_integers(first, -127.5 * pixel_step, pixel_step, first_level=-128)
    _set_weights(first, _constant(first, 1) * pixel_step[0], LARGEST_WEIGHT)

    for layer in layers:
        _add_to_output(layer, quantise_convolution(layer, *_range_after_prelu(_source_of(layer))))

    # As a convolution over the whole map, it takes a fifth of the time without VNNI.
    features = _source_of(_source_of(dense))
    weights = _constant(dense, 1).reshape(-1, *list(features.output(0).shape)[1:])
    whole = ops.convolution(features, weights, [1, 1], [0, 0], [0, 0], [1, 1])
    quantise_convolution(whole, *_range_after_norm(features))
    dense.output(0).replace(ops.reshape(whole, [1, -1], special_zero=False).output(0))
    model.validate_nodes_and_infer_types()


def _source_of(node: Any) -> Any:
    return node.input_value(0).get_node()


def _constant(node: Any, index: int) -> Floats:
    return np.asarray(node.input_value(index).get_node().get_data(), np.float32)


def _range_after_norm(norm: Any) -> Floats:
    """(2, channels): each channel's least and greatest likely value."""
    scale, shift, variance = (_constant(norm, index) for index in (1, 2, 4))
    deviation = np.abs(scale) * np.sqrt(variance / (variance + norm.get_attributes()["epsilon"]))
    return shift + np.outer([-RANGE_DEVIATIONS, RANGE_DEVIATIONS], deviation + 1e-6)


def _range_after_prelu(prelu: Any) -> tuple[Floats, Floats]:
    ends = _range_after_norm(_source_of(prelu))
    ends = np.where(ends < 0, ends * _constant(prelu, 1).ravel(), ends)
    return np.minimum(ends.min(axis=0), 0), np.maximum(ends.max(axis=0), 1e-4)


def _feed_integers(layer: Any, low: Floats, step: Floats, first_level: int) -> None:
    bounds = (bound.reshape(1, -1, 1, 1).astype(np.float32) for bound in (low, low + 255 * step))
    levels = np.float32(first_level), np.float32(first_level + 255)
    integers = ops.fake_quantize(layer.input_value(0), *bounds, *levels, 256)
    layer.input(0).replace_source_output(integers.output(0))


def _set_weights(layer: Any, weights: Floats, largest: int) -> Floats:
    """Returns the weights as they are after rounding."""
    weights = weights.astype(np.float32, copy=False)
    steps = (np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True) + 1e-12) / largest
    integers = np.round(weights / steps).astype(np.int8)
    layer.input(1).replace_source_output(ops.multiply(ops.convert(integers, "f32"), steps).output(0))
    return np.asarray(integers * steps)


def _add_to_output(layer: Any, offsets: Floats) -> None:
    (target,) = layer.output(0).get_target_inputs()
    norm = target.get_node()
    mean = (_constant(norm, 3) - offsets).astype(np.float32)
    norm.input(3).replace_source_output(ops.constant(mean).output(0))
