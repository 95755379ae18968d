"""Reading Espressif's .espdl files: a header, and a FlatBuffer that mirrors ONNX's graph.

The schema is esp-dl/fbs_loader/espdl.fbs in the maker's repository. Only known files are read.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flatbuffers import encode, number_types, packer
from flatbuffers.table import Table

from headturn.core.arrays import Floats

_HEADER_BYTES = 16
_ELEMENT_TYPES = {1: np.float32, 3: np.int8, 5: np.int16, 6: np.int32, 7: np.int64}
# Each field's place in its table.
_GRAPH = 7
_NODES, _TENSORS = 0, 2
_INPUTS, _OUTPUTS, _KIND, _ATTRIBUTES = 0, 1, 3, 5
_ATTRIBUTE_NAME, _INTEGERS = 0, 11
_DIMENSIONS, _ELEMENT_TYPE, _TENSOR_NAME, _REMARK, _DATA, _EXPONENTS = 0, 1, 6, 7, 8, 13


class Layer(NamedTuple):
    kind: str  # ONNX's name for it
    inputs: list[str]
    output: str
    attributes: dict[str, list[int]]
    constants: list[Floats]  # weights are (outputs, inputs, height, width)


class _Table(Table):  # type: ignore[misc]
    def _field(self, slot: int) -> int:
        return int(self.Offset(4 + 2 * slot))

    def _items(self, slot: int) -> range:
        field = self._field(slot)
        return (
            range(self.Vector(field), self.Vector(field) + 4 * self.VectorLen(field), 4)
            if field
            else range(0)
        )

    def table(self, slot: int) -> _Table:
        return _Table(self.Bytes, self.Indirect(self.Pos + self._field(slot)))

    def tables(self, slot: int) -> list[_Table]:
        return [_Table(self.Bytes, self.Indirect(item)) for item in self._items(slot)]

    def text(self, slot: int) -> str:
        return str(self.String(self.Pos + self._field(slot)), "utf-8") if self._field(slot) else ""

    def texts(self, slot: int) -> list[str]:
        return [str(self.String(item), "utf-8") for item in self._items(slot)]

    def integer(self, slot: int) -> int:
        return int(self.GetSlot(4 + 2 * slot, 0, number_types.Int32Flags))

    def integers(self, slot: int) -> list[int]:
        field = self._field(slot)
        return list(self.GetVectorAsNumpy(number_types.Int64Flags, field).tolist()) if field else []

    def array(self, slot: int, element: Any, count: int) -> Any:
        return np.frombuffer(self.Bytes, element, count, self.Vector(self._field(slot)))


def read_layers(content: bytes) -> Iterator[Layer]:
    """In the order in which they run."""
    buffer = content[_HEADER_BYTES:]
    graph = _Table(buffer, encode.Get(packer.uoffset, buffer, 0)).table(_GRAPH)
    tensors = {tensor.text(_TENSOR_NAME): tensor for tensor in graph.tables(_TENSORS)}
    for node in graph.tables(_NODES):
        inputs = node.texts(_INPUTS)
        yield Layer(
            node.text(_KIND),
            [name for name in inputs if name not in tensors],
            node.texts(_OUTPUTS)[0],
            {each.text(_ATTRIBUTE_NAME): each.integers(_INTEGERS) for each in node.tables(_ATTRIBUTES)},
            [_values(tensors[name]) for name in inputs if name in tensors],
        )


def _values(tensor: _Table) -> Floats:
    shape = tensor.integers(_DIMENSIONS)
    integers = tensor.array(_DATA, _ELEMENT_TYPES[tensor.integer(_ELEMENT_TYPE)], int(np.prod(shape)))
    values: Floats = integers.astype(np.float32) * np.float32(2.0 ** tensor.integers(_EXPONENTS)[0])
    if "N16HWC16" not in tensor.text(_REMARK):
        return values
    height, width, inputs, outputs = shape
    if outputs == 1:  # a depthwise layer
        inputs, outputs = outputs, inputs
    in_sixteens = values.reshape(outputs // 16, height, width, inputs, 16)
    return in_sixteens.transpose(0, 4, 3, 1, 2).reshape(outputs, inputs, height, width)
