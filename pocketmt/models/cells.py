"""Recurrent layers. Inputs are projected for all positions at once, outside the loop."""

import keras
from keras import ops

from pocketmt.models.layers import Block, Linear, Tensor
from pocketmt.models.scan import SOURCE_SCAN, Advance, State


class Cell(Block):
    """A recurrent cell with `gates` gates, whose state has the parts in `state_names`."""

    gates: int
    state_names: tuple[str, ...]

    def __init__(self, inputs: int, width: int, recurrent_dropout: float, name: str) -> None:
        super().__init__(name)
        self.width = width
        self.project = Linear(inputs, self.gates * width, "project")
        self.recur = Linear(width, self.gates * width, "recur", bias=False)
        self.dropout = keras.layers.Dropout(recurrent_dropout, name="dropout")

    def combine(self, state: State, projected: Tensor, recurred: Tensor) -> State:
        """The next state, from the projected input and previous output, each (B, gates * W)."""
        raise NotImplementedError

    def step_function(self, first: State, training: bool = False) -> Advance:
        """A function from (state, projected input) to the next state, with recurrent dropout."""
        if not (training and self.dropout.rate):
            return lambda state, x: self.combine(state, x, self.recur(state[0]))
        kept = self.dropout(ops.ones_like(first[0]), training=True)
        return lambda state, x: self.combine(state, x, self.recur(state[0] * kept))

    def read(
        self, x: Tensor, real: Tensor, training: bool, reverse: bool = False, outputs: bool = False
    ) -> tuple[State, Tensor | None]:
        """(B, S, N), from zeros -> the last state, and if asked every output (B, S, W).

        `real` (B, S, 1) is 0 at padding, and otherwise 1.
        """
        first = tuple(ops.zeros((ops.shape(x)[0], self.width)) for _ in self.state_names)
        advance = self.step_function(first, training)
        return SOURCE_SCAN.get()(advance, first, self.project(x), real, reverse, outputs)


class LSTM(Cell):
    """Long short-term memory, with a forget bias of 1."""

    gates, state_names = 4, ("hidden", "cell")

    def combine(self, state: State, projected: Tensor, recurred: Tensor) -> State:
        """Two of (B, 4W) -> the next output and cell, each (B, W)."""
        write, keep, content, output = ops.split(projected + recurred, 4, axis=1)
        # The forget bias makes an untrained cell keep its state.
        cell = ops.sigmoid(keep + 1) * state[1] + ops.sigmoid(write) * ops.tanh(content)
        return ops.sigmoid(output) * ops.tanh(cell), cell


class GRU(Cell):
    """The reset gate comes after the recurrent product, so that a step needs only one."""

    gates, state_names = 3, ("hidden",)

    def combine(self, state: State, projected: Tensor, recurred: Tensor) -> State:
        """Two of (B, 3W) -> the next output, (B, W)."""
        keep, reset, content = ops.split(projected, 3, axis=1)
        old_keep, old_reset, old_content = ops.split(recurred, 3, axis=1)
        content = ops.tanh(content + ops.sigmoid(reset + old_reset) * old_content)
        return (content + ops.sigmoid(keep + old_keep) * (state[0] - content),)


class BidirectionalGRU(Block):
    """A forward and a backward GRU, whose outputs are concatenated."""

    def __init__(self, inputs: int, width: int, recurrent_dropout: float, name: str) -> None:
        super().__init__(name)
        self.forward = GRU(inputs, width, recurrent_dropout, "forward")
        self.backward = GRU(inputs, width, recurrent_dropout, "backward")

    def read(
        self, x: Tensor, real: Tensor, training: bool, outputs: bool = False
    ) -> tuple[State, Tensor | None]:
        """As `Cell.read`, with the two directions side by side."""
        [last], ahead = self.forward.read(x, real, training, outputs=outputs)
        [first], back = self.backward.read(x, real, training, reverse=True, outputs=outputs)
        every = ops.concatenate([ahead, back], axis=2) if outputs else None
        return (ops.concatenate([last, first], axis=1),), every
