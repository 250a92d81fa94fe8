"""Running a function of tensors as one graph, whatever the batch's size and length."""

from collections.abc import Callable
from typing import Any

import keras


def traced(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Trace once for arguments of the examples' ranks and types. Other back ends run it as is.

    An example's axes of size 1 or less stay free to vary; longer ones are fixed.
    """
    if keras.backend.backend() != "tensorflow":
        return function
    import tensorflow as tf

    def spec(example: Any) -> Any:
        return tf.TensorSpec([size if size > 1 else None for size in example.shape], example.dtype)

    signature = tf.nest.map_structure(spec, examples)
    return tf.function(function, input_signature=signature, autograph=False)
