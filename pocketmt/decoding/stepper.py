"""The model interface that search uses, and a wrapper that counts decoder calls."""

import threading
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Tensors = dict[str, NDArray[np.float32]]
Step = tuple[NDArray[np.float32], Tensors, NDArray[np.float32] | None]


class Stepper(Protocol):
    """An encoder-decoder that runs one decoding step at a time.

    It may have a `state_size`, the values in one hypothesis's state, which limits search's batches.
    """

    max_length: int
    """The most tokens on either side, the stop token included."""

    def encode(self, source_ids: NDArray[np.int32]) -> tuple[Tensors, Tensors]:
        """Map right-padded (sentences, length) ids to the encoder output and the first state.

        The first axis of every returned tensor is the sentence.
        """
        ...

    def step(
        self, tokens: NDArray[np.int32], position: int, state: Tensors, encoded: Tensors
    ) -> Step:
        """Map (hypotheses,) tokens to (hypotheses, vocabulary) logits, next state and attention.

        Attention, if the model has any, is (hypotheses, source length or more). Every sentence in
        `encoded` has the same number of hypotheses, in adjacent rows. The first axis of every state
        tensor is the hypothesis.
        """
        ...


def log_normalisers(model: Stepper, logits: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return the logsumexp of (rows, vocabulary) logits, as (rows,).

    It is zero for a model with `normalised = True`, whose logits are already log probabilities.
    """
    if getattr(model, "normalised", False):
        return np.zeros(len(logits))
    highest = logits.max(axis=1)
    shifted = logits - highest[:, None]
    return highest + np.log(np.exp(shifted, out=shifted).sum(axis=1, dtype=np.float64))


class CallCounter:
    """A `Stepper` that counts the calls that a decoder package of `rows` rows would get."""

    def __init__(self, model: Stepper, beam: int, rows: int) -> None:
        self.max_length = model.max_length
        self.normalised = getattr(model, "normalised", False)
        self.state_size = getattr(model, "state_size", 0)
        self.calls, self._lock = 0, threading.Lock()
        self._model, self._beam, self._rows = model, beam, rows

    def encode(self, source_ids: NDArray[np.int32]) -> tuple[Tensors, Tensors]:
        """Encode with the wrapped model. Encoder calls are not counted."""
        return self._model.encode(source_ids)

    def step(
        self, tokens: NDArray[np.int32], position: int, state: Tensors, encoded: Tensors
    ) -> Step:
        """Step the wrapped model, and add the package calls that this would take to `calls`."""
        # Search begins with one hypothesis a sentence, and a call never mixes sentences.
        width = self._beam if position else 1
        with self._lock:
            self.calls += len(tokens) // width * -(-width // self._rows)
        return self._model.step(tokens, position, state, encoded)
