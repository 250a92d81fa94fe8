import numpy as np

from pocketmt.config.model import ModelSettings
from pocketmt.models.registry import build_model


def random_model(architecture, vocabulary_size=20, max_length=12, seed=0):
    """An untrained model in which no weight, not even a bias, is zero or one."""
    settings = ModelSettings(
        architecture=architecture, width=16, heads=2, encoder_layers=2, decoder_layers=2
    )
    model = build_model(settings, vocabulary_size, max_length)
    random = np.random.default_rng(seed)
    for weight in model.trainable_weights:
        centre = 1 if weight.name == "gamma" else 0
        weight.assign(random.normal(centre, 0.3, weight.shape).astype("float32"))
    return model
