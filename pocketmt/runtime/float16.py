"""Rounding to float16 without leaving float32, several times faster than NumPy's two casts."""

import numpy as np
from numpy.typing import NDArray

_EXPONENT_BITS = np.uint32(0x7F800000)
_SMALLEST_NORMAL = np.float32(2.0**-14)
_MAY_OVERFLOW = np.float32(2.0**15)
# float16 has 13 fewer mantissa bits. The factor 1.5 keeps the sum in one binade for either sign.
_SHIFT = np.float32(1.5 * 2**13)
_MIN_FAST_SIZE = 1024


def round_to_float16(x: NDArray[np.float32]) -> NDArray[np.float32]:
    """Equal to `x.astype(float16).astype(float32)`, though a zero may lose its sign."""
    if x.size > _MIN_FAST_SIZE:
        magic = (x.view(np.uint32) & _EXPONENT_BITS).view(np.float32)
        if magic.max() < _MAY_OVERFLOW:
            # Adding a large enough number pushes the spare bits out, with ties going to even.
            np.clip(magic, _SMALLEST_NORMAL, _MAY_OVERFLOW, out=magic)
            magic *= _SHIFT
            rounded = x + magic
            rounded -= magic
            return rounded
    return x.astype(np.float16).astype(np.float32)
