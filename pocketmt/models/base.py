"""The one model interface that training, search and export know."""

import keras
from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.layers import Embedding, Tensor, Tensors


class Seq2Seq(keras.Model):
    def __init__(self, settings: ModelSettings, vocabulary_size: int, max_length: int) -> None:
        super().__init__(name=settings.architecture)
        self.settings = settings
        self.vocabulary_size = vocabulary_size
        self.max_length = max_length
        self.embedding = Embedding(vocabulary_size, settings.width, max_length)
        self.built = True

    def features(self, source_ids: Tensor, target_ids: Tensor, training: bool = False) -> Tensor:
        """Teacher forcing: (B, S), (B, T) from the start token -> (B, T, W), before `logits`."""
        raise NotImplementedError

    def encode(self, source_ids: Tensor) -> tuple[Tensors, Tensors]:
        """(B, S) -> memory and first state. Every tensor's first axis is B."""
        raise NotImplementedError

    def step(
        self, tokens: Tensor, position: Tensor, state: Tensors, memory: Tensors
    ) -> tuple[Tensor, Tensors, Tensor | None]:
        """(H,), (1,) -> logits (H, V), the next state, and attention (H, S) if there is any.

        State has a row for each of the H hypotheses, and memory one for each sentence. A
        sentence's H / B hypotheses are next to each other.
        """
        raise NotImplementedError

    def logits(self, features: Tensor) -> Tensor:
        """(..., W) -> (rows, V)"""
        rows = ops.reshape(features, (-1, self.settings.width))
        return ops.matmul(rows, ops.transpose(self.embedding.table))

    def call(self, inputs: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        """Teacher-forced logits, (B, T, V)."""
        source_ids, target_ids = inputs
        logits = self.logits(self.features(source_ids, target_ids, training))
        return ops.reshape(logits, (-1, ops.shape(target_ids)[1], self.vocabulary_size))
