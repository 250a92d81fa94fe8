"""The pre-norm encoder and decoder that `hybrid` and `transformer` share.

They differ only in the history layer, through which a target position sees earlier ones.
"""

from collections.abc import Callable

import keras
from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.distance import encoder_penalty, source_penalty
from pocketmt.models.layers import (
    Attention,
    Block,
    FeedForward,
    LayerNorm,
    Tensor,
    Tensors,
    padding_mask,
)
from pocketmt.models.positions import sinusoids


class History(Block):
    """The part of a decoder layer that looks at earlier target positions."""

    def __init__(self, settings: ModelSettings, max_length: int) -> None:
        super().__init__("history")

    def call(self, x: Tensor) -> Tensor:
        """Every position at once: (B, T, W) -> (B, T, W)"""
        raise NotImplementedError

    def first_state(self, sentences: Tensor) -> Tensors:
        """The state before the first position, with one row for each of `sentences`."""
        raise NotImplementedError

    def step(self, x: Tensor, position: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        """One position: (H, 1, W) -> (H, 1, W), and the next state."""
        raise NotImplementedError


class EncoderLayer(Block):
    """Self-attention and a feed-forward block, each pre-norm with a residual connection."""

    def __init__(self, settings: ModelSettings, name: str) -> None:
        super().__init__(name)
        self.norm = LayerNorm(settings.width, "norm")
        self.attention = Attention(settings, "attention")
        self.feed_forward = FeedForward(settings)
        self.dropout = keras.layers.Dropout(settings.dropout, name="dropout")

    def call(self, x: Tensor, bias: Tensor, training: bool = False) -> Tensor:
        """(B, S, W), and what to add to the attention scores (B, heads, S, S) -> (B, S, W)"""
        normed = self.norm(x)
        attended, _ = self.attention(normed, *self.attention.keys_and_values(normed), bias)
        x = x + self.dropout(attended, training=training)
        return x + self.dropout(self.feed_forward(x), training=training)


class DecoderLayer(Block):
    """A history layer, cross-attention and a feed-forward block."""

    def __init__(self, settings: ModelSettings, history: History, name: str) -> None:
        super().__init__(name)
        self.history_norm = LayerNorm(settings.width, "history_norm")
        self.history = history
        self.source_norm = LayerNorm(settings.width, "source_norm")
        self.attention = Attention(settings, "attention")
        self.feed_forward = FeedForward(settings)
        self.dropout = keras.layers.Dropout(settings.dropout, name="dropout")

    def call(self, x: Tensor, encoded: Tensors, training: bool = False) -> Tensor:
        """Every position at once: (B, T, W) -> (B, T, W)"""
        x = x + self.dropout(self.history(self._history_input(x)), training=training)
        return self._read_source(x, encoded, training)[0]

    def step(
        self, x: Tensor, position: Tensor, state: Tensors, encoded: Tensors
    ) -> tuple[Tensor, Tensors, Tensor]:
        """(H, 1, W) -> (H, 1, W), this layer's next state, and attention (B, heads, H / B, S)."""
        prefix = f"{self.name}_"
        own = {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}
        seen, own = self.history.step(self._history_input(x), position, own)
        # A sentence's hypotheses query its encoder output together, as if they were positions.
        width = x.shape[-1]
        grouped = ops.reshape(x + seen, (ops.shape(encoded["mask"])[0], -1, width))
        grouped, weights = self._read_source(grouped, encoded, training=False)
        return ops.reshape(grouped, (-1, 1, width)), self.add_prefix(own), weights

    def project_source(self, outputs: Tensor) -> Tensors:
        """Encoder outputs (B, S, W) -> this layer's keys and values, (B, heads, S, depth)."""
        keys, values = self.attention.keys_and_values(outputs)
        return self.add_prefix({"keys": keys, "values": values})

    def add_prefix(self, tensors: Tensors) -> Tensors:
        """Prefix the keys with the layer's name, so that all layers can share one dictionary."""
        return {f"{self.name}_{key}": tensor for key, tensor in tensors.items()}

    def _history_input(self, x: Tensor) -> Tensor:
        return self.history_norm(x)

    def _read_source(self, x: Tensor, encoded: Tensors, training: bool) -> tuple[Tensor, Tensor]:
        keys, values = encoded[f"{self.name}_keys"], encoded[f"{self.name}_values"]
        attended, weights = self.attention(self.source_norm(x), keys, values, encoded["mask"])
        x = x + self.dropout(attended, training=training)
        return x + self.dropout(self.feed_forward(x), training=training), weights


class LayerStack(Seq2Seq):
    """A Transformer encoder, and a decoder whose layers use `history_layer`."""

    history_layer: type[History]
    encoder_layer, decoder_layer = EncoderLayer, DecoderLayer

    def __init__(
        self, settings: ModelSettings, vocabulary_size: int, max_length: int, output_size: int
    ) -> None:
        super().__init__(settings, vocabulary_size, max_length, output_size)
        self.positions = sinusoids(max_length, settings.width)
        self.dropout = keras.layers.Dropout(settings.dropout, name="dropout")
        self.encoder = [
            self.encoder_layer(settings, f"encoder{at}") for at in range(settings.encoder_layers)
        ]
        self.encoder_norm = self._final_norm("encoder_norm")
        self.decoder = [
            self.decoder_layer(settings, self.history_layer(settings, max_length), f"decoder{at}")
            for at in range(settings.decoder_layers)
        ]
        self.decoder_norm = self._final_norm("decoder_norm")

    def features(self, source_ids: Tensor, target_ids: Tensor, training: bool = False) -> Tensor:
        """(B, S), (B, T) -> (B, T, F), with teacher forcing."""
        encoded = self._encode_source(source_ids, training)
        encoded = self._favour_diagonal(encoded, _positions(ops.shape(target_ids)[1]))
        x = self.dropout(self._add_positions(self.embedding.target(target_ids)), training=training)
        for layer in self.decoder:
            x = layer(x, encoded, training=training)
        return self.decoder_norm(x)

    def encode(self, source_ids: Tensor) -> tuple[Tensors, Tensors]:
        """(B, S) -> the padding mask with each layer's keys and values, and the first state."""
        state: Tensors = {}
        for layer in self.decoder:
            state |= layer.add_prefix(layer.history.first_state(ops.shape(source_ids)[0]))
        return self._encode_source(source_ids, training=False), state

    def step(
        self, tokens: Tensor, position: Tensor, state: Tensors, encoded: Tensors
    ) -> tuple[Tensor, Tensors, Tensor]:
        """(H,), (1,) -> logits (H, V), the next state, and the last layer's attention (H, S)."""
        place = ops.take(ops.convert_to_tensor(self.positions), position, axis=0)
        x = ops.expand_dims(self.embedding.target(tokens) + place, 1)
        encoded = self._favour_diagonal(encoded, ops.cast(position, "float32"))
        next_state: Tensors = {}
        for layer in self.decoder:
            x, layer_state, weights = layer.step(x, position, state, encoded)
            next_state |= layer_state
        attention = ops.reshape(ops.mean(weights, axis=1), (ops.shape(tokens)[0], -1))
        return self.logits(self.decoder_norm(x)), next_state, attention

    def _final_norm(self, name: str) -> Callable[[Tensor], Tensor]:
        return LayerNorm(self.settings.width, name)

    def _add_positions(self, x: Tensor) -> Tensor:
        return x + ops.convert_to_tensor(self.positions)[: ops.shape(x)[1]]

    def _favour_diagonal(self, encoded: Tensors, target_positions: Tensor) -> Tensors:
        if not self.settings.distance_bias:
            return encoded
        source_positions = _positions(ops.shape(encoded["mask"])[3])
        penalty = source_penalty(target_positions, source_positions, self.settings.heads)
        return encoded | {"mask": encoded["mask"] - penalty}

    def _encode_source(self, source_ids: Tensor, training: bool) -> Tensors:
        padding = padding_mask(source_ids)
        x = self.dropout(self._add_positions(self.embedding.source(source_ids)), training=training)
        bias = padding
        if self.settings.distance_bias:
            # Made to depend on the input, or conversion would store the whole table.
            zero = ops.minimum(ops.cast(source_ids[0, :1], "float32"), 0.0)
            positions = _positions(ops.shape(source_ids)[1]) + zero
            bias = padding - encoder_penalty(positions, self.settings.heads)
        for layer in self.encoder:
            x = layer(x, bias, training=training)
        outputs = self.encoder_norm(x)
        encoded = {"mask": padding}
        for layer in self.decoder:
            encoded |= layer.project_source(outputs)
        return encoded


def _positions(length: Tensor) -> Tensor:
    return ops.cast(ops.arange(length, dtype="int32"), "float32")
