"""What the validate stage reports."""

from typing import NotRequired

from typing_extensions import TypedDict


class RowCounts(TypedDict):
    """Where the rows went: `read` is `kept` plus `set_aside`, and `kept` is all the sets."""

    read: int
    kept: int
    set_aside: int
    train: int
    dev: int
    test: int
    domain: NotRequired[int]
    general_dev: NotRequired[int]
    general_test: NotRequired[int]


class BatchResult(TypedDict):
    """What one job of row checks did."""

    checked: int


class LineShiftResult(TypedDict):
    """A range of lines in which the sources and targets are shifted against each other."""

    file: str
    line: int
    last_line: int
    offset: int
    """Each source's translation is this many rows further down; up, if negative."""


class CorpusStats(TypedDict):
    """The statistics of a corpus that drift is measured on."""

    rows: int
    lengths: dict[str, float]
    """Mean length in characters, by side."""
    flag_rates: dict[str, float]
    """Share of rows flagged, by check."""


class DriftResult(TypedDict):
    """The corpus compared with the last one that the project accepted."""

    before: CorpusStats
    now: CorpusStats
    measures: dict[str, float]
    """The columns that the `drift` suite checks, such as `size_ratio` and `markup_rise`."""


class CorpusResult(TypedDict):
    """One named corpus: what it gives to training, and what the checks found in it."""

    role: str
    """`corpus` or `domain`."""
    rows: int
    """Its training rows. The next two are their characters."""
    source_characters: int
    target_characters: int
    held_out: int
    set_aside: int
    checked: int
    flagged: int
    flags: dict[str, int]
    limits: dict[str, str]
    drift: DriftResult | None
    """None if it is new, or is one of several that took the place of others."""


class ValidationResult(TypedDict):
    """Whether the corpus passed, how it was split, and what the checks found."""

    passed: bool
    blocking: list[str]
    """Why it did not pass."""
    warnings: list[str]
    accepted: list[str]
    """Drift that `--accept` let through."""
    split_problem: str | None
    """Why the splits cannot be trained on, even if the corpus passed."""
    source: str
    target: str
    has_domain: bool
    corpora: dict[str, CorpusResult]
    """By name: the general corpora, then those of the domain."""
    rows: RowCounts
    set_aside: dict[str, int]
    """Rows, by reason."""
    checked: int
    """Rows with text on both sides."""
    flagged: int
    flags: dict[str, int]
    """Flagged rows, by check."""
    limits: dict[str, str]
    """By check, why it was skipped or only partly run in every corpus."""
    out_of_step: list[LineShiftResult]
    drift: DriftResult | None
    """Of all corpora together, but for those that were simply added."""
