"""`bigru` with additive attention. What one step gathered is part of the next step's input."""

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

    def memory(self, encoded: Tensor, real: Tensor) -> Tensors:
        mask = ops.swapaxes(1 - real, 1, 2) * MASKED
        return {"keys": self.key(encoded), "values": self.value(encoded), "mask": mask}

    def call(self, queries: Tensor, memory: Tensors) -> tuple[Tensor, Tensor]:
        """(H, N) -> what was gathered (H, W), and the weights (H, S)"""
        sentences, length, width = ops.shape(memory["keys"])
        grouped = ops.reshape(self.query(queries), (sentences, -1, 1, width))
        pairs = ops.reshape(ops.tanh(grouped + ops.expand_dims(memory["keys"], 1)), (-1, width))
        scores = ops.matmul(pairs, ops.expand_dims(self.scores, 1))
        weights = ops.softmax(ops.reshape(scores, (sentences, -1, length)) + memory["mask"], -1)
        gathered = ops.matmul(weights, memory["values"])
        return ops.reshape(gathered, (-1, width)), ops.reshape(weights, (-1, length))


class AttentiveGru(Recurrent):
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
        memory, first = self._read(source_ids, training)
        advance = self.decoder.advancing(first[1:], training)
        _, outputs = scan(
            lambda state, x: self._advance(advance, state, x, memory)[0],
            first,
            self.target(target_ids, training),
        )
        return self.readout(outputs, training)

    def encode(self, source_ids: Tensor) -> tuple[Tensors, Tensors]:
        memory, (output, hidden) = self._read(source_ids, training=False)
        return memory, {"output": output, "hidden": hidden}

    def step(
        self, tokens: Tensor, position: Tensor, state: Tensors, memory: Tensors
    ) -> tuple[Tensor, Tensors, Tensor]:
        before = state["output"], state["hidden"]
        advance = self.decoder.advancing(before[1:])
        (output, hidden), weights = self._advance(advance, before, self.target(tokens), memory)
        logits = self.logits(self.readout(ops.expand_dims(output, 1)))
        return logits, {"output": output, "hidden": hidden}, weights

    def _read(self, source_ids: Tensor, training: bool) -> tuple[Tensors, State]:
        x, real = self.source(source_ids, training)
        [hidden], encoded = self.encoder.read(x, real, training, outputs=True)
        output = ops.zeros((ops.shape(x)[0], self.settings.width))
        return self.attention.memory(encoded, real), (output, hidden)

    def _advance(
        self, advance: Advance, state: State, x: Tensor, memory: Tensors
    ) -> tuple[State, Tensor]:
        [hidden] = advance(state[1:], x + self.feed(state[0]))
        gathered, weights = self.attention(hidden, memory)
        return (ops.tanh(self.merge(hidden) + gathered), hidden), weights


ARCHITECTURE = AttentiveGru
