"""The ML Program operations of iOS 16 that the interpreter knows, in NumPy.

Each takes Core ML's own parameter names. Those in `TENSORS`, and the result, have an extra first
axis with an entry for each call of the program, or a single entry that all calls share. float16
tensors arrive as float32, and the interpreter rounds the result. It runs `while_loop` itself.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pocketmt.runtime.package import Array

TENSORS = {"x", "y", "cond", "a", "b", "indices", "values"}
BLOCK_ROWS = 16
"""`linear` takes this many rows at a time, so later blocks change no bit of earlier ones."""
_BLOCK_OUTPUTS = 128


def _axis(axis: Any) -> int:
    return int(axis) + 1 if axis >= 0 else int(axis)


def _axes(axes: Array) -> tuple[int, ...]:
    return tuple(map(_axis, axes.tolist()))


def _align_ranks(*tensors: Array) -> list[Array]:
    """Pad shapes to the same rank after the call axis, so that broadcasting keeps it first."""
    rank = max(x.ndim for x in tensors)
    return [x.reshape(len(x), *[1] * (rank - x.ndim), *x.shape[1:]) for x in tensors]


def _blocks(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def _binary(function: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    return lambda x, y: function(*_align_ranks(x, y))


def _reduction(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda x, axes, keep_dims: function(x, _axes(axes), keepdims=bool(keep_dims))


def cast(x: Array, dtype: Array) -> Array:
    """Convert to another type. fp16 is held as float32, which the interpreter then rounds."""
    types = {"fp16": np.float32, "fp32": np.float32, "int32": np.int32, "bool": np.bool_}
    return x.astype(types[str(dtype)], copy=False)


def concat(values: Sequence[Array], axis: Array, interleave: Array) -> Array:
    """Join tensors along `axis`, broadcasting any that all calls share."""
    if interleave:
        raise NotImplementedError("interleave")
    calls = max(map(len, values))
    return np.concatenate([np.broadcast_to(x, (calls, *x.shape[1:])) for x in values], _axis(axis))


def gather(x: Array, indices: Array, axis: Array, batch_dims: Array) -> Array:
    """Take the slices of `x` at `indices` along `axis`, as in an embedding lookup."""
    if batch_dims:
        raise NotImplementedError("batch_dims")
    position, rank = int(axis) % (x.ndim - 1) + 1, indices.ndim - 1
    calls = np.arange(len(x)).reshape(-1, *[1] * rank)
    taken = np.moveaxis(x, position, 1)[calls, indices]
    return np.moveaxis(taken, range(1, 1 + rank), range(position, position + rank))


def gelu(x: Array, mode: Array) -> Array:
    """x times the normal distribution function, elementwise."""
    from scipy.special import ndtr

    if str(mode) != "EXACT":
        raise NotImplementedError(str(mode))
    return x * ndtr(x)


def layer_norm(x: Array, axes: Array, gamma: Array, beta: Array, epsilon: Array) -> Array:
    """Normalise over `axes`, then scale by `gamma` and shift by `beta`."""
    over = tuple(axis % x.ndim for axis in _axes(axes))
    shape = [size if axis in over else 1 for axis, size in enumerate(x.shape)]
    y = x - x.mean(over, keepdims=True)
    y /= np.sqrt(np.square(y).mean(over, keepdims=True) + epsilon)
    y *= gamma.reshape(shape)
    y += beta.reshape(shape)
    return y


def linear(x: Array, weight: Array, bias: Array) -> Array:
    """A dense layer: x (calls, ..., in) and weight (out, in) give (calls, ..., out)."""
    outputs, inputs = weight.shape
    # One product per call. A single large one is faster, but BLAS's summation order depends on a
    # row's position, so a sentence's result would depend on the rest of its batch.
    rows = np.ascontiguousarray(x).reshape(len(x), -1, inputs)
    y = np.empty((*rows.shape[:2], outputs), np.result_type(x, weight))
    # A few rows spend their time fetching the weights. One block of them stays in the CPU's cache
    # for all the calls.
    for columns in _blocks(outputs, _BLOCK_OUTPUTS):
        for some in _blocks(rows.shape[1], BLOCK_ROWS):
            np.matmul(rows[:, some], weight[columns].T, out=y[:, some, columns])
    y += bias
    return y.reshape(*x.shape[:-1], outputs)


def matmul(x: Array, y: Array, transpose_x: Array, transpose_y: Array) -> Array:
    """Multiply the last two axes: (calls, ..., m, k) by (calls, ..., k, n), after transposing."""
    if min(x.ndim, y.ndim) < 3:
        raise NotImplementedError("vectors")
    # Memory layout also affects the summation order.
    x, y = map(np.ascontiguousarray, _align_ranks(x, y))
    return (x.mT if transpose_x else x) @ (y.mT if transpose_y else y)


def select(cond: Array, a: Array, b: Array) -> Array:
    """Elementwise `a` where `cond` is true, and `b` elsewhere."""
    return np.where(*_align_ranks(cond, a, b))


def sigmoid(x: Array) -> Array:
    """The logistic function, elementwise."""
    return 1 / (1 + np.exp(-x))


def slice_by_index(
    x: Array,
    begin: Array,
    end: Array,
    stride: Array,
    begin_mask: Array,
    end_mask: Array,
    squeeze_mask: Array,
) -> Array:
    """A strided slice. The masks ignore an axis's `begin` or `end`, or drop the axis."""
    index: list[Any] = [slice(None)]
    for axis in range(x.ndim - 1):
        start = None if begin_mask[axis] else int(begin[axis])
        stop = None if end_mask[axis] else int(end[axis])
        index.append((start or 0) if squeeze_mask[axis] else slice(start, stop, int(stride[axis])))
    return x[tuple(index)]


def softmax(x: Array, axis: Array) -> Array:
    """Softmax along `axis`, with the maximum subtracted first to avoid overflow."""
    y = x - x.max(_axis(axis), keepdims=True)
    np.exp(y, out=y)
    y /= y.sum(_axis(axis), keepdims=True)
    return y


def constexpr_affine_dequantize(
    quantized_data: Array, zero_point: Array, scale: Array, axis: Array
) -> Array:
    """Expand 8-bit weights: (quantized_data - zero_point) * scale, per channel of `axis`."""
    shape = [1] * quantized_data.ndim
    shape[int(axis)] = -1
    centred = quantized_data.astype(np.float32) - zero_point.reshape(shape)
    return (centred * scale.reshape(shape))[None]


def constexpr_lut_to_dense(indices: Array, lut: Array, shape: Array) -> Array:
    """Expand palettized weights: unpack the n-bit `indices`, and look them up in `lut`."""
    width, count = int(math.log2(len(lut))), math.prod(shape.tolist())
    bits = np.unpackbits(indices, count=count * width, bitorder="little").reshape(count, width)
    return lut[bits @ (1 << np.arange(width, dtype=np.uint8))].reshape(1, *shape.tolist())


# These only move or pick values, so their results need no rounding to float16.
MOVES: dict[str, Callable[..., Any]] = {
    "cast": cast,
    "concat": concat,
    "const": lambda val: np.asarray(val)[None],
    "constexpr_lut_to_dense": constexpr_lut_to_dense,
    "expand_dims": lambda x, axes: np.expand_dims(x, _axes(axes)),
    "gather": gather,
    "identity": lambda x: x,
    "maximum": _binary(np.maximum),
    "minimum": _binary(np.minimum),
    "relu": lambda x: np.clip(x, 0, np.inf),
    "reshape": lambda x, shape: x.reshape(len(x), *shape.tolist()),
    "select": select,
    "slice_by_index": slice_by_index,
    "split": lambda x, num_splits, axis: np.split(x, int(num_splits), _axis(axis)),
    "squeeze": lambda x, axes: np.squeeze(x, _axes(axes)),
    "tile": lambda x, reps: np.tile(x, (1, *reps.tolist())),
    "transpose": lambda x, perm: x.transpose(0, *_axes(perm)),
}

OPERATIONS: dict[str, Callable[..., Any]] = MOVES | {
    "add": _binary(np.add),
    "constexpr_affine_dequantize": constexpr_affine_dequantize,
    "equal": _binary(np.equal),
    "gelu": gelu,
    "greater": _binary(np.greater),
    "layer_norm": layer_norm,
    "less": _binary(np.less),
    "linear": linear,
    "matmul": matmul,
    "mul": _binary(np.multiply),
    "not_equal": _binary(np.not_equal),
    "reduce_mean": _reduction(np.mean),
    "reduce_sum": _reduction(np.sum),
    "sigmoid": sigmoid,
    "silu": lambda x: x * sigmoid(x),
    "softmax": softmax,
    "sub": _binary(np.subtract),
    "tanh": lambda x: np.tanh(x),
}
