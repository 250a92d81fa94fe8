"""What is recorded of a base model."""

from typing_extensions import TypedDict


class ImportResult(TypedDict):
    """A checkpoint, as it was imported."""

    parameters: int
    pieces: int
    """In the checkpoint's two SentencePiece models."""
    kept: int
    stand_ins: list[str]
    """The pieces whose embeddings the marks took over."""


class BaseRecord(TypedDict):
    """The model that a release descends from. It holds no local path."""

    name: str
    revision: str | None
    """Its commit, if it came from huggingface.co."""
    digest: str
    credit: str
