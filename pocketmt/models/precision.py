"""Mixed precision: products with weights in bfloat16, and all else in float32.

bfloat16 has float32's range, so the loss needs no scaling. Weights stay in float32.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from keras import ops

_MIXED = ContextVar("mixed_precision", default=False)


@contextmanager
def mixed_precision(enabled: bool) -> Iterator[None]:
    """Inside this block, `product` multiplies in bfloat16 if `enabled`."""
    token = _MIXED.set(enabled)
    try:
        yield
    finally:
        _MIXED.reset(token)


def product(x: Any, matrix: Any) -> Any:
    """(rows, N) @ (N, M) -> (rows, M) in float32, whatever precision it was computed in."""
    if not _MIXED.get():
        return ops.matmul(x, matrix)
    return ops.cast(ops.matmul(ops.cast(x, "bfloat16"), ops.cast(matrix, "bfloat16")), "float32")
