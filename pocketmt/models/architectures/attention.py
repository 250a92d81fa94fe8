"""`bigru` with additive attention. Each step's output is fed into the next (input feeding)."""

import keras
from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.cells import GRU, BidirectionalGRU
from pocketmt.models.layers import MASKED, Block, Linear, Tensor, Tensors
from pocketmt.models.recurrent import Recurrent
from pocketmt.models.scan import Advance, State, scan


class AdditiveAttention(Block):
    """A source position's score is v . tanh(W query + U position)."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__("attention")
        self.query = Linear(inputs, width, "query", bias=False)
        self.key = Linear(inputs, width, "key")
        self.value = Linear(inputs, width, "value", bias=False)
        start = keras.initializers.RandomNormal(stddev=width**-0.5)
        self.scores = self.add_weight((width,), start, name="scores")

    def project_source(self, outputs: Tensor, real: Tensor) -> Tensors:
        """Encoder outputs (B, S, N) -> keys and values (B, S, W), and a mask (B, 1, S)."""
        mask = ops.swapaxes(1 - real, 1, 2) * MASKED
        return {"keys": self.key(outputs), "values": self.value(outputs), "mask": mask}

    def call(self, queries: Tensor, encoded: Tensors) -> tuple[Tensor, Tensor]:
        """(H, N) -> the context vector (H, W), and the weights (H, S)"""
        sentences, length, width = ops.shape(encoded["keys"])
        grouped = ops.reshape(self.query(queries), (sentences, -1, 1, width))
        pairs = ops.reshape(ops.tanh(grouped + ops.expand_dims(encoded["keys"], 1)), (-1, width))
        scores = ops.matmul(pairs, ops.expand_dims(self.scores, 1))
        weights = ops.softmax(ops.reshape(scores, (sentences, -1, length)) + encoded["mask"], -1)
        context = ops.matmul(weights, encoded["values"])
        return ops.reshape(context, (-1, width)), ops.reshape(weights, (-1, length))


class AttentiveGru(Recurrent):
    """A bidirectional GRU encoder, and a GRU decoder that attends to its outputs."""

    encoder_layer, decoder_layer = BidirectionalGRU, GRU
    decoder_widths = 2

    def __init__(
        self, settings: ModelSettings, vocabulary_size: int, max_length: int, output_size: int
    ) -> None:
        super().__init__(settings, vocabulary_size, max_length, output_size)
        width, hidden = settings.width, self.decoder.width
        self.feed = Linear(width, GRU.gates * hidden, "feed", bias=False)
        self.attention = AdditiveAttention(hidden, width)
        self.merge = Linear(hidden, width, "merge")

    def features(self, source_ids: Tensor, target_ids: Tensor, training: bool = False) -> Tensor:
        """(B, S), (B, T) -> (B, T, F), with teacher forcing."""
        encoded, first = self._read(source_ids, training)
        advance = self.decoder.step_function(first[1:], training)
        _, outputs = scan(
            lambda state, x: self._advance(advance, state, x, encoded)[0],
            first,
            self.target(target_ids, training),
        )
        return self.readout(outputs, training)

    def encode(self, source_ids: Tensor) -> tuple[Tensors, Tensors]:
        """(B, S) -> attention keys, values and mask, and the first state."""
        encoded, (output, hidden) = self._read(source_ids, training=False)
        return encoded, {"output": output, "hidden": hidden}

    def step(
        self, tokens: Tensor, position: Tensor, state: Tensors, encoded: Tensors
    ) -> tuple[Tensor, Tensors, Tensor]:
        """(H,), (1,) -> logits (H, V), the next state, and attention (H, S)."""
        before = state["output"], state["hidden"]
        advance = self.decoder.step_function(before[1:])
        (output, hidden), weights = self._advance(advance, before, self.target(tokens), encoded)
        logits = self.logits(self.readout(ops.expand_dims(output, 1)))
        return logits, {"output": output, "hidden": hidden}, weights

    def _read(self, source_ids: Tensor, training: bool) -> tuple[Tensors, State]:
        x, real = self.source(source_ids, training)
        [hidden], outputs = self.encoder.read(x, real, training, outputs=True)
        output = ops.zeros((ops.shape(x)[0], self.settings.width))
        return self.attention.project_source(outputs, real), (output, hidden)

    def _advance(
        self, advance: Advance, state: State, x: Tensor, encoded: Tensors
    ) -> tuple[State, Tensor]:
        [hidden] = advance(state[1:], x + self.feed(state[0]))
        context, weights = self.attention(hidden, encoded)
        return (ops.tanh(self.merge(hidden) + context), hidden), weights


ARCHITECTURE = AttentiveGru
