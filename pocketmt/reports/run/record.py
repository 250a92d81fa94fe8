"""The summary of a run: what run.json holds, `--json` prints and every flow returns."""

from typing import Any, Literal

from typing_extensions import TypedDict

from pocketmt.ablation.results import AblationResult
from pocketmt.classification.results import LabelledResult
from pocketmt.corpus.results import IngestResult
from pocketmt.embeddings.results import EmbeddingsResult
from pocketmt.evaluation.results import (
    Analysis,
    CheckResult,
    ComparedSet,
    ConfidenceResult,
    EmptySet,
    EvaluationResult,
    NamedSetScores,
    RankingRow,
    Sample,
    Scores,
    SetScores,
    TypingResult,
)
from pocketmt.export.results import ExportResult
from pocketmt.pretrained.results import ImportResult
from pocketmt.quality.results import ValidationResult
from pocketmt.release.results import GeneralModel, PublishResult, ReleaseResult
from pocketmt.training.results import TrainingResult
from pocketmt.vocabulary.results import LeftOutList, VocabularyResult

StageStatus = Literal["running", "ran", "cached", "skipped", "failed"]


class StageEntry(TypedDict):
    """How one stage of a run ended, and how long it took."""

    status: StageStatus
    seconds: float


class StartingPoint(TypedDict):
    """The weights that training started from."""

    release: int | None
    """The release of a warm start, or None for random weights."""
    message: str


class GeneralBundle(GeneralModel):
    """The model before adapting, and where its bundle is."""

    path: str
    """In the cache, where `clean` keeps it while the project's latest run uses it."""


class RunAnalysis(Analysis):
    """The score stage's analysis, with test also broken down by corpus file."""

    by_corpus: dict[str, Scores]


class RunRecord(TypedDict, total=False):
    """A run's summary. A key is present once the run has got as far as the stage that sets it."""

    # Every flow, from its start.
    format_version: int
    flow: str
    flow_run: str | None
    """Its id on the Prefect server."""
    project: str | None
    """None until it is known."""
    config: str
    """The config file that it was given, unless pocketmt.yaml lists its project."""
    status: str
    """running, completed, cancelled, or the `outcome` of the error that ended it."""
    started: str
    stages: dict[str, StageEntry]
    cache: list[str]
    """The cache entries that it used, as `stage/key`."""
    settings: dict[str, Any]
    """`Settings` as JSON, without the secrets in any URLs."""
    finished: str
    error: str
    report: str
    """The path of the flow's main report."""

    # The corpus.
    ingest: IngestResult
    quality: ValidationResult
    quality_report: str
    memory: str | None
    """The name of the project snapshot that validation started from."""
    ablation: AblationResult | None
    ablation_report: str | None

    # The model.
    imported: ImportResult
    started_from: StartingPoint
    chosen: dict[str, Any]
    """The settings that were left open, by name. `settings` holds these values too."""
    vocabulary: VocabularyResult
    domain_vocabulary: VocabularyResult
    left_out: dict[str, LeftOutList]
    """Keyed `general` and `domain`, for those of which anything was left out."""
    embeddings: EmbeddingsResult
    training: TrainingResult
    """With a domain, that of the general model."""
    adaptation: TrainingResult
    general_model: GeneralBundle
    evaluation: EvaluationResult
    export: ExportResult

    # Its scores: the keys of `ScoreResult`, and the named test sets.
    metrics: dict[str, SetScores]
    """With a domain, also `general_test` and a sample of `general_dev`."""
    scoreboard: list[ComparedSet]
    """Each test set beside its baselines: the run's own, general text, then the named ones."""
    test_sources: str
    """A file of their sources, for another system to translate."""
    samples: list[Sample]
    analysis: RunAnalysis
    behaviour: dict[str, CheckResult]
    confidence: ConfidenceResult
    typing: dict[str, TypingResult]
    test_sets: dict[str, NamedSetScores | EmptySet]

    # The release.
    release: ReleaseResult
    credit: str | None
    """The data's licence and attribution."""
    published: PublishResult

    # The other flows.
    prepared: str
    """The folder that `prepare` wrote."""
    comparison: list[RankingRow]
    table: str
    """The path of the comparison as a Parquet file."""
    labelled: LabelledResult
