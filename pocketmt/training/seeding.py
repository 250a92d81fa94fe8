"""Reproducible weight initialisation.

Keras seeds its layers from Python's global generator. Prefect's and Dask's threads draw from it
too, which would occasionally change a result.
"""

import random

from keras import initializers

from pocketmt.models.base import Seq2Seq


def seed_model(model: Seq2Seq, seed: int) -> None:
    """Reinitialise the model's random weights and dropout seeds from `seed` alone."""
    seeds = random.Random(seed)

    def draw() -> int:
        return seeds.randint(1, 10**9)

    for variable in model.variables:
        if variable.name == "kernel":
            variable.assign(initializers.GlorotUniform(seed=draw())(variable.shape))
        elif variable.name in ("table", "scores"):
            deviation = variable.shape[-1] ** -0.5
            variable.assign(initializers.RandomNormal(0, deviation, draw())(variable.shape))
        elif variable.name == "seed_generator_state":
            variable.assign([draw(), 0])
