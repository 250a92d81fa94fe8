"""Muon for the hidden matrices, and AdamW for everything else.

Keras has a Muon of its own, but it scales and decays differently from the recipe that the
presets' rates were found with.
"""

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from pocketmt.config.model import TrainingSettings
from pocketmt.models.layers import Tensor

Held = tuple[keras.Variable, NDArray[np.bool_]]

MUON_MOMENTUM = 0.95
ADAM_BETAS = (0.9, 0.98)
ADAM_EPSILON = 1e-8
GRADIENT_NORM_LIMIT = 1.0
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 5


def schedule(done: float, warmup: float) -> float:
    """The share of the peak rates to use when this share of training is done."""
    return done / warmup if done < warmup else max(0.0, (1 - done) / (1 - warmup))


def orthogonalise(matrix: Tensor) -> Tensor:
    """Move every singular value close to 1."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = ops.transpose(matrix) if tall else matrix
    x = x / (ops.sqrt(ops.sum(ops.square(x))) + 1e-7)
    a, b, c = _NEWTON_SCHULZ
    identity = np.eye(x.shape[0], dtype="float32")
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = ops.matmul(x, ops.transpose(x))
        x = ops.matmul(a * identity + ops.matmul(gram, b * identity + c * gram), x)
    return ops.transpose(x) if tall else x


class MuonAdamW(keras.optimizers.Optimizer):
    """Its `learning_rate` is the value of `schedule`, and multiplies both peak rates.

    `held` is an embedding table and a flag for each of its rows; those stay put while `holding`.
    """

    def __init__(self, settings: TrainingSettings, held: Held | None = None) -> None:
        super().__init__(learning_rate=0.0, global_clipnorm=GRADIENT_NORM_LIMIT, name="optimizer")
        self.settings = settings
        self._held_table = id(held[0]) if held else None
        self._held_rows = held[1].astype("float32")[:, None] if held else None

    def build(self, variables: list[keras.Variable]) -> None:
        super().build(variables)
        self.holding = self.add_variable((), "zeros", name="holding")
        self._held_index = next(
            (index for index, each in enumerate(variables) if id(each) == self._held_table), None
        )
        self.means = [self.add_variable_from_reference(each, "mean") for each in variables]
        self.squares = {
            index: self.add_variable_from_reference(each, "square")
            for index, each in enumerate(variables)
            if each.name != "kernel" or self.settings.optimizer == "adam"
        }

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        index = self._get_variable_index(variable)
        if index in self.squares:
            rate, update = self.settings.adam_rate, self._adam(gradient, index)
        else:
            rate, update = self.settings.muon_rate, self._muon(gradient, index)
        if len(variable.shape) > 1:
            update = update + self.settings.weight_decay * variable
        if index == self._held_index:
            update = update * (1 - self.holding * self._held_rows)
        self.assign_sub(variable, (learning_rate * rate) * update)

    def _muon(self, gradient: Tensor, index: int) -> Tensor:
        mean = MUON_MOMENTUM * self.means[index] + gradient
        self.assign(self.means[index], mean)
        inputs, outputs = mean.shape
        return orthogonalise(gradient + MUON_MOMENTUM * mean) * max(1, outputs / inputs) ** 0.5

    def _adam(self, gradient: Tensor, index: int) -> Tensor:
        beta1, beta2 = ADAM_BETAS
        mean = beta1 * self.means[index] + (1 - beta1) * gradient
        square = beta2 * self.squares[index] + (1 - beta2) * ops.square(gradient)
        self.assign(self.means[index], mean)
        self.assign(self.squares[index], square)
        steps = ops.cast(self.iterations + 1, "float32")
        return (mean / (1 - beta1**steps)) / (ops.sqrt(square / (1 - beta2**steps)) + ADAM_EPSILON)
