"""A model with its loss and optimizer: one training step, and the dev loss."""

import keras
import numpy as np
from numpy.typing import NDArray

from pocketmt.config.model import TrainingSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.layers import Tensor
from pocketmt.models.precision import mixed_precision
from pocketmt.tokenizers.special import PAD
from pocketmt.training.batches import Batcher
from pocketmt.training.devices import devices
from pocketmt.training.loss import mean_loss, sample_outputs
from pocketmt.training.optimizer import MuonAdamW


class Learner(keras.Model):
    """Wraps a model with its loss and optimizer. Build the model inside `devices().scope()`.

    `frozen_rows` is a (vocabulary,) mask of the embedding rows that `set_frozen` controls.
    """

    def __init__(
        self,
        model: Seq2Seq,
        settings: TrainingSettings,
        frozen_rows: NDArray[np.bool_] | None = None,
    ) -> None:
        with devices().scope():
            super().__init__(name="learner")
            self.model = model
            self.smoothing = settings.label_smoothing
            asked = settings.mixed_precision
            self.is_mixed = (
                devices().gain_from_bfloat16(model.settings.width) if asked is None else asked
            )
            # JAX needs fixed shapes, and an accelerator scores every token at little cost.
            can_sample = keras.backend.backend() == "tensorflow" and devices().kind == "CPU"
            self.sampled_share = settings.sampled_softmax if can_sample else 1
            self.sampler = (
                keras.random.SeedGenerator(settings.seed) if self.sampled_share < 1 else None
            )
            self.built = True
            optimizer = MuonAdamW(
                settings,
                None if frozen_rows is None else (model.embedding.table, frozen_rows),
                self.is_mixed,
            )
            optimizer.build(model.trainable_variables)
            self.compile(optimizer, auto_scale_loss=False)
        self._update, self._dev_loss = devices().steps(
            self, settings.batch_tokens, model.max_length
        )

    def call(self, batch: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        """Return the scalar loss of (batch, source length) and (batch, target length) ids."""
        if not training:
            return mean_loss(self.model, *batch, 0, training)
        sample = None
        if self.sampler:
            outputs = self.model.output_size
            sample = sample_outputs(batch[1], outputs, self.sampled_share, self.sampler)
        with mixed_precision(self.is_mixed):
            return mean_loss(self.model, *batch, self.smoothing, training, sample)

    def compute_loss(
        self,
        x: Tensor = None,
        y: Tensor = None,
        y_pred: Tensor = None,
        sample_weight: Tensor = None,
        training: bool = True,
    ) -> Tensor:
        """Pass on the output of `call`, which is already the loss, to Keras's train step."""
        return y_pred

    def train_batch(
        self, source: NDArray[np.int32], target: NDArray[np.int32], rate: float
    ) -> float:
        """Take one optimizer step at `rate` times the peak learning rates, and return the loss."""
        self.optimizer.learning_rate = rate
        return float(self._update(source, target))

    def set_frozen(self, frozen: bool) -> None:
        """Freeze or unfreeze the embedding rows in `frozen_rows`."""
        self.optimizer.freezing.assign(float(frozen))

    def dev_loss(self, dev: Batcher) -> float:
        """Return the cross-entropy per target token, without label smoothing or dropout."""
        total, tokens = 0.0, 0
        for rows in dev.single_pass():
            source, target = dev.arrays(rows)
            real = int(np.count_nonzero(target != PAD))
            total += float(self._dev_loss(source, target)) * real
            tokens += real
        return total / tokens

    def state(self) -> list[keras.Variable]:
        """Return the variables that a checkpoint stores: weights, seeds and optimizer."""
        sampler = [self.sampler.state] if self.sampler else []
        return [*self.model.variables, *self.optimizer.variables, *sampler]
