"""A stored model's description, which can be read without Keras."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pocketmt.config.model import ModelSettings
from pocketmt.storage.files import read_record, write_json

FORMAT_VERSION = 1
WEIGHTS_FILE = "model.weights.h5"
_DESCRIPTION_FILE = "model.json"


class _Description(BaseModel):
    """The arguments of `build_model`."""

    settings: ModelSettings
    vocabulary_size: int
    max_length: int
    output_size: int


def write_description(folder: Path, description: dict[str, Any]) -> None:
    """Write model.json: the settings and sizes that rebuild the model."""
    write_json(folder / _DESCRIPTION_FILE, {"format_version": FORMAT_VERSION} | description)


def read_description(folder: Path) -> dict[str, Any]:
    """Read and validate a model folder's model.json."""
    return read_record(folder / _DESCRIPTION_FILE, _Description, FORMAT_VERSION).model_dump()
