import numpy as np

from pocketmt.config.model import ModelSettings
from pocketmt.models.registry import build_model


def random_model(architecture, vocabulary_size=20, max_length=12, output_size=None, **settings):
    """An untrained model in which no weight, not even a bias, is zero or one."""
    shape = {"width": 16, "heads": 2, "encoder_layers": 2, "decoder_layers": 2}
    # Between them, the two architectures that can have it cover both ways.
    shape["distance_bias"] = architecture == "hybrid"
    settings = ModelSettings(architecture=architecture, **shape | settings)
    return randomised(build_model(settings, vocabulary_size, max_length, output_size))


def randomised(layer):
    random = np.random.default_rng(0)
    for weight in layer.trainable_weights:
        centre = 1 if weight.name == "gamma" else 0
        weight.assign(random.normal(centre, 0.3, weight.shape).astype("float32"))
    return layer
