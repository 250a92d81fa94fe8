"""What the experiment on labelled text reports. Scores are percentages."""

from typing_extensions import TypedDict

from pocketmt.cleaning.results import EffectResult


class LabelledFileResult(TypedDict):
    """What was read from the labelled file."""

    file: str
    language: str
    rows_read: int
    rows: int
    """Rows with both a text and a label."""
    set_aside: dict[str, int]
    """The other rows, by reason."""
    notes: list[str]


class TrialResult(TypedDict):
    """One classifier's cross-validated score. The gain is None if nothing was compared."""

    table: str
    """What was varied: `steps`, `features` or `top_words`."""
    arm: str
    classifier: str
    features: str
    accuracy: float
    macro_f1: float
    gain: float | None
    """Points of accuracy over the reference."""
    gain_low: float | None
    gain_high: float | None
    detectable: float | None
    """The smallest gain that the experiment had 80% power to detect."""
    verdict: str


class ArmEffectResult(EffectResult):
    """What an arm's steps did to the texts."""

    steps: list[str]
    vocabulary: int
    """Distinct tokens after cleaning."""


class WordResult(TypedDict):
    """A word ranked by chi-squared, and the label that it points to."""

    rank: int
    word: str
    label: str
    share_of_label: float
    """The share of that label's texts that contain the word, from 0 to 1."""
    share_of_others: float


class ClassificationResult(TypedDict):
    """The cross-validated scores of every trial."""

    folds: int
    labels: dict[str, int]
    """Rows, by label."""
    repeated: int
    """Rows that duplicate another's text."""
    vocabulary: int
    vectors: str
    """Whether the word vectors were `given` or `trained`."""
    results: list[TrialResult]
    effects: dict[str, ArmEffectResult]
    """By arm."""
    telling_words: list[WordResult]
    not_tried: list[str]


class LabelledResult(LabelledFileResult, ClassificationResult):
    """Both stages together, as the run's record holds them under `labelled`."""
