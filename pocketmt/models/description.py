"""A stored model's files, for readers that do without Keras."""

from pathlib import Path

from pydantic import BaseModel

from pocketmt.config.model import ModelSettings
from pocketmt.storage.files import Summary, read_record, write_json

FORMAT_VERSION = 1
WEIGHTS_FILE = "model.weights.h5"
_DESCRIPTION_FILE = "model.json"


class _Description(BaseModel):
    settings: ModelSettings
    vocabulary_size: int
    max_length: int
    output_size: int


def write_description(folder: Path, description: Summary) -> None:
    write_json(folder / _DESCRIPTION_FILE, {"format_version": FORMAT_VERSION} | description)


def read_description(folder: Path) -> Summary:
    return read_record(folder / _DESCRIPTION_FILE, _Description, FORMAT_VERSION).model_dump()
