"""Converting with placeholder weights, and putting the real ones in afterwards.

The converter's passes look at values. They drop `x * 1` and `x + 0`, after which a fresh layer norm
is no longer recognised, and they merge constants that are equal. So they only ever see fixed random
weights, and the operations of a package depend on the model's shape alone.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil import Program

from pocketmt.export.conversion import operations_of, replace_operation
from pocketmt.models.base import Seq2Seq
from pocketmt.models.registry import build_model
from pocketmt.runtime.package import Array


@dataclass
class Slot:
    """A constant that holds one of the model's weights, or its first rows."""

    variable: Any
    index: int
    transposed: bool

    def view(self, weights: Sequence[Array]) -> Array:
        """Return a view of the whole weight, transposed if the constant is."""
        return weights[self.index].T if self.transposed else weights[self.index]

    def replace(self, build: Any, **arguments: Any) -> None:
        """Replace the constant with the operation that `build` makes."""
        self.variable = replace_operation(self.variable.op, build, **arguments)


def clone_with_placeholders(model: Seq2Seq) -> Seq2Seq:
    """Build a model of the same shape with fixed random weights, all distinct."""
    clone = build_model(model.settings, model.vocabulary_size, model.max_length, model.output_size)
    random = np.random.default_rng(0)
    clone.set_weights([random.standard_normal(each.shape, np.float32) for each in clone.weights])
    return clone


def find_slots(programs: Iterable[Program], placeholders: Sequence[Array]) -> list[Slot]:
    """Find the constants that hold `placeholders`, in float32 or float16."""
    layouts = {(index, False): weight for index, weight in enumerate(placeholders)}
    layouts |= {(index, True): each.T for index, each in enumerate(placeholders) if each.ndim == 2}
    flat = {place: weight.astype(np.float16).ravel() for place, weight in layouts.items()}
    slots = []
    for program in programs:
        for operation in operations_of(program.functions["main"]):
            variable = operation.outputs[0]
            if operation.op_type != "const" or not _is_float_array(variable.val):
                continue
            values = variable.val.astype(np.float16).ravel()
            for place, weight in flat.items():
                if weight[0] == values[0] and np.array_equal(weight[: len(values)], values):
                    slots.append(Slot(variable, *place))
                    break
    return slots


def fill(slots: Iterable[Slot], weights: Sequence[Array]) -> None:
    """Put `weights` into their slots. A value too large for float16 becomes infinite."""
    for slot in slots:
        old = slot.variable.val
        with np.errstate(over="ignore"):
            new = slot.view(weights).ravel()[: old.size].reshape(old.shape).astype(old.dtype)
        slot.replace(mb.const, val=new)


def _is_float_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size > 1
