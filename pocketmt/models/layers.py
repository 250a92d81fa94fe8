"""The layers that architectures are built from.

Shapes: B sentences, S source length, T target length, W width, V vocabulary.
Every layer makes its weights when constructed, so a model can load without seeing data.
"""

from contextvars import ContextVar
from typing import Any

import keras
from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.precision import product
from pocketmt.tokenizers.special import PAD

Tensor = Any
Tensors = dict[str, Tensor]

# Both stay within float16's range.
MASKED = -1e4
EPSILON = 1e-5


class Block(keras.Layer):
    """A layer that creates its weights in `__init__`."""

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self.built = True


class Linear(Block):
    """A dense layer."""

    def __init__(self, inputs: int, outputs: int, name: str, bias: bool = True) -> None:
        super().__init__(name)
        self.kernel = self.add_weight((inputs, outputs), "glorot_uniform", name="kernel")
        self.bias = self.add_weight((outputs,), "zeros", name="bias") if bias else None

    def call(self, x: Tensor) -> Tensor:
        """(rows, length, inputs) -> (rows, length, outputs), or the same without the length."""
        inputs, outputs = self.kernel.shape
        # One flat product is much faster on a CPU than a batch of small ones.
        y = product(ops.reshape(x, (-1, inputs)), self.kernel)
        if self.bias is not None:
            y = y + self.bias
        return y if len(x.shape) == 2 else ops.reshape(y, (-1, ops.shape(x)[1], outputs))


def _normalise(x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    centred = x - ops.mean(x, axis=-1, keepdims=True)
    variance = ops.mean(ops.square(centred), axis=-1, keepdims=True)
    return centred * ops.rsqrt(variance + EPSILON) * gamma + beta


NORMALISE = ContextVar("normalise", default=_normalise)
"""Export swaps in an equivalent form that Core ML recognises, but that is slower to train."""


class LayerNorm(Block):
    """Layer normalisation over the last axis."""

    def __init__(self, width: int, name: str) -> None:
        super().__init__(name)
        self.gamma = self.add_weight((width,), "ones", name="gamma")
        self.beta = self.add_weight((width,), "zeros", name="beta")

    def call(self, x: Tensor) -> Tensor:
        """(..., W) -> (..., W)"""
        return NORMALISE.get()(x, self.gamma, self.beta)


def softmax_and_logsumexp(logits: Tensor) -> tuple[Tensor, Tensor]:
    """(rows, V) -> softmax (rows, V) and logsumexp (rows,). Faster on a CPU than `logsumexp`."""
    probs = ops.softmax(logits)
    return probs, ops.max(logits, axis=1) - ops.log(ops.max(probs, axis=1))


def padding_mask(ids: Tensor) -> Tensor:
    """(B, S) -> (B, 1, 1, S), to be added to attention scores."""
    return ops.cast(ops.equal(ids, PAD), "float32")[:, None, None, :] * MASKED


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Scaled dot-product attention over (B, heads, length, depth): the result and its weights."""
    scaled = queries * queries.shape[-1] ** -0.5
    weights = ops.softmax(ops.matmul(scaled, ops.swapaxes(keys, 2, 3)) + mask, axis=-1)
    return ops.matmul(weights, values), weights


class Attention(Block):
    """Multi-head attention. Keys and values are projected separately, so they can be cached."""

    def __init__(self, settings: ModelSettings, name: str) -> None:
        super().__init__(name)
        self.width, self.heads = settings.width, settings.heads
        self.query = Linear(self.width, self.width, "query")
        # A bias on the keys would shift all scores alike, and so do nothing.
        self.key = Linear(self.width, self.width, "key", bias=False)
        self.value = Linear(self.width, self.width, "value")
        self.merge = Linear(self.width, self.width, "merge")

    def keys_and_values(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """(B, S, W) -> two of (B, heads, S, depth)"""
        return self._split_heads(self.key(x)), self._split_heads(self.value(x))

    def call(self, x: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """(B, T, W) -> (B, T, W), and weights (B, heads, T, S)"""
        heads, weights = attend(self._split_heads(self.query(x)), keys, values, bias)
        joined = ops.reshape(ops.transpose(heads, (0, 2, 1, 3)), (-1, ops.shape(x)[1], self.width))
        return self.merge(joined), weights

    def _split_heads(self, x: Tensor) -> Tensor:
        shape = (-1, ops.shape(x)[1], self.heads, self.width // self.heads)
        return ops.transpose(ops.reshape(x, shape), (0, 2, 1, 3))


class FeedForward(Block):
    """The Transformer's pre-norm feed-forward block, without the residual connection."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__("feed_forward")
        hidden = settings.width * settings.feed_forward_ratio
        self.norm = LayerNorm(settings.width, "norm")
        self.widen = Linear(settings.width, hidden, "widen")
        self.narrow = Linear(hidden, settings.width, "narrow")

    def call(self, x: Tensor) -> Tensor:
        """(B, T, W) -> (B, T, W)"""
        return self.narrow(ops.relu(self.widen(self.norm(x))))
