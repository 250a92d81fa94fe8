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

FrozenTable = tuple[keras.Variable, NDArray[np.bool_]]

MUON_MOMENTUM = 0.95
ADAM_BETAS = (0.9, 0.98)
ADAM_EPSILON = 1e-8
GRADIENT_NORM_LIMIT = 1.0
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 5


def schedule(done: float, warmup: float) -> float:
    """Return the learning-rate multiplier at progress `done`: linear warmup, then linear decay."""
    return done / warmup if done < warmup else max(0.0, (1 - done) / (1 - warmup))


def orthogonalise(matrix: Tensor, dtype: str = "float32") -> Tensor:
    """Move a matrix's singular values close to 1 by Newton-Schulz iteration, keeping its shape.

    The iteration is approximate anyway, so it can run in bfloat16.
    """
    tall = matrix.shape[0] > matrix.shape[1]
    x = ops.transpose(matrix) if tall else matrix
    x = ops.cast(x / (ops.sqrt(ops.sum(ops.square(x))) + 1e-7), dtype)
    a, b, c = _NEWTON_SCHULZ
    identity = ops.cast(np.eye(x.shape[0], dtype="float32"), dtype)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = ops.matmul(x, ops.transpose(x))
        x = ops.matmul(a * identity + ops.matmul(gram, b * identity + c * gram), x)
    return ops.cast(ops.transpose(x) if tall else x, "float32")


class MuonAdamW(keras.optimizers.Optimizer):
    """Muon for kernels, and AdamW for embeddings, biases and norms.

    `learning_rate` is the value of `schedule`, and multiplies both peak rates. `frozen` is an
    embedding table and a (vocabulary,) mask of rows that get no update while `freezing` is 1.
    """

    def __init__(
        self, settings: TrainingSettings, frozen: FrozenTable | None = None, mixed: bool = False
    ) -> None:
        super().__init__(learning_rate=0.0, global_clipnorm=GRADIENT_NORM_LIMIT, name="optimizer")
        self.settings = settings
        self._muon_dtype = "bfloat16" if mixed else "float32"
        self._frozen_table = id(frozen[0]) if frozen else None
        self._frozen_rows = frozen[1].astype("float32")[:, None] if frozen else None

    def build(self, variables: list[keras.Variable]) -> None:
        """Create a first moment for every variable, and a second for those that use AdamW."""
        super().build(variables)
        self.freezing = self.add_variable((), "zeros", name="freezing")
        self._frozen_index = next(
            (index for index, each in enumerate(variables) if id(each) == self._frozen_table), None
        )
        self.means = [self.add_variable_from_reference(each, "mean") for each in variables]
        self.squares = {
            index: self.add_variable_from_reference(each, "square")
            for index, each in enumerate(variables)
            if each.name != "kernel" or self.settings.optimizer == "adam"
        }

    def update_step(self, gradient: Tensor, variable: Tensor, learning_rate: Tensor) -> None:
        """Update one variable. Weight decay applies only to matrices."""
        index = self._get_variable_index(variable)
        if index in self.squares:
            rate, update = self.settings.adam_rate, self._adam(gradient, index)
        else:
            rate, update = self.settings.muon_rate, self._muon(gradient, index)
        if len(variable.shape) > 1:
            update = update + self.settings.weight_decay * variable
        if index == self._frozen_index:
            update = update * (1 - self.freezing * self._frozen_rows)
        self.assign_sub(variable, (learning_rate * rate) * update)

    def _muon(self, gradient: Tensor, index: int) -> Tensor:
        mean = MUON_MOMENTUM * self.means[index] + gradient
        self.assign(self.means[index], mean)
        inputs, outputs = mean.shape
        update = orthogonalise(gradient + MUON_MOMENTUM * mean, self._muon_dtype)
        return update * max(1, outputs / inputs) ** 0.5

    def _adam(self, gradient: Tensor, index: int) -> Tensor:
        beta1, beta2 = ADAM_BETAS
        mean = beta1 * self.means[index] + (1 - beta1) * gradient
        square = beta2 * self.squares[index] + (1 - beta2) * ops.square(gradient)
        self.assign(self.means[index], mean)
        self.assign(self.squares[index], square)
        steps = ops.cast(self.iterations + 1, "float32")
        return (mean / (1 - beta1**steps)) / (ops.sqrt(square / (1 - beta2**steps)) + ADAM_EPSILON)
