"""The effect of cleaning steps as JSON, for the two experiments that report it."""

from typing_extensions import TypedDict


class ExampleResult(TypedDict):
    """One text before and after cleaning."""

    before: str
    after: str | None
    """None if the row was dropped."""


class MergeResult(TypedDict):
    """Different words that cleaning turned into the same `form`."""

    form: str
    words: list[str]


class EffectResult(TypedDict):
    """`pocketmt.cleaning.effects.Effect`, as `asdict` gives it."""

    rows: int
    rows_touched: int
    tokens: int
    tokens_touched: int
    examples: list[ExampleResult]
    negations_deleted: dict[str, int]
    words_merged: int
    merges: list[MergeResult]
