"""Reading a saved .mlpackage into its operations and weights."""

import functools
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from pocketmt.errors import CheckFailed
from pocketmt.runtime.weight_file import read_blob

MODEL_FILE = "Data/com.apple.CoreML/model.mlmodel"
WEIGHT_FILE = "Data/com.apple.CoreML/weights/weight.bin"

Array = NDArray[Any]

# NumPy types, by the ML Program format's DataType code.
_TYPES = {
    1: "bool",
    2: "str",
    10: "float16",
    11: "float32",
    21: "int8",
    23: "int32",
    31: "uint8",
    33: "uint32",
}


@dataclass(frozen=True)
class Variable:
    """A named tensor of a program, with a fixed shape."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Operation:
    """One ML Program operation, such as `linear` or `while_loop`."""

    type: str
    arguments: dict[str, list[str | Array]]
    """Each parameter's values: the name of a variable, or an array stored in place."""
    outputs: list[Variable]
    blocks: list["Block"]
    """A loop's condition and body."""


@dataclass(frozen=True)
class Block:
    """A sequence of operations, with the names of its inputs and outputs."""

    inputs: list[str]
    operations: list[Operation]
    outputs: list[str]


@dataclass(frozen=True)
class Program:
    """A package's main function, with its weights loaded."""

    path: Path
    inputs: list[Variable]
    operations: list[Operation]
    outputs: list[Variable]


def read_package(path: Path) -> Program:
    """Parse a .mlpackage. Raises `CheckFailed` if it is damaged or is not an ML Program."""
    try:
        model = model_format().Model.FromString((path / MODEL_FILE).read_bytes())
        return _read_program(path, model.mlProgram.functions["main"])
    except (OSError, DecodeError, ValueError, KeyError) as error:
        raise CheckFailed(
            f"{path / MODEL_FILE} is not a program that pocketmt can read ({error}). "
            "Copy the bundle again, or export it again."
        ) from error


@functools.cache
def model_format() -> ModuleType:
    """Import only coremltools' protobuf classes. The whole package would import TensorFlow."""
    found = importlib.util.find_spec("coremltools")
    if found is None or found.origin is None:
        raise ModuleNotFoundError("No module named 'coremltools'", name="coremltools")
    alias = ModuleType("_coremltools_proto")
    alias.__path__ = [str(Path(found.origin).with_name("proto"))]
    sys.modules[alias.__name__] = alias
    from _coremltools_proto import Model_pb2

    return Model_pb2


def _read_program(path: Path, function: Any) -> Program:
    if function.opset not in function.block_specializations:
        raise ValueError("it has no main function")
    weights = functools.cache((path / WEIGHT_FILE).read_bytes)

    def blob(offset: int) -> Array:
        try:
            return read_blob(weights(), offset)
        except (OSError, ValueError) as error:
            raise CheckFailed(
                f"{path / WEIGHT_FILE} cannot be read: {error}. "
                "Copy the bundle again, or export it again."
            ) from error

    block = function.block_specializations[function.opset]
    operations = [_read_operation(operation, blob) for operation in block.operations]
    made = {output.name: output for operation in operations for output in operation.outputs}
    inputs = [_read_variable(named) for named in function.inputs]
    return Program(path, inputs, operations, [made[name] for name in block.outputs])


def _read_operation(operation: Any, blob: Callable[[int], Array]) -> Operation:
    arguments: dict[str, list[str | Array]] = {
        parameter: [
            binding.name or _read_value(binding.value, blob) for binding in argument.arguments
        ]
        for parameter, argument in operation.inputs.items()
    }
    # Constants, compressed or not, keep their values in attributes.
    for parameter, value in operation.attributes.items():
        if parameter != "name":
            arguments[parameter] = [_read_value(value, blob)]
    blocks = [
        Block(
            [named.name for named in block.inputs],
            [_read_operation(inner, blob) for inner in block.operations],
            list(block.outputs),
        )
        for block in operation.blocks
    ]
    return Operation(
        operation.type, arguments, list(map(_read_variable, operation.outputs)), blocks
    )


def _read_variable(named: Any) -> Variable:
    return Variable(named.name, *_shape_and_type(named.type.tensorType))


def _shape_and_type(tensor: Any) -> tuple[tuple[int, ...], np.dtype[Any]]:
    if not all(dimension.HasField("constant") for dimension in tensor.dimensions):
        raise ValueError("a shape is not fixed")
    if tensor.dataType not in _TYPES:
        raise ValueError(f"data type {tensor.dataType} is unknown")
    shape = tuple(dimension.constant.size for dimension in tensor.dimensions)
    return shape, np.dtype(_TYPES[tensor.dataType])


def _read_value(value: Any, blob: Callable[[int], Array]) -> Array:
    shape, dtype = _shape_and_type(value.type.tensorType)
    if value.HasField("blobFileValue"):
        return blob(value.blobFileValue.offset).reshape(shape)
    tensor = value.immediateValue.tensor
    stored = getattr(tensor, tensor.WhichOneof("value") or "floats").values
    flat = np.frombuffer(stored, dtype) if isinstance(stored, bytes) else np.array(stored, dtype)
    return flat.reshape(shape)
