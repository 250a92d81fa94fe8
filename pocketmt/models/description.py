"""A stored model's files, for readers that do without Keras."""

from pathlib import Path

from pocketmt.store import Summary, read_versioned, write_json

FORMAT_VERSION = 1
WEIGHTS_FILE = "model.weights.h5"
_DESCRIPTION_FILE = "model.json"


def write_description(folder: Path, description: Summary) -> None:
    write_json(folder / _DESCRIPTION_FILE, {"format_version": FORMAT_VERSION} | description)


def read_description(folder: Path) -> Summary:
    return read_versioned(folder / _DESCRIPTION_FILE, FORMAT_VERSION)
