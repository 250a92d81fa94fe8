"""The loop over positions that a recurrence runs in."""

from collections.abc import Callable
from contextvars import ContextVar

from keras import ops

from pocketmt.models.layers import Tensor

State = tuple[Tensor, ...]
"""Tensors of (rows, width). The first is the output."""
Advance = Callable[[State, Tensor], State]


def scan(
    advance: Advance, first: State, inputs: Tensor, reverse: bool = False
) -> tuple[State, Tensor]:
    """(B, length, N) -> the last state, and the output at each position."""

    def step(state: State, x: Tensor) -> tuple[State, State]:
        state = advance(state, x)
        return state, state

    last, every = ops.scan(step, first, ops.swapaxes(inputs, 0, 1), reverse=reverse)
    return last, ops.swapaxes(every[0], 0, 1)


def _scan_masked(
    advance: Advance, first: State, inputs: Tensor, real: Tensor, reverse: bool, outputs: bool
) -> tuple[State, Tensor | None]:
    def unless_padding(state: State, both: Tensor) -> State:
        moves = both[:, -1:]
        pairs = zip(advance(state, both[:, :-1]), state, strict=True)
        return tuple(moves * new + (1 - moves) * old for new, old in pairs)

    # On TensorFlow, Keras scans only one tensor of unknown length.
    last, every = scan(unless_padding, first, ops.concatenate([inputs, real], axis=2), reverse)
    return last, every if outputs else None


SOURCE_SCAN = ContextVar("source_scan", default=_scan_masked)
"""`scan` over the positions where `real` (B, S, 1) is 1. Outputs at padding are undefined.

Export swaps in a version that Core ML can convert.
"""
