"""What the embeddings stage and the `embeddings` commands report."""

from typing import NotRequired

from typing_extensions import TypedDict

from pocketmt.vocabulary.results import LinkUsage


class VectorFileResult(TypedDict):
    """Statistics of a whole vector file."""

    format: str
    size: int
    """The vectors' dimension."""
    words: int
    duplicates: int
    junk: dict[str, int]
    """Skipped entries, by reason."""
    cased: bool


class SideResult(TypedDict):
    """How the source's or the target's embeddings were initialised."""

    file: NotRequired[VectorFileResult]
    """Absent, like `warning`, if the vectors were trained on the corpus."""
    warning: NotRequired[str | None]
    """Set if another tokenization would match more of the file's words."""
    variance_kept: float
    """The share of the variance left after PCA to the model's width."""
    origins: list[LinkUsage]


class EmbeddingsResult(TypedDict):
    """The initial embedding matrix."""

    width: int
    sides: dict[str, SideResult]
    """`source` and `target`. A side that starts from random vectors is absent."""


class OccupationLean(TypedDict):
    """An occupation's projection on the gender direction, relative to neutral nouns."""

    word: str
    lean: float
    """Positive is towards women."""
    notable: bool
    """The lean is beyond the threshold."""


class GenderResult(TypedDict):
    """The gender probe's findings."""

    occupations: list[OccupationLean]
    threshold: float
    """Two standard deviations of the neutral nouns' leans."""
    missing: list[str]
    """Occupations that have no vector."""
    caveat: str
    list: str
    """The word list that was used."""


class PlotPoint(TypedDict):
    """A word's position on the first two principal components."""

    word: str
    x: float
    y: float


class PlotResult(TypedDict):
    """What `pocketmt embeddings plot` drew."""

    variance_kept: float
    points: list[PlotPoint]
