"""A bundle's layout, and the manifest that Python and Swift both read."""

from typing import Literal

from pydantic import BaseModel

from pocketmt.config.release import Precision

FORMAT_VERSION = 1

# Relative to the bundle's root. The model folder is a resource of the Swift package, and is all
# that a runtime needs.
MODEL_FOLDER = "Sources/PocketMT/Model"
GOLDEN_FILE = "Tests/PocketMTTests/golden.json"
CHECKSUMS_FILE = "SHA256SUMS"
MODEL_CARD_FILE = "MODEL_CARD.md"
# A package of several pairs has a card here for each, and a folder for each inside MODEL_FOLDER.
MODEL_CARDS_FOLDER = "ModelCards"

# Relative to the model folder.
MANIFEST_FILE = "manifest.json"
TEXT_FILE = "text.json"

# Prefixes of tensor names: the encoder output, and the decoder state going in and coming out.
ENCODED = "memory_"
STATE = "state_"
NEXT_STATE = "next_state_"


class TensorSpec(BaseModel):
    """One input or output of a Core ML package."""

    name: str
    shape: list[int]
    type: Literal["int32", "float32"]


class PackageSpec(BaseModel):
    """A Core ML package's path in the model folder, and its interface."""

    path: str
    inputs: list[TensorSpec]
    outputs: list[TensorSpec]


class SearchSpec(BaseModel):
    """Beam search settings. Output length is capped by `length_ratio` and `length_extra`."""

    beam: int
    alpha: float
    length_ratio: int
    length_extra: int


class Manifest(BaseModel):
    """The contents of manifest.json.

    A tensor's name gives its role, so a runtime needs to know nothing about the architecture.

    encoder: `source_ids` (1, max_length) -> `memory_*` (1, ...), `state_*` (1, ...)
    decoder: `tokens` (rows,), `position` (1,), `memory_*` (1, ...), `state_*` (rows, ...)
             -> `logits` (rows, vocabulary_size), `next_state_*` (rows, ...), optional `attention`

    `memory_*` is the encoder output. A decoder that does not use it, or `position`, omits it.
    """

    format_version: int = FORMAT_VERSION
    release: int | None = None
    source_language: str
    target_language: str
    architecture: str
    precision: Precision
    vocabulary_size: int
    """How many ids the decoder reads and scores. The source may also use higher ids."""
    max_length: int
    rows: int
    """The decoder's fixed batch size: how many hypotheses one call advances."""
    search: SearchSpec
    encoder: PackageSpec
    decoder: PackageSpec
    digests: dict[str, str]
    """SHA-256 of every other file in the model folder, by relative path."""
