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


class LearnedResult(TypedDict):
    """What is known once the tokenizer is learned. The keys are those of `VocabularyResult`."""

    max_length: int
    coverage: dict[str, CoverageCurve]
    """Empty unless the tokens are words."""
    chain: list[LinkUsage]


class ShardResult(TypedDict):
    """One encoded shard."""

    examples: int


class LeftOutRow(TypedDict):
    """A training row, or a part of a split one, that is not trained on."""

    file: str
    line: int
    part: int
    """Which part of a split row, from 1; or 0 for the whole row."""
    reason: str
    tokens: int


class LeftOutList(TypedDict):
    """The file in the run's folder that lists what was left out, and its first rows."""

    file: str
    first: list[LeftOutRow]


class VocabularyResult(TypedDict):
    """The vocabulary and the encoded training set. Each row is in `rows` or in `left_out`."""

    tokenizer: str
    size: int
    max_length: int
    """The length that every example fits, the stop token included."""
    rows: int
    """Training rows that are trained on, whole or in part."""
    left_out: int
    """Training rows of which nothing is."""
    split: int
    """Rows that were split into parts of a sentence or a few."""
    examples: int
    """Whole rows and parts that are trained on."""
    too_long: int
    """Whole rows and parts that do not fit `max_length`."""
    twins: int
    """Parts that are twins of a held-out sentence."""
    words: int
    """Running words in the examples, on both sides."""
    words_left_out: int
    tokens: int
    """Running tokens in the examples, on both sides."""
    tokens_per_word: dict[str, float]
    """Keyed `source` and `target`. The fewer, the better the vocabulary serves this text."""
    coverage: dict[str, CoverageCurve]
    """Keyed `source` and `target` for a word model, and otherwise `both sides`."""
    chain: list[LinkUsage]
    """How a word model resolves the dev set's source words. Empty for other tokenizers."""
