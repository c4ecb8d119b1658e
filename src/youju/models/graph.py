"""Writes an ONNX graph node by node. Large constants go straight to disk, so a build holds one matrix at a time."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from onnx import helper, numpy_helper

from youju.models.quantization import Quantized, quantize
from youju.models.weights import Floats

Value = str
"""The name of a tensor in the graph."""

_DATA_FILE = "weights.bin"
_INLINE_BYTES = 16_384
_ALIGNMENT = 4096
_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FastGelu", "FusedMatMul", "Gelu", "SkipLayerNormalization"}


class Graph:
    """A function from one float tensor, `Graph.INPUT`, to another."""

    INPUT: Value = "input"

    def __init__(self, file: Path, precision: Literal["fp32", "int8"]) -> None:
        self._file = file
        self._data = file.with_name(_DATA_FILE)
        self._precision = precision
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, operator: str, *inputs: Value, **attributes: Any) -> Value:
        output = f"{operator}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def constant(self, array: np.ndarray) -> Value:
        name = f"constant_{len(self._constants)}"
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        with self._data.open("ab") as data:
            data.write(bytes(-data.tell() % _ALIGNMENT))
            place = {"location": _DATA_FILE, "offset": data.tell(), "length": array.nbytes}
            data.write(array.tobytes())
        self._constants.append(
            onnx.TensorProto(
                name=name,
                dims=array.shape,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                data_location=onnx.TensorProto.EXTERNAL,
                external_data=[onnx.StringStringEntryProto(key=key, value=str(value)) for key, value in place.items()],
            )
        )
        return name

    def integers(self, *values: int) -> Value:
        return self.constant(np.array(values, np.int64))

    def reshape(self, x: Value, *shape: int) -> Value:
        """0 keeps a dimension and -1 takes what is left."""
        return self.op("Reshape", x, self.integers(*shape))

    def slice(self, x: Value, axis: int, start: Value | int = 0, stop: Value | int = 2**62) -> Value:
        bounds = [self.integers(bound) if isinstance(bound, int) else bound for bound in (start, stop)]
        return self.op("Slice", x, *bounds, self.integers(axis))

    def dot_rows(self, left: Value, right: Value) -> Value:
        """Each row of `left` times each row of `right`."""
        return self.op("FusedMatMul", left, right, transB=1)

    def linear(self, x: Value, weight: Floats, bias: Floats, *, exact: bool = False) -> Value:
        """x @ weight.T + bias, in the graph's precision unless `exact`."""
        if exact or self._precision == "fp32":
            product = self.op("MatMul", x, self.constant(weight.T))
        else:
            product = self._integer_product(x, quantize(weight))
        return self.op("Add", product, self.constant(bias))

    def _integer_product(self, x: Value, weight: Quantized) -> Value:
        blocks = self.reshape(self.op("Mul", x, self.constant(weight.balance)), -1, len(weight.rotation))
        rotated = self.reshape(self.op("MatMul", blocks, self.constant(weight.rotation)), 1, -1, len(weight.balance))
        # The runtime rounds its whole input on one scale, so each token is first brought to the same size.
        largest = self.op("ReduceMax", self.op("Abs", rotated), axes=[-1])
        sizes = self.op("Max", largest, self.constant(np.array(1e-12, np.float32)))
        levels, scales = self.constant(weight.levels), self.constant(weight.scales)
        return self.op("Mul", self.op("DynamicQuantizeMatMul", self.op("Div", rotated, sizes), levels, scales), sizes)

    def save(self, input_shape: list[int | str], output: Value) -> None:
        graph = helper.make_graph(
            self._nodes,
            "youju",
            [helper.make_tensor_value_info(self.INPUT, onnx.TensorProto.FLOAT, input_shape)],
            [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        self._file.write_bytes(helper.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString())
