"""A Keras model as a `Stepper`."""

import numpy as np
from keras import ops
from numpy.typing import NDArray

from pocketmt.decoding.stepper import Step, Tensors
from pocketmt.models.base import Seq2Seq
from pocketmt.models.layers import Tensor, softmax_and_logsumexp
from pocketmt.models.tracing import trace
from pocketmt.tokenizers.special import STOP


class KerasStepper:
    """Runs a Keras model's traced `encode` and `step` on NumPy arrays."""

    def __init__(self, model: Seq2Seq, normalised: bool = True) -> None:
        """With `normalised`, `step` returns log probabilities, which is faster than in NumPy."""
        self.max_length, self.normalised = model.max_length, normalised

        def step(*arguments: Tensor) -> tuple[Tensor, Tensors, Tensor | None]:
            logits, state, attention = model.step(*arguments)
            if normalised:
                logits = logits - ops.expand_dims(softmax_and_logsumexp(logits)[1], 1)
            return logits, state, attention

        source_ids = np.full((1, 1), STOP, np.int32)
        self._encode = trace(model.encode, source_ids)
        encoded, state = self.encode(source_ids)
        self.state_size = sum(each.size for each in state.values())
        one = np.zeros(1, np.int32)
        self._step = trace(step, one, one, state, encoded)
        # Traced now, and not by several of a search's threads at once.
        self.step(one, 0, state, encoded)

    def encode(self, source_ids: NDArray[np.int32]) -> tuple[Tensors, Tensors]:
        """Map (sentences, length) ids to the encoder output and first state; see `Stepper`."""
        encoded, state = self._encode(source_ids)
        return _arrays(encoded), _arrays(state)

    def step(
        self, tokens: NDArray[np.int32], position: int, state: Tensors, encoded: Tensors
    ) -> Step:
        """Map (hypotheses,) tokens to (hypotheses, vocabulary) logits, state and attention."""
        logits, state, attention = self._step(
            tokens, np.array([position], np.int32), state, encoded
        )
        return _array(logits), _arrays(state), None if attention is None else _array(attention)


def _array(tensor: Tensor) -> NDArray[np.float32]:
    """View a tensor without the copy that TensorFlow's own conversion makes."""
    return np.asarray(memoryview(tensor))


def _arrays(tensors: Tensors) -> Tensors:
    return {name: _array(tensor) for name, tensor in tensors.items()}
