"""The process that calls Core ML. It answers pickled requests until its standard input ends."""

import os
import pickle
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np


class Model:
    """One Core ML package. It runs on the CPU, as the Swift package does by default."""

    def __init__(self, package: str) -> None:
        import coremltools as ct

        self._model = ct.models.MLModel(package, compute_units=ct.ComputeUnit.CPU_ONLY)
        # Core ML releases inputs later, without the GIL, which crashes if it holds the last
        # reference. So every call uses the same arrays, and they stay alive.
        self._inputs: dict[str, Any] = {}

    def run(self, calls: int, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """Predict `calls` times. Inputs are (calls or 1, ...), and outputs (calls, ...)."""
        self._inputs = self._inputs or {
            n: np.empty(x.shape[1:], x.dtype) for n, x in inputs.items()
        }
        results = []
        for call in range(calls):
            for name, entries in inputs.items():
                self._inputs[name][...] = entries[call % len(entries)]
            outputs = self._model.predict(dict(self._inputs))
            results.append({name: np.array(x, np.float32) for name, x in outputs.items()})
        return {name: np.stack([each[name] for each in results]) for name in results[0]}


def serve() -> None:
    """Answer each (package path, calls, inputs) with the outputs, or with an error message."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Keep what libraries print out of the replies.
    load = cache(Model)
    while True:
        try:
            package, calls, inputs = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        reply: object
        try:
            reply = load(package).run(calls, inputs)
        except Exception as error:  # coremltools raises plain Exception for a failed compile.
            reply = str(error)
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    serve()
