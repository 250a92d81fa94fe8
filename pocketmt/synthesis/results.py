"""What the stages of synthesis report."""

from typing_extensions import TypedDict


class MonolingualResult(TypedDict):
    """One file of text with no translation."""

    language: str
    shards: list[str]
    """The names of its tables of sentences, in order."""
    notes: list[str]


class TaughtResult(TypedDict):
    """One shard that a teacher translated."""

    sentences: int
