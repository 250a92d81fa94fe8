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
from pocketmt.training.loss import mean_loss
from pocketmt.training.optimizer import MuonAdamW


class Learner(keras.Model):
    """The model must have been built inside `devices().scope()`."""

    def __init__(
        self, model: Seq2Seq, settings: TrainingSettings, held_rows: NDArray[np.bool_] | None = None
    ) -> None:
        with devices().scope():
            super().__init__(name="learner")
            self.model = model
            self.smoothing = settings.label_smoothing
            asked = settings.mixed_precision
            self.is_mixed = devices().have_bfloat16 if asked is None else asked
            self.built = True
            optimizer = MuonAdamW(
                settings, None if held_rows is None else (model.embedding.table, held_rows)
            )
            optimizer.build(model.trainable_variables)
            self.compile(optimizer, auto_scale_loss=False)
        self._update, self._dev_loss = devices().steps(
            self, settings.batch_tokens, model.max_length
        )

    def call(self, batch: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        with mixed_precision(self.is_mixed and training):
            return mean_loss(self.model, *batch, self.smoothing if training else 0, training)

    def compute_loss(
        self,
        x: Tensor = None,
        y: Tensor = None,
        y_pred: Tensor = None,
        sample_weight: Tensor = None,
        training: bool = True,
    ) -> Tensor:
        return y_pred

    def learn(self, source: NDArray[np.int32], target: NDArray[np.int32], rate: float) -> float:
        """One update, at this share of the peak rates. Returns the batch's loss."""
        self.optimizer.learning_rate = rate
        return float(self._update(source, target))

    def hold(self, holding: bool) -> None:
        self.optimizer.holding.assign(float(holding))

    def dev_loss(self, dev: Batcher) -> float:
        total, tokens = 0.0, 0
        for rows in dev.epoch(seed=0, number=0):
            source, target = dev.arrays(rows)
            real = int(np.count_nonzero(target != PAD))
            total += float(self._dev_loss(source, target)) * real
            tokens += real
        return total / tokens

    def state(self) -> list[keras.Variable]:
        """All that a resumed training needs: weights, dropout's seeds and the optimizer."""
        return [*self.model.variables, *self.optimizer.variables]
