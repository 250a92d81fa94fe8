"""A trained model on disk: its description and its Keras weights."""

from pathlib import Path

from pocketmt.config.model import ModelSettings
from pocketmt.models.base import Seq2Seq
from pocketmt.models.description import WEIGHTS_FILE, read_description, write_description
from pocketmt.models.registry import build_model
from pocketmt.storage.files import damage_explained


def save_model(model: Seq2Seq, folder: Path) -> None:
    """Write the model's description and weights into `folder`."""
    description = {
        "settings": model.settings.model_dump(),
        "vocabulary_size": model.vocabulary_size,
        "max_length": model.max_length,
        "output_size": model.output_size,
    }
    write_description(folder, description)
    model.save_weights(folder / WEIGHTS_FILE)


def load_model(folder: Path) -> Seq2Seq:
    """Rebuild the model that `save_model` wrote. A plug-in's architecture must be installed."""
    description = read_description(folder)
    settings = ModelSettings(**description["settings"])
    sizes = description["vocabulary_size"], description["max_length"]
    model = build_model(settings, *sizes, description["output_size"])
    with damage_explained(folder / WEIGHTS_FILE):
        model.load_weights(folder / WEIGHTS_FILE)
    return model
