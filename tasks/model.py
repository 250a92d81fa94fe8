"""The stages from a trained model to a scored bundle, or to a row of a comparison."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pocketmt.config.release import DecodingSettings, ExportSettings, Precision, TuningSettings
from pocketmt.evaluation.results import (
    BaselinesResult,
    EvaluationResult,
    IndexResult,
    MeasuredConfig,
    RankingResult,
    ScoreResult,
    SetScores,
)
from pocketmt.export.results import ExportResult, MeasureResult
from tasks.caching import cached_stage


@cached_stage()
def index(rows: Path, parts: Path, out: Path) -> IndexResult:
    """Digest training rows once, for the stages that must know what a model has seen."""
    from pocketmt.evaluation.training_text import index_training_text

    return index_training_text(rows, parts, out)


@cached_stage("tensorflow", "keras", "sacrebleu")
def evaluate(
    model: Path,
    text: Path,
    dev: Path,
    test: Path,
    language: str,
    settings: TuningSettings,
    rows: int,
    general: DecodingSettings | None,
    out: Path,
) -> EvaluationResult:
    """Tune the beam width and alpha on dev with the Keras model, and analyse its errors."""
    from pocketmt.evaluation.evaluate import evaluate

    return evaluate(model, text, dev, test, language, settings, rows, out, general)


@cached_stage("tensorflow", "keras", "coremltools", "sacrebleu", "scikit-learn")
def export(
    model: Path,
    text: Path,
    trained: Sequence[Path],
    dev: Path,
    swift: Sequence[Path],
    languages: Sequence[str],
    decoding: DecodingSettings,
    settings: ExportSettings,
    general: Precision | None,
    glossary: Mapping[str, str],
    out: Path,
) -> ExportResult:
    """Convert to Core ML, choose a precision, and check the saved packages against Keras."""
    from pocketmt.evaluation.training_text import TrainingText
    from pocketmt.export.stage import export

    # `swift` is only here for the cache key: export copies those files into the bundle.
    source, target = languages
    seen = TrainingText(trained)
    more = (decoding, settings, out, general, glossary)
    return export(model, text, seen, dev, source, target, *more)


@cached_stage("sacrebleu", "babel")
def score(
    bundle: Path,
    trained: Sequence[Path],
    dev: Path,
    test: Path,
    languages: Sequence[str],
    out: Path,
) -> ScoreResult:
    """Translate dev and test with the saved packages, and check how they behave."""
    from pocketmt.evaluation.score import score
    from pocketmt.evaluation.training_text import TrainingText

    return score(bundle, TrainingText(trained), dev, test, languages, out)


@cached_stage("sacrebleu")
def score_test_set(bundle: Path, pairs: Path, language: str, out: Path) -> SetScores:
    """Translate a general or named set with the saved packages."""
    from pocketmt.evaluation.score import score_test_set

    return score_test_set(bundle, pairs, language, out)


@cached_stage("sacrebleu")
def score_baselines(table: Path, language: str, out: Path) -> BaselinesResult:
    """Score other systems' translations of one set, beside the model's."""
    from pocketmt.evaluation.baselines import score_baselines

    return score_baselines(table, language)


@cached_stage("tensorflow", "keras", "coremltools", "sacrebleu")
def measure(
    model: Path,
    text: Path,
    held_out: dict[str, Path],
    languages: Sequence[str],
    decoding: DecodingSettings,
    precision: Precision,
    rows: int,
    out: Path,
) -> MeasureResult:
    """Convert to Core ML, and translate dev and test with the saved packages."""
    from pocketmt.export.measuring import measure

    source, target = languages
    return measure(model, text, held_out, (source, target), decoding, precision, rows, out)


@cached_stage("sacrebleu")
def rank(configs: Sequence[MeasuredConfig], dev: Mapping[str, Path], out: Path) -> RankingResult:
    """Put the configs in one table, by dev chrF."""
    from pocketmt.evaluation.ranking import rank

    return rank(configs, dev, out)
