"""Running a saved ML Program in NumPy, where there is no Core ML."""

import inspect
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from threadpoolctl import ThreadpoolController

from pocketmt.errors import CheckFailed
from pocketmt.runtime.float16 import round_to_float16
from pocketmt.runtime.operations import MOVES, OPERATIONS, TENSORS
from pocketmt.runtime.package import Array, Operation, Program, Variable

# Calls run in groups whose average tensor has about this many values, to stay in the CPU's cache.
_GROUP_VALUES = 2**16
_VARIADIC = "values"


@dataclass
class _Step:
    type: str
    fixed: dict[str, Array]
    """Parameters such as an axis or a weight, which are the same for every call."""
    tensors: dict[str, list[str]]
    output: Variable
    rounds: bool
    last_reads: list[str] = field(default_factory=list)

    @property
    def reads(self) -> list[str]:
        return [name for names in self.tensors.values() for name in names]


class Interpreter:
    """Runs many calls of a program at once: every tensor has an extra first axis, the call.

    float16 tensors are held as float32. An operation is computed in float32, and its result is
    rounded if the program declares it float16.
    """

    def __init__(self, program: Program, rounded_inputs: Collection[str] = ()) -> None:
        """`rounded_inputs` are known to hold only float16 values, so casting them is free."""
        self.program = program
        self.constants: dict[str, Array] = {}
        self.rounded = set(rounded_inputs)
        """The variables whose values are all exact in float16."""
        self._steps: list[_Step] = []
        for operation in program.operations:
            step = self._plan(operation)
            if all(name in self.constants for name in step.reads):
                self.constants[step.output.name] = self._execute(step, self.constants)
            else:
                self._steps.append(step)

        kept = {output.name for output in program.outputs}
        last_readers = {name: step for step in self._steps for name in step.reads}
        for name, step in last_readers.items():
            if name not in kept:
                step.last_reads.append(name)
        sizes = [math.prod(step.output.shape) for step in self._steps]
        self._group = math.ceil(_GROUP_VALUES / fmean(sizes or [1]))
        self._libraries = ThreadpoolController()

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """Inputs have an entry for each call, or one that all calls share."""
        for expected in self.program.inputs:
            if (shape := inputs[expected.name].shape[1:]) != expected.shape:
                raise ValueError(f"{expected.name} has shape {shape}, not {expected.shape}")
        calls = max(map(len, inputs.values()))
        results = {
            output.name: np.empty((calls, *output.shape), output.dtype)
            for output in self.program.outputs
        }
        # The products are too small to share, and on a busy machine BLAS's threads spend most of
        # their time waiting for each other. Overflow gives infinity in silence, as in Core ML.
        with self._libraries.limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
            for start in range(0, calls, self._group):
                group = slice(start, start + self._group)
                values = self._run_group(
                    {name: x if len(x) == 1 else x[group] for name, x in inputs.items()}
                )
                for name, result in results.items():
                    result[group] = values[name]
        return results

    def _run_group(self, inputs: dict[str, Array]) -> dict[str, Array]:
        values = self.constants | inputs
        for step in self._steps:
            values[step.output.name] = self._execute(step, values)
            for name in step.last_reads:
                del values[name]
        return values

    def _plan(self, operation: Operation) -> _Step:
        if operation.type not in OPERATIONS:
            raise self._refusal(operation.type)
        if set(operation.arguments) != set(
            inspect.signature(OPERATIONS[operation.type]).parameters
        ):
            raise self._refusal(f"{operation.type}({', '.join(sorted(operation.arguments))})")
        [output] = operation.outputs
        fixed: dict[str, Array] = {}
        tensors: dict[str, list[str]] = {}
        for parameter, arguments in operation.arguments.items():
            names = [
                self._name(argument, f"{output.name}/{parameter}/{index}")
                for index, argument in enumerate(arguments)
            ]
            if parameter in TENSORS:
                tensors[parameter] = names
            elif names[0] in self.constants:
                # BLAS is quickest when a weight's transpose is contiguous.
                fixed[parameter] = np.asarray(self.constants[names[0]][0], order="F")
            else:
                raise self._refusal(f"{operation.type} with a computed {parameter}")

        is_float16 = output.dtype == np.float16
        step = _Step(operation.type, fixed, tensors, output, rounds=is_float16)
        # Only a cast can bring in values of another type.
        if operation.type in MOVES and (step.type != "cast" or step.reads[0] in self.rounded):
            step.rounds = False
        if is_float16 or (step.type == "cast" and step.reads[0] in self.rounded):
            self.rounded.add(output.name)
        return step

    def _name(self, argument: str | Array, unused_name: str) -> str:
        if isinstance(argument, str):
            return argument
        widened = argument.astype(np.float32) if argument.dtype == np.float16 else argument
        self.constants[unused_name] = widened[None]
        return unused_name

    def _execute(self, step: _Step, values: Mapping[str, Array]) -> Array:
        tensors = {
            parameter: [values[name] for name in names]
            if parameter == _VARIADIC
            else values[names[0]]
            for parameter, names in step.tensors.items()
        }
        try:
            result = OPERATIONS[step.type](**step.fixed, **tensors)
        except NotImplementedError as error:
            raise self._refusal(f"{step.type} with {error}") from error
        return round_to_float16(result) if step.rounds else result

    def _refusal(self, operation: str) -> CheckFailed:
        return CheckFailed(
            f"{self.program.path} uses the operation {operation}, which this pocketmt cannot run. "
            "Upgrade pocketmt or, for a new architecture, add it to pocketmt/runtime/operations.py."
        )
