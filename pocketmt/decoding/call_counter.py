"""What a search would cost on a phone, counted and not timed."""

import threading

import numpy as np
from numpy.typing import NDArray

from pocketmt.decoding.stepper import Step, Stepper, Tensors


class CallCounter:
    """A `Stepper` that counts the calls that a decoder package of `rows` rows would get."""

    def __init__(self, model: Stepper, beam: int, rows: int) -> None:
        self.max_length = model.max_length
        self.normalised = getattr(model, "normalised", False)
        self.calls, self._lock = 0, threading.Lock()
        self._model, self._beam, self._rows = model, beam, rows

    def encode(self, source_ids: NDArray[np.int32]) -> tuple[Tensors, Tensors]:
        return self._model.encode(source_ids)

    def step(
        self, tokens: NDArray[np.int32], position: int, state: Tensors, memory: Tensors
    ) -> Step:
        # Search begins with one hypothesis a sentence, and a call never mixes sentences.
        width = self._beam if position else 1
        with self._lock:
            self.calls += len(tokens) // width * -(-width // self._rows)
        return self._model.step(tokens, position, state, memory)
