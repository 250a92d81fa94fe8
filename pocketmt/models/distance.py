"""Fixed penalties on attention scores that grow with distance, after ALiBi (Press et al., 2022).

A short training spends much of its time learning that neighbours matter, and that a translation
roughly follows its source's order. With these, it starts from there. One head in four is left
free, or nearly so, for whatever lies far away.
"""

import numpy as np
from keras import ops
from numpy.typing import NDArray

from pocketmt.models.layers import Tensor

# A head's penalty per position of distance, and where it is centred. Heads take them in turn.
_ENCODER_SLOPES, _ENCODER_CENTRES = (0.03, 1, 1, 0.25), (0, -1, 1, 0)
_SOURCE_SLOPES = (0, 0.3, 0.15, 0.075)


def encoder_penalty(positions: Tensor, heads: int) -> Tensor:
    """Source positions (S,) -> (1, heads, S, S), to subtract from the encoder's scores."""
    offsets = _offsets(positions, positions) - _by_head(_ENCODER_CENTRES, heads)
    return _absolute(offsets) * _by_head(_ENCODER_SLOPES, heads)


def source_penalty(target_positions: Tensor, source_positions: Tensor, heads: int) -> Tensor:
    """(T,), (S,) -> (1, heads, T, S), to subtract from the decoder's scores of the source."""
    return _absolute(_offsets(target_positions, source_positions)) * _by_head(_SOURCE_SLOPES, heads)


def _offsets(queries: Tensor, keys: Tensor) -> Tensor:
    return keys[None, None, None, :] - queries[None, None, :, None]


def _absolute(x: Tensor) -> Tensor:
    return ops.maximum(x, -x)


def _by_head(values: tuple[float, ...], heads: int) -> NDArray[np.float32]:
    return np.resize(np.array(values, np.float32), (1, heads, 1, 1))
