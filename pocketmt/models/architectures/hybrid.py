"""A Transformer encoder, and a decoder whose state is one vector a layer."""

from keras import ops

from pocketmt.config.model import ModelSettings
from pocketmt.models.layers import Linear, Tensor, Tensors
from pocketmt.models.scan import State, scan
from pocketmt.models.stack import History, LayerStack


class SSRU(History):
    """f = sigmoid(W_f x + b); c = f c_prev + (1 - f) W x; the output is relu(c)."""

    def __init__(self, settings: ModelSettings, max_length: int) -> None:
        super().__init__(settings, max_length)
        self.width = settings.width
        self.forget = Linear(self.width, self.width, "forget")
        self.content = Linear(self.width, self.width, "content", bias=False)

    def call(self, x: Tensor) -> Tensor:
        """(B, T, W) -> (B, T, W)"""

        # The recurrence is linear in c, so the loop holds no matrix product.
        def advance(state: State, gates: Tensor) -> State:
            keep, added = ops.split(gates, 2, axis=1)
            return (keep * state[0] + added,)

        first = (ops.zeros((ops.shape(x)[0], self.width)),)
        return ops.relu(scan(advance, first, ops.concatenate(self._gates(x), axis=2))[1])

    def first_state(self, sentences: Tensor) -> Tensors:
        """An empty cell, (B, 1, W)."""
        return {"cell": ops.zeros((sentences, 1, self.width))}

    def step(self, x: Tensor, position: Tensor, state: Tensors) -> tuple[Tensor, Tensors]:
        """(H, 1, W) -> (H, 1, W), and the next cell."""
        keep, added = self._gates(x)
        cell = keep * state["cell"] + added
        return ops.relu(cell), {"cell": cell}

    def _gates(self, x: Tensor) -> tuple[Tensor, Tensor]:
        keep = ops.sigmoid(self.forget(x))
        return keep, (1 - keep) * self.content(x)


class Hybrid(LayerStack):
    """A Transformer with an SSRU in place of the decoder's self-attention."""

    history_layer = SSRU


ARCHITECTURE = Hybrid
