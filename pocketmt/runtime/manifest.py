"""A bundle's layout, and the manifest that Python and Swift both read."""

from typing import Literal

from pydantic import BaseModel

from pocketmt.config.release import Precision

FORMAT_VERSION = 1

# From the bundle's root. The model folder is a resource of the Swift package, and is all that a
# runtime needs.
MODEL_FOLDER = "Sources/PocketMT/Model"
GOLDEN_FILE = "Tests/PocketMTTests/golden.json"
CHECKSUMS_FILE = "SHA256SUMS"
MODEL_CARD_FILE = "MODEL_CARD.md"

# From the model folder.
MANIFEST_FILE = "manifest.json"
TEXT_FILE = "text.json"

# How tensors' names begin.
MEMORY = "memory_"
STATE = "state_"
NEXT_STATE = "next_state_"


class TensorSpec(BaseModel):
    name: str
    shape: list[int]
    type: Literal["int32", "float32"]


class PackageSpec(BaseModel):
    path: str
    inputs: list[TensorSpec]
    outputs: list[TensorSpec]


class SearchSpec(BaseModel):
    beam: int
    alpha: float
    length_ratio: int
    length_extra: int


class Manifest(BaseModel):
    """Tensor names say what a tensor is for, so a runtime knows nothing of the architecture.

    encoder: `source_ids` (1, max_length) -> `memory_*` (1, ...), `state_*` (1, ...)
    decoder: `tokens` (rows,), `position` (1,), `memory_*` (1, ...), `state_*` (rows, ...)
             -> `logits` (rows, vocabulary_size), `next_state_*` (rows, ...), perhaps `attention`

    A decoder that has no use for `position` or memory does not take it.
    """

    format_version: int = FORMAT_VERSION
    release: int | None = None
    source_language: str
    target_language: str
    architecture: str
    precision: Precision
    vocabulary_size: int
    """The ids that the decoder reads and scores. The source may use later ones too."""
    max_length: int
    rows: int
    search: SearchSpec
    encoder: PackageSpec
    decoder: PackageSpec
    digests: dict[str, str]
    """SHA-256 of every other file in the model folder, by relative path."""
