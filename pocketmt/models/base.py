"""The one model interface that training, search and export know."""

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from pocketmt.config.model import ModelSettings
from pocketmt.models.layers import Tensor, Tensors
from pocketmt.models.precision import product
from pocketmt.models.tokens import Embedding, OneHot


class Seq2Seq(keras.Model):
    """The decoder reads and scores the first `output_size` (V) of the `vocabulary_size` ids."""

    def __init__(
        self, settings: ModelSettings, vocabulary_size: int, max_length: int, output_size: int
    ) -> None:
        super().__init__(name=settings.architecture)
        self.settings = settings
        self.vocabulary_size = vocabulary_size
        self.max_length = max_length
        self.output_size = output_size
        self.embedding = self._make_embedding()
        self.built = True

    def _make_embedding(self) -> Embedding | OneHot:
        tokens = OneHot if self.settings.one_hot else Embedding
        return tokens(self.vocabulary_size, self.output_size, self.feature_width)

    @property
    def feature_width(self) -> int:
        """F, the last axis of `features`."""
        return self.settings.width

    def features(self, source_ids: Tensor, target_ids: Tensor, training: bool = False) -> Tensor:
        """Teacher forcing: (B, S), (B, T) from the start token -> (B, T, F), before `logits`."""
        raise NotImplementedError

    def encode(self, source_ids: Tensor) -> tuple[Tensors, Tensors]:
        """(B, S) -> encoder output, which may be empty, and first state. Every first axis is B."""
        raise NotImplementedError

    def step(
        self, tokens: Tensor, position: Tensor, state: Tensors, encoded: Tensors
    ) -> tuple[Tensor, Tensors, Tensor | None]:
        """(H,), (1,) -> logits (H, V), the next state, and attention (H, S) if there is any.

        `state` has a row for each of the H hypotheses, and `encoded` one for each sentence. A
        sentence's H / B hypotheses are adjacent.
        """
        raise NotImplementedError

    def output_layer(self) -> tuple[Tensor, Tensor | None]:
        """The matrix (V, F) that `logits` applies, and its bias (V,) if it has one."""
        return self.embedding.output_layer()

    def logits(self, features: Tensor) -> Tensor:
        """(..., F) -> (rows, V)"""
        matrix, bias = self.output_layer()
        logits = product(ops.reshape(features, (-1, self.feature_width)), ops.transpose(matrix))
        return logits if bias is None else logits + bias

    def set_embeddings(self, matrix: NDArray[np.float32]) -> None:
        """Start from this (vocabulary_size, width) matrix. One-hot input has no use for it."""
        if self.embedding.table is not None:
            self.embedding.table.assign(matrix)

    def call(self, inputs: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        """Teacher-forced logits, (B, T, V)."""
        source_ids, target_ids = inputs
        logits = self.logits(self.features(source_ids, target_ids, training))
        return ops.reshape(logits, (-1, ops.shape(target_ids)[1], self.output_size))
