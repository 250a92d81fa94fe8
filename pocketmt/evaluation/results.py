"""What the evaluate, score and rank stages report."""

from typing import Literal, final

from typing_extensions import TypedDict


class Scores(TypedDict):
    """Corpus-level BLEU and chrF (0 to 100), each with a 95% bootstrap interval [low, high]."""

    sentences: int
    bleu: float
    bleu_interval: list[float]
    bleu_signature: str
    """sacreBLEU's record of the metric's options."""
    chrf: float
    chrf_interval: list[float]
    chrf_signature: str
    exact_match: float
    """The share of translations that equal a reference, ignoring spacing."""


class HeadlineScores(Scores):
    """A set's scores, with each row scored against its own reference only."""

    split: int
    """Rows with a sentence that was too long for the model, and was translated in parts."""
    truncated: int
    """Rows whose translation reached the length limit."""


class MultiReferenceScores(Scores):
    """A set's scores, with each distinct source scored once against all of its references."""

    with_several: int
    """Sources that have more than one reference."""


class SetScores(HeadlineScores):
    """The scores of dev, test or a named test set."""

    several_references: MultiReferenceScores | None
    """None if every source has one reference."""


class LeftOut(TypedDict):
    """The rows of a named test set that are not scored."""

    twins: int | None
    """Near-duplicates of training pairs. None if the training set is not known."""
    unusable: int
    """Rows that are not pairs."""


class NamedSetScores(SetScores, LeftOut):
    """The scores of a test set that the user named."""


@final
class EmptySet(LeftOut):
    """A named test set with nothing left to score."""

    sentences: Literal[0]


class IndexResult(TypedDict):
    """The size of a table of training rows."""

    rows: int
    words: int
    """Distinct words in its sources."""


class PairedScores(TypedDict):
    """A baseline's scores, and the model's on the same sentences."""

    sentences: int
    bleu: float
    chrf: float
    model_bleu: float
    model_chrf: float
    gain: float
    """The model's chrF minus the baseline's. `low` and `high` are the paired 95% interval."""
    low: float
    high: float


class BaselinesResult(TypedDict):
    """The scores of a set's baselines, in order. None for one that covers too few sentences."""

    baselines: list[PairedScores | None]


BaselineKind = Literal["source", "release", "before_adapting", "system"]
SetKind = Literal["domain", "general", "held_out", "supplied", "named"]


class Baseline(TypedDict):
    """What a model is compared with on one set."""

    kind: BaselineKind
    name: str
    """A release's number, or the user's name for a system."""
    scores: PairedScores | None
    """None if too few sentences are new to the release, or are in the system's file."""


class ComparedSet(TypedDict):
    """A model's scores on a whole test set, beside its baselines."""

    name: str
    kind: SetKind
    """With no domain, test is `held_out` from the corpus or `supplied` by the user."""
    sentences: int
    bleu: float
    chrf: float
    baselines: list[Baseline]


class Decoding(TypedDict):
    """Beam search settings."""

    beam: int
    alpha: float
    """The exponent of length normalisation."""


class Gain(TypedDict):
    """A setting's chrF, and its gain over greedy search with a 95% interval."""

    sentences: int
    chrf: float
    gain: float
    low: float
    high: float


class TrialResult(Decoding, Gain):
    """One beam width and alpha, tried on dev."""

    calls: float
    """Decoder calls per sentence."""
    slowdown: float
    """`calls` as a multiple of greedy search's."""
    within_budget: bool
    milliseconds: float
    """Per sentence, with the Keras model."""


class ErrorCounts(TypedDict):
    """Dev sources, counted by outcome."""

    match: int
    search: int
    """Search errors: the model scores a reference above its output."""
    model: int
    """Model errors: it scores its output above every reference."""
    unscored: int
    search_share: float | None
    """search / (search + model), or None if both are 0."""


class EvaluationResult(TypedDict):
    """The search settings chosen on dev, and the error analysis behind them."""

    dev: HeadlineScores
    """On the sample of dev that the choice was made on."""
    decoding: Decoding
    trials: list[TrialResult]
    beam_over_greedy: dict[str, Gain] | None
    """On samples of `dev` and `test`. None if greedy search was chosen."""
    errors: ErrorCounts
    greedy_errors: ErrorCounts


class Failure(TypedDict):
    """A case that failed a behaviour check."""

    source: str
    translation: str


class CheckCounts(TypedDict):
    """What a release keeps of a behaviour check."""

    cases: int
    passed: int


class CheckResult(CheckCounts):
    """The outcome of one behaviour check."""

    pass_rate: float | None
    skipped: str | None
    """Why there are no cases, if there are none."""
    failures: list[Failure]
    """The first few."""


class TypingResult(TypedDict):
    """Case-insensitive chrF before and after the sources are retyped in another style."""

    sentences: int
    clean_chrf: float
    chrf: float
    kept: float | None
    """chrf / clean_chrf, or None if that is undefined."""


class Sample(TypedDict):
    """A test sentence with its reference (`target`) and its translation."""

    source: str
    target: str
    translation: str


class ScoredSample(Sample):
    """A sample with its sentence-level chrF."""

    chrf: float


class Breakdown(TypedDict):
    """Scores of groups of a set's sentences, by the group's label."""

    by_length: dict[str, Scores]
    by_unknown_words: dict[str, Scores]


class Extremes(TypedDict):
    """The best and worst translations of a set."""

    best: list[ScoredSample]
    worst: list[ScoredSample]


class Analysis(Breakdown, Extremes):
    """Where the model does well and badly on test."""

    milliseconds: float
    """The median time to translate one sentence with the saved packages."""


class CoveragePoint(TypedDict):
    """A share of a set's translations, and their chrF."""

    shown: float
    chrf: float


class ConfidenceResult(TypedDict):
    """How quality on test rises as the less confident translations are hidden."""

    curve: list[CoveragePoint]
    reliable: CoveragePoint | None


class ScoreResult(TypedDict):
    """How the saved Core ML packages score and behave."""

    metrics: dict[str, SetScores]
    """For `dev` and `test`."""
    samples: list[Sample]
    analysis: Analysis
    behaviour: dict[str, CheckResult]
    typing: dict[str, TypingResult]
    confidence: ConfidenceResult


class ConfigFacts(TypedDict):
    """What a config built, and what that costs to train and run."""

    config: str
    architecture: str
    tokenizer: str
    precision: str
    parameters: int
    package_bytes: int
    steps: int
    epochs: float
    training_seconds: float
    sentences_per_second: float


class MeasuredConfig(ConfigFacts):
    """A config as the rank stage receives it."""

    metrics: dict[str, HeadlineScores]
    """For `dev` and `test`."""


class RankingRow(ConfigFacts):
    """One config's row in a comparison."""

    dev_bleu: float
    dev_chrf: float
    test_bleu: float
    test_chrf: float
    gap: float
    """Its dev chrF minus the best config's. `gap_low` and `gap_high` are the 95% interval."""
    gap_low: float
    gap_high: float


class RankingResult(TypedDict):
    """Configs by dev chrF, best first."""

    comparison: list[RankingRow]
