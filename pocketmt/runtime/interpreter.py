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
from pocketmt.runtime.operations import BLOCK_ROWS, MOVES, OPERATIONS, TENSORS, select
from pocketmt.runtime.package import Array, Block, Operation, Program, Variable

# Calls run in groups whose average tensor has about this many values, to stay in the CPU's cache.
_GROUP_VALUES = 2**16
_VARIADIC = "values"
_LOOP = "while_loop"

LENGTHS = "/lengths"
"""An optional input, [[used, padded]]: dense layers of `padded` rows need only the first `used`."""


@dataclass
class _Step:
    type: str
    fixed: dict[str, Array]
    """Parameters such as an axis or a weight, which are the same for every call."""
    tensors: dict[str, list[str]]
    outputs: list[Variable]
    rounds: bool = False
    blocks: list["_Block"] = field(default_factory=list)
    last_reads: list[str] = field(default_factory=list)

    @property
    def reads(self) -> list[str]:
        """The variables that it reads, including those that a loop's blocks capture."""
        own = [name for names in self.tensors.values() for name in names]
        return own + [name for block in self.blocks for name in block.outer_reads()]


@dataclass
class _Block:
    inputs: list[str]
    steps: list[_Step]
    outputs: list[str]

    def outer_reads(self) -> list[str]:
        own = {*self.inputs, *(output.name for step in self.steps for output in step.outputs)}
        reads = [*(name for step in self.steps for name in step.reads), *self.outputs]
        return [name for name in reads if name not in own]


class Interpreter:
    """Runs a batch of calls of one program. Every tensor gets a leading axis for the calls.

    float16 tensors are held as float32. An operation is computed in float32, and its result is
    rounded if the program declares it float16.
    """

    def __init__(self, program: Program, rounded_inputs: Collection[str] = ()) -> None:
        """`rounded_inputs` are known to hold only float16 values, so casting them is free."""
        self.program = program
        self.constants: dict[str, Array] = {}
        self.rounded = set(rounded_inputs)
        """The variables whose values are all exact in float16."""
        inputs, outputs = (
            [each.name for each in side] for side in (program.inputs, program.outputs)
        )
        self._main = self._plan_block(Block(inputs, program.operations, outputs))
        sizes = [math.prod(step.outputs[0].shape) for step in self._main.steps]
        self._group = math.ceil(_GROUP_VALUES / fmean(sizes or [1]))
        self._libraries = ThreadpoolController()

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """Map inputs (calls, ...) to outputs (calls, ...). An input (1, ...) is broadcast."""
        for expected in self.program.inputs:
            if (shape := inputs[expected.name].shape[1:]) != expected.shape:
                raise ValueError(f"{expected.name} has shape {shape}, not {expected.shape}")
        calls = max(map(len, inputs.values()))
        results = {
            output.name: np.empty((calls, *output.shape), output.dtype)
            for output in self.program.outputs
        }
        outer = self.constants | ({LENGTHS: inputs[LENGTHS]} if LENGTHS in inputs else {})
        # The matrix products are too small to gain from BLAS threads, which mostly wait for each
        # other on a busy machine. Overflow silently gives infinity, as in Core ML.
        with self._libraries.limit(limits=1, user_api="blas"), np.errstate(all="ignore"):
            for start in range(0, calls, self._group):
                group = slice(start, start + self._group)
                given = [inputs[name] for name in self._main.inputs]
                given = [x if len(x) == 1 else x[group] for x in given]
                found = self._run_block(self._main, given, outer)
                for result, values in zip(results.values(), found, strict=True):
                    result[group] = values
        return results

    def _run_block(
        self, block: _Block, inputs: list[Array], outer: dict[str, Array]
    ) -> list[Array]:
        values = outer | dict(zip(block.inputs, inputs, strict=True))
        for step in block.steps:
            values |= self._execute(step, values)
            for name in step.last_reads:
                del values[name]
        return [values[name] for name in block.outputs]

    def _run_loop(self, step: _Step, values: dict[str, Array]) -> list[Array]:
        """Run a while loop. A call whose condition is false keeps its values until all end."""
        condition, body = step.blocks
        carried = [values[name] for name in step.tensors["loop_vars"]]
        while (active := self._run_block(condition, carried, values)[0]).any():
            pairs = zip(self._run_block(body, carried, values), carried, strict=True)
            carried = [new if active.all() else select(active, new, old) for new, old in pairs]
        return carried

    def _plan_block(self, block: Block) -> _Block:
        steps = []
        for step in map(self._plan, block.operations):
            if all(name in self.constants for name in step.reads):
                self.constants |= self._execute(step, self.constants)
            else:
                steps.append(step)
        last_readers = {name: step for step in steps for name in step.reads}
        for name, step in last_readers.items():
            if name not in block.outputs:
                step.last_reads.append(name)
        return _Block(block.inputs, steps, block.outputs)

    def _plan(self, operation: Operation) -> _Step:
        output = operation.outputs[0]
        if operation.type == _LOOP:
            carried = {"loop_vars": self._names(operation, "loop_vars")}
            blocks = list(map(self._plan_block, operation.blocks))
            return _Step(_LOOP, {}, carried, operation.outputs, blocks=blocks)
        if operation.type not in OPERATIONS:
            raise self._unsupported(operation.type)
        if set(operation.arguments) != set(
            inspect.signature(OPERATIONS[operation.type]).parameters
        ):
            raise self._unsupported(f"{operation.type}({', '.join(sorted(operation.arguments))})")
        fixed: dict[str, Array] = {}
        tensors: dict[str, list[str]] = {}
        for parameter in operation.arguments:
            names = self._names(operation, parameter)
            if parameter in TENSORS:
                tensors[parameter] = names
            elif names[0] in self.constants:
                # BLAS is quickest when a weight's transpose is contiguous.
                fixed[parameter] = np.asarray(self.constants[names[0]][0], order="F")
            else:
                raise self._unsupported(f"{operation.type} with a computed {parameter}")

        is_float16 = output.dtype == np.float16
        step = _Step(operation.type, fixed, tensors, operation.outputs, rounds=is_float16)
        # Only a cast can bring in values of another type.
        if operation.type in MOVES and (step.type != "cast" or step.reads[0] in self.rounded):
            step.rounds = False
        if is_float16 or (step.type == "cast" and step.reads[0] in self.rounded):
            self.rounded.update(each.name for each in operation.outputs)
        return step

    def _names(self, operation: Operation, parameter: str) -> list[str]:
        """The variables that a parameter reads. Inline values become named constants."""
        names = []
        for index, value in enumerate(operation.arguments[parameter]):
            if isinstance(value, str):
                names.append(value)
            else:
                names.append(f"{operation.outputs[0].name}/{parameter}/{index}")
                widened = value.astype(np.float32) if value.dtype == np.float16 else value
                self.constants[names[-1]] = widened[None]
        return names

    def _execute(self, step: _Step, values: dict[str, Array]) -> dict[str, Array]:
        if step.blocks:
            results = self._run_loop(step, values)
        elif step.type == "linear" and LENGTHS in values:
            results = self._compute_used_rows(step, values)
        else:
            results = self._compute(step, values)
        return {output.name: x for output, x in zip(step.outputs, results, strict=True)}

    def _compute_used_rows(self, step: _Step, values: dict[str, Array]) -> list[Array]:
        """Run a dense layer, but give zeros for the blocks of rows that hold only padding."""
        [name], [[used, padded]] = step.reads, values[LENGTHS].tolist()
        x, needed = values[name], math.ceil(used / BLOCK_ROWS) * BLOCK_ROWS
        if x.shape[1:-1] != (padded,) or needed >= padded:
            return self._compute(step, values)
        y = np.zeros((len(x), *step.outputs[0].shape), np.float32)
        [y[:, :needed]] = self._compute(step, {name: x[:, :needed]})
        return [y]

    def _compute(self, step: _Step, values: dict[str, Array]) -> list[Array]:
        tensors = {
            parameter: [values[name] for name in names]
            if parameter == _VARIADIC
            else values[names[0]]
            for parameter, names in step.tensors.items()
        }
        try:
            result = OPERATIONS[step.type](**step.fixed, **tensors)
        except NotImplementedError as error:
            raise self._unsupported(f"{step.type} with {error}") from error
        if isinstance(result, list):
            return result
        return [round_to_float16(result) if step.rounds else result]

    def _unsupported(self, operation: str) -> CheckFailed:
        return CheckFailed(
            f"{self.program.path} uses the operation {operation}, which this pocketmt cannot run. "
            "Upgrade pocketmt or, for a new architecture, add it to pocketmt/runtime/operations.py."
        )
