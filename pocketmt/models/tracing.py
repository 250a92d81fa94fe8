"""Running a function of tensors as one graph, whatever the batch's size and length."""

from collections.abc import Callable
from functools import cache
from typing import Any

import keras


def trace(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Trace once for arguments of the examples' ranks and types. Other back ends run it as is.

    An example's axes of size 1 or less stay free to vary; longer ones are fixed.
    """
    if keras.backend.backend() != "tensorflow":
        return function
    import tensorflow as tf

    def spec(example: Any) -> Any:
        return tf.TensorSpec([size if size > 1 else None for size in example.shape], example.dtype)

    signature = tf.nest.map_structure(spec, examples)

    def flat(*tensors: Any) -> Any:
        return function(*tf.nest.pack_sequence_as(signature, tensors))

    @cache
    def graph() -> Any:
        return tf.function(flat, autograph=False).get_concrete_function(*tf.nest.flatten(signature))

    # Called with flat tensors, a graph skips a millisecond of matching arguments.
    return lambda *arguments: graph()(*map(tf.convert_to_tensor, tf.nest.flatten(arguments)))
