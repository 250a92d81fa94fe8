"""Position encodings, which need no Keras."""

import numpy as np
from numpy.typing import NDArray


def sinusoids(length: int, width: int) -> NDArray[np.float32]:
    """Sinusoidal position encodings, (length, width): sines first, then cosines."""
    angles = np.arange(length)[:, None] / 10000 ** (np.arange(0, width, 2) / width)
    return np.concatenate([np.sin(angles), np.cos(angles)], 1).astype("float32")
