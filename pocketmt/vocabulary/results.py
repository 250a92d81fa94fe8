"""What the vocabulary stage reports."""

from typing_extensions import TypedDict


class CoverageCurve(TypedDict):
    """The share of running tokens that the N most frequent types cover."""

    kept: int
    """How many types are in the vocabulary."""
    points: list[list[float]]
    """Pairs of N and its share."""


class LinkUsage(TypedDict):
    """The words that one lookup method resolved."""

    link: str
    """`exact`, a link of the unknown-word chain, or the fallback that was used."""
    types: int
    tokens: int
    examples: list[list[str]]
    """Pairs of a word and its substitute, most frequent first."""


class EncodingResult(TypedDict):
    """A training set as token ids."""

    max_length: int
    """The length that every encoded row fits, the stop token included."""
    rows: int
    left_out: int


class VocabularyResult(TypedDict):
    """The learned vocabulary and the encoded training set."""

    tokenizer: str
    size: int
    rows: int
    """Training rows that fit `text.max_length`."""
    left_out: int
    """Training rows that do not."""
    tokens: int
    """Running tokens in the training rows, on both sides."""
    coverage: dict[str, CoverageCurve]
    """Keyed `source` and `target` for a word model, and otherwise `both sides`."""
    chain: list[LinkUsage]
    """How a word model resolves the dev set's source words. Empty for other tokenizers."""
