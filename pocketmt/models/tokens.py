"""How token ids enter a model, and how its features become scores for them.

The source may use every id. The decoder reads and scores only the first `output_size`.
"""

import math

import keras
from keras import ops

from pocketmt.models.layers import Block, Tensor


class Embedding(Block):
    """One embedding table, tied between source, target and output."""

    def __init__(self, vocabulary_size: int, output_size: int, width: int) -> None:
        super().__init__("embedding")
        self.table = self.add_weight((vocabulary_size, width), _unit_rows(width), name="table")
        self.source_width = self.target_width = width
        self.output_size, self.scale = output_size, math.sqrt(width)

    def source(self, ids: Tensor) -> Tensor:
        """(...) -> (..., source_width)"""
        return ops.take(self.table, ids, axis=0) * self.scale

    def target(self, ids: Tensor) -> Tensor:
        """(...) -> (..., target_width)"""
        return ops.take(self._target_rows(), ids, axis=0) * self.scale

    def output_layer(self) -> tuple[Tensor, None]:
        """The table's first `output_size` rows, (V, W), and no bias."""
        return self._target_rows(), None

    def _target_rows(self) -> Tensor:
        # Conversion folds the slice, so the decoder's package holds these rows alone.
        whole = self.output_size == self.table.shape[0]
        return self.table if whole else self.table[: self.output_size]


class OneHot(Block):
    """One-hot input with no embedding table. The output layer has its own weights."""

    def __init__(self, vocabulary_size: int, output_size: int, feature_width: int) -> None:
        super().__init__("embedding")
        self.table = None
        self.source_width, self.target_width = vocabulary_size, output_size
        shape = (output_size, feature_width)
        self.scores = self.add_weight(shape, _unit_rows(feature_width), name="scores")
        self.bias = self.add_weight((output_size,), "zeros", name="bias")

    def source(self, ids: Tensor) -> Tensor:
        """(...) -> (..., vocabulary_size)"""
        return _one_hot(ids, self.source_width)

    def target(self, ids: Tensor) -> Tensor:
        """(...) -> (..., output_size)"""
        return _one_hot(ids, self.target_width)

    def output_layer(self) -> tuple[Tensor, Tensor]:
        """The output matrix (V, F) and its bias (V,)."""
        return self.scores, self.bias


def _unit_rows(width: int) -> keras.Initializer:
    return keras.initializers.RandomNormal(stddev=width**-0.5)


def _one_hot(ids: Tensor, size: int) -> Tensor:
    return ops.cast(ops.equal(ops.expand_dims(ids, -1), ops.arange(size, dtype="int32")), "float32")
