"""Data-parallel training: each device gets some of a batch's rows, and gradients are summed."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from pocketmt.models.layers import Tensor
from pocketmt.models.tracing import trace
from pocketmt.tokenizers.special import PAD
from pocketmt.training.loss import count_tokens

Ids = NDArray[np.int32]
Step = Callable[[Ids, Ids], Tensor]
"""Maps (batch, source length) and (batch, target length) ids to a scalar loss."""

# NVIDIA's compute capability of Ampere. Earlier cards only emulate bfloat16.
_FIRST_WITH_BFLOAT16 = 8
# On a CPU, a narrower model spends on casts what its products save.
_NARROWEST_FOR_BFLOAT16 = 128


class TensorFlowDevices:
    """TensorFlow's GPUs, or else its CPU. Several are used through `MirroredStrategy`."""

    def __init__(self) -> None:
        import tensorflow as tf

        gpus = tf.config.get_visible_devices("GPU")
        details = map(tf.config.experimental.get_device_details, gpus)
        self._gpus_have_bfloat16 = all(
            each.get("compute_capability", [0])[0] >= _FIRST_WITH_BFLOAT16 for each in details
        )
        chosen = tf.config.list_logical_devices("GPU" if gpus else "CPU")
        self.count, self.kind = len(chosen), "GPU" if gpus else "CPU"
        self._strategy = tf.distribute.MirroredStrategy(chosen) if self.count > 1 else None

    def gain_from_bfloat16(self, width: int) -> bool:
        """Whether a model of this width trains faster here in mixed precision."""
        if self.kind == "GPU":
            return self._gpus_have_bfloat16
        return width >= _NARROWEST_FOR_BFLOAT16 and _cpu_has_bfloat16()

    def scope(self) -> AbstractContextManager[Any]:
        """Return the context in which variables must be created."""
        return self._strategy.scope() if self._strategy else nullcontext()

    def steps(self, learner: keras.Model, batch_tokens: int, max_length: int) -> tuple[Step, Step]:
        """Return the train step and the eval step. Each is traced once for all batch shapes."""
        import tensorflow as tf

        def update(source: Tensor, target: Tensor, share: Tensor = 1.0) -> Tensor:
            with tf.GradientTape() as tape:
                loss = share * learner((source, target), training=True)
            variables = learner.trainable_variables
            gradients = tape.gradient(loss, variables)
            if self._strategy:
                # Keras would clip each device's share before it sums them. It still sums these
                # equal copies, which only scales them, and Muon and Adam ignore scale.
                dense = list(map(tf.convert_to_tensor, gradients))
                gradients = tf.distribute.get_replica_context().all_reduce("SUM", dense)
            learner.optimizer.apply(gradients, variables)
            return loss

        ids = np.zeros((1, 1), np.int32)
        return (
            trace(partial(self._distribute, update) if self._strategy else update, ids, ids),
            trace(lambda source, target: learner((source, target)), ids, ids),
        )

    def _distribute(self, update: Callable[..., Tensor], source: Tensor, target: Tensor) -> Tensor:
        import tensorflow as tf

        # Rows of padding, so that no device is left with an empty batch.
        spare = [[0, -tf.shape(source)[0] % self.count], [0, 0]]
        padded = [tf.pad(side, spare, constant_values=PAD) for side in (source, target)]

        def own_rows(context: Any) -> tuple[Tensor, ...]:
            own = [side[context.replica_id_in_sync_group :: self.count] for side in padded]
            return *own, count_tokens(own[1]) / count_tokens(target)

        strategy: Any = self._strategy
        losses = strategy.run(
            update, strategy.experimental_distribute_values_from_function(own_rows)
        )
        return strategy.reduce("SUM", losses, axis=None)


class JaxDevices:
    """JAX's local devices. Several are used through Keras's `DataParallel`."""

    def __init__(self) -> None:
        import jax

        chosen = jax.local_devices()
        self.count, self.kind = len(chosen), chosen[0].platform.upper()
        self._have_bfloat16 = self.kind == "TPU" or all(map(_is_ampere_or_later, chosen))
        if self.count > 1:
            keras.distribution.set_distribution(keras.distribution.DataParallel())

    def gain_from_bfloat16(self, width: int) -> bool:
        """Whether a model trains faster here in mixed precision. On JAX, width plays no part."""
        return self._have_bfloat16

    def scope(self) -> AbstractContextManager[Any]:
        """Return an empty context, since JAX's distribution is global."""
        return nullcontext()

    def steps(self, learner: keras.Model, batch_tokens: int, max_length: int) -> tuple[Step, Step]:
        """Return the train step and the eval step, which pad each batch to a bucket's shape."""
        pad = partial(pad_to_bucket, batch_tokens, max_length, self.count)
        return (
            lambda source, target: learner.train_on_batch(pad(source, target)),
            lambda source, target: learner.test_on_batch(pad(source, target)),
        )


def _cpu_has_bfloat16() -> bool:
    """AMD's Zen 4 and Intel's Sapphire Rapids do, and TensorFlow reaches it through oneDNN."""
    with suppress(OSError):
        has_it = "avx512_bf16" in Path("/proc/cpuinfo").read_text().split()
        return has_it and os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "1"
    return False


def _is_ampere_or_later(device: Any) -> bool:
    major = str(getattr(device, "compute_capability", "")).partition(".")[0]
    return major.isdecimal() and int(major) >= _FIRST_WITH_BFLOAT16


@cache
def devices() -> TensorFlowDevices | JaxDevices:
    """Return the devices of the active Keras backend."""
    return JaxDevices() if keras.backend.backend() == "jax" else TensorFlowDevices()


def pad_to_bucket(
    batch_tokens: int, max_length: int, device_count: int, source: Ids, target: Ids
) -> tuple[Ids, ...]:
    """Pad both sides to one (rows, length) shape per power of two in length.

    JAX compiles once per shape. `rows` is a multiple of `device_count`.
    """
    length = 1 << (max(source.shape[1], target.shape[1]) - 1).bit_length()
    rows = max(len(source), batch_tokens // (length // 2 + 1))
    rows, length = rows + -rows % device_count, min(length, max_length)
    return tuple(
        np.pad(side, [(0, rows - len(side)), (0, length - side.shape[1])], constant_values=PAD)
        for side in (source, target)
    )
