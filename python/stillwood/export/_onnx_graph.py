"""An ONNX graph, written as nested calls."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

ML = "ai.onnx.ml"


class Graph:
    """A value is the name of a tensor."""

    def __init__(self, working_type: np.dtype[Any]) -> None:
        try:
            import onnx
        except ImportError:
            raise ImportError("to_onnx needs onnx, which the [export] extra installs") from None
        self.onnx: Any = onnx
        self.working_type = working_type
        #: The oldest that have what is needed, so that the most runtimes read the result.
        self.opsets = {"": 15, ML: 3}
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operator: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Add a node. An input that is not a value becomes a constant of the working type."""
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        output = attributes.pop("output", f"{operator}_{len(self._nodes)}")
        self._nodes.append(
            self.onnx.helper.make_node(operator, names, [output], output, **attributes)
        )
        return str(output)

    def constant(self, values: ArrayLike, dtype: DTypeLike | None = None) -> str:
        name = f"constant_{len(self._constants)}"
        array = np.asarray(values, self.working_type if dtype is None else dtype)
        self._constants.append(self.tensor(array, name))
        return name

    def indices(self, values: ArrayLike) -> str:
        return self.constant(values, np.int64)

    def tensor(self, values: ArrayLike, name: str | None = None) -> Any:
        return self.onnx.numpy_helper.from_array(np.asarray(values), name)

    def cast(self, value: str, given: DTypeLike, wanted: DTypeLike) -> str:
        if np.dtype(given) == np.dtype(wanted):
            return value
        return self("Cast", value, to=self._element(wanted))

    def columns(self, matrix: str, columns: ArrayLike) -> str:
        return self("Gather", matrix, self.indices(columns), axis=1)

    def port(self, name: str, dtype: DTypeLike, *widths: int) -> Any:
        """The description of an input or an output, with any number of rows."""
        return self.onnx.helper.make_tensor_value_info(name, self._element(dtype), ["N", *widths])

    def model(self, name: str, inputs: list[Any], outputs: list[Any], **fields: str) -> Any:
        helper = self.onnx.helper
        graph = helper.make_graph(self._nodes, name, inputs, outputs, self._constants)
        opsets = [helper.make_opsetid(*opset) for opset in self.opsets.items()]
        version = helper.find_min_ir_version_for(opsets)
        return helper.make_model(graph, opset_imports=opsets, ir_version=version, **fields)

    def _element(self, dtype: DTypeLike) -> int:
        return int(self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
