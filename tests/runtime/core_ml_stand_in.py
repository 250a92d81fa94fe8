"""The Core ML child, with the interpreter in the place of `MLModel`. Its argument is a fault."""

import atexit
import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

from pocketmt.runtime.core_ml_child import serve
from pocketmt.runtime.interpreter import Interpreter
from pocketmt.runtime.package import model_format, read_package

FAULT, STARTS = sys.argv[1], Path(sys.argv[2])


def crash():
    print("about to crash", file=sys.stderr, flush=True)
    os.kill(os.getpid(), signal.SIGKILL)


class MLModel:
    """Takes and gives one call's tensors by name, as the real one does."""

    def __init__(self, path, compute_units):
        assert compute_units == "CPU_ONLY"
        if FAULT == "does not compile":
            raise Exception("the model is not valid")
        print("Libraries print to standard output.", flush=True)
        (Path(path) / "Manifest.json").write_text("rewritten, as the real one does")
        self.interpreter, self.calls, self.first = Interpreter(read_package(Path(path))), 0, None

    def predict(self, inputs):
        assert set(inputs) == {each.name for each in self.interpreter.program.inputs}
        self.first, self.calls = self.first or inputs, self.calls + 1
        assert all(inputs[name] is self.first[name] for name in inputs)
        is_first_child = len(STARTS.read_text().split()) == 1
        if FAULT == "always dies" or (FAULT == "dies once" and is_first_child and self.calls == 5):
            crash()
        outputs = self.interpreter.run({name: x[None] for name, x in inputs.items()})
        return {name: x[0] + (FAULT == "wrong" and name == "logits") for name, x in outputs.items()}


if __name__ == "__main__":
    with STARTS.open("a") as file:
        print(os.getpid(), file=file)
    if FAULT == "dies at the start":
        crash()
    if FAULT == "dies at the end":
        atexit.register(crash)
    model_format()
    sys.modules["coremltools"] = SimpleNamespace(
        models=SimpleNamespace(MLModel=MLModel), ComputeUnit=SimpleNamespace(CPU_ONLY="CPU_ONLY")
    )
    serve()
