"""Layer norm and the source scan, written in the forms that convert well to Core ML.

Export checks the converted packages against the model's usual forms.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import tensorflow as tf
from keras import ops

from pocketmt.models.layers import EPSILON, NORMALISE, Tensor
from pocketmt.models.scan import SOURCE_SCAN, Advance, State


@contextmanager
def core_ml_overrides() -> Iterator[None]:
    """Make models use these forms while they are traced for conversion."""
    scan, normalise = SOURCE_SCAN.set(_scan_one_sentence), NORMALISE.set(_normalise)
    try:
        yield
    finally:
        SOURCE_SCAN.reset(scan)
        NORMALISE.reset(normalise)


def _normalise(x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    """Normalise (rows, length, width) in the pattern that coremltools fuses into `layer_norm`.

    The fused operation is safe in float16, but fusion needs an input that nothing else reads.
    """
    x = ops.expand_dims(x, 0)  # separates it from the residual stream
    mean = ops.mean(x, axis=3, keepdims=True)
    variance = ops.mean(ops.square(x - mean), axis=3, keepdims=True)
    inverse = ops.rsqrt(variance + EPSILON) * gamma
    return ops.squeeze(x * inverse + (beta - mean * inverse), 0)


def _scan_one_sentence(
    advance: Advance, first: State, inputs: Tensor, real: Tensor, reverse: bool, outputs: bool
) -> tuple[State, Tensor | None]:
    """Scan (1, length, inputs) with one `while_loop`, so a package does not grow with length.

    Keras's own loop keeps tensors in lists; this one has fixed shapes, and stops at the padding.
    Returns the last state, and if `outputs` is set the (1, length, width) outputs.
    """
    slots = inputs.shape[1]
    rows = tf.squeeze(inputs, 0)
    length = tf.cast(tf.reduce_sum(real, axis=(1, 2)), tf.int32)

    def body(done: Tensor, state: State, queues: list[Tensor]) -> tuple[Tensor, State, Tensor]:
        state = advance(state, tf.gather(rows, length - 1 - done if reverse else done))
        # An output joins the queue at one end, and pushes an empty slot out at the other.
        new = state[0]
        moved = [tf.concat([new, q[:-1]] if reverse else [q[1:], new], 0) for q in queues]
        return done + 1, state, moved

    empty = [tf.zeros((slots, first[0].shape[1]))] if outputs else []
    start = (tf.zeros(1, tf.int32), first, empty)
    _, last, queues = tf.while_loop(lambda done, *_: done[0] < length[0], body, start)
    if not outputs:
        return last, None
    [queue] = queues
    if not reverse:
        queue = tf.gather(queue, tf.minimum(tf.range(slots) + (slots - length), slots - 1))
    return last, tf.expand_dims(queue, 0)
