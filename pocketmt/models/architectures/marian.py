"""Marian's post-norm Transformer, as OPUS-MT uses it. Its weights come from a checkpoint."""

import math
from collections.abc import Callable
from typing import Any

from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.architectures.transformer import CausalAttention
from pocketmt.models.layers import Block, FeedForward, Tensor, Tensors
from pocketmt.models.stack import DecoderLayer, EncoderLayer, LayerStack
from pocketmt.tokenizers.special import SPECIAL_TOKENS

_ACTIVATIONS = {
    "relu": ops.relu,
    "swish": lambda x: x * ops.sigmoid(x),
    "gelu": lambda x: 0.5 * x * (1 + ops.erf(x / math.sqrt(2))),
}


class SideTables(Block):
    """A table for each side, so that neither package holds the other's pieces.

    The source's rows are the special tokens, and then the ids from `output_size` on.
    """

    table = None

    def __init__(self, vocabulary_size: int, output_size: int, settings: ModelSettings) -> None:
        super().__init__("embedding")
        self.skipped, width = output_size - len(SPECIAL_TOKENS), settings.width
        self.scale = math.sqrt(width) if settings.scale_embeddings else 1.0
        rows = vocabulary_size - self.skipped
        self.source_table = self.add_weight((rows, width), "zeros", name="source_table")
        self.target_table = self.add_weight((output_size, width), "zeros", name="target_table")
        self.bias = self.add_weight((output_size,), "zeros", name="bias")

    def source(self, ids: Tensor) -> Tensor:
        """(...) -> (..., W)"""
        rows = ops.maximum(ids - self.skipped, ops.minimum(ids, len(SPECIAL_TOKENS) - 1))
        return ops.take(self.source_table, rows, axis=0) * self.scale

    def target(self, ids: Tensor) -> Tensor:
        """(...) -> (..., W)"""
        return ops.take(self.target_table, ids, axis=0) * self.scale

    def output_layer(self) -> tuple[Tensor, Tensor]:
        """The target's table (V, W), and the bias (V,)."""
        return self.target_table, self.bias


def _feed_forward(layer: "_Encoder | _Decoder", x: Tensor, training: bool) -> Tensor:
    block: FeedForward = layer.feed_forward
    hidden = _ACTIVATIONS[layer.activation](block.widen(x))
    return block.norm(x + layer.dropout(block.narrow(hidden), training=training))


class _Encoder(EncoderLayer):
    def __init__(self, settings: ModelSettings, name: str) -> None:
        super().__init__(settings, name)
        self.activation = settings.activation

    def call(self, x: Tensor, bias: Tensor, training: bool = False) -> Tensor:
        attended, _ = self.attention(x, *self.attention.keys_and_values(x), bias)
        x = self.norm(x + self.dropout(attended, training=training))
        return _feed_forward(self, x, training)


class _Decoder(DecoderLayer):
    def __init__(self, settings: ModelSettings, history: CausalAttention, name: str) -> None:
        super().__init__(settings, history, name)
        self.activation = settings.activation

    def _history_input(self, x: Tensor) -> Tensor:
        return x

    def _read_source(self, x: Tensor, encoded: Tensors, training: bool) -> tuple[Tensor, Tensor]:
        x = self.history_norm(x)
        keys, values = encoded[f"{self.name}_keys"], encoded[f"{self.name}_values"]
        attended, weights = self.attention(x, keys, values, encoded["mask"])
        x = self.source_norm(x + self.dropout(attended, training=training))
        return _feed_forward(self, x, training), weights


class Marian(LayerStack):
    """Each block normalises its output, so neither stack ends in a norm."""

    history_layer, encoder_layer, decoder_layer = CausalAttention, _Encoder, _Decoder

    def _make_embedding(self) -> Any:
        return SideTables(self.vocabulary_size, self.output_size, self.settings)

    def _final_norm(self, name: str) -> Callable[[Tensor], Tensor]:
        return lambda x: x


ARCHITECTURE = Marian
