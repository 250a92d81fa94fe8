"""The cleaning experiment: survey the arms, clean, train each with each seed, and judge."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pocketmt.ablation.design import Arm
from pocketmt.ablation.results import (
    AblationResult,
    CleanedResult,
    JudgeResult,
    ProxyResult,
    SampleResult,
    StalenessResult,
    SurveyResult,
)
from pocketmt.config.data import ProxySettings
from pocketmt.config.model import AugmentationSettings, TextSettings
from tasks.caching import cached_stage

_CLEANING = ("nltk", "simplemma", "ftfy", "regex", "scikit-learn")


@cached_stage()
def sample(train: Path, rows: int, out: Path) -> SampleResult:
    """Draw the rows that stand for a large corpus in the experiment."""
    from pocketmt.ablation.sample import write_sample

    return write_sample(train, rows, out)


@cached_stage(*_CLEANING)
def survey(train: Path, arms: Sequence[Arm], language: str, out: Path) -> SurveyResult:
    """Measure what each arm does to the training rows."""
    from pocketmt.ablation.survey import survey

    return survey(train, arms, language, out)


@cached_stage(*_CLEANING)
def cleaned(
    train: Path, dev: Path, test: Path, steps: Sequence[str], language: str, out: Path
) -> CleanedResult:
    """Clean the training rows one way."""
    from pocketmt.ablation.cleaned import write_cleaned

    return write_cleaned(train, dev, test, steps, language, out)


@cached_stage(*_CLEANING)
def clean_domain(
    rows: Path, held_out: Sequence[Path], steps: Sequence[str], language: str, out: Path
) -> CleanedResult:
    """Clean the domain's training rows as the general ones were."""
    from pocketmt.ablation.cleaned import clean_rows

    return clean_rows(rows, held_out, steps, language, out)


@cached_stage("tensorflow", "keras", "sentencepiece", "sacrebleu", "nltk", "simplemma")
def arm(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    proxy: ProxySettings,
    seed: int,
    text: TextSettings,
    augmentation: AugmentationSettings,
    label_smoothing: float,
    language: str,
    out: Path,
) -> ProxyResult:
    """Train a small translator on cleaned text, and score it on dev."""
    from pocketmt.ablation.arm import train_proxy

    as_released = (text, augmentation, label_smoothing, language)
    return train_proxy(train, dev, rewrites, proxy, seed, *as_released, out)


@cached_stage("scipy")
def judge(
    survey: Path,
    arms: Sequence[Arm],
    trained: Sequence[Arm],
    runs: Mapping[str, Sequence[Path]],
    forced: Sequence[str],
    min_share: float,
    out: Path,
) -> JudgeResult:
    """Compare the arms, and choose the cleaning."""
    from pocketmt.ablation.verdict import judge_arms

    return judge_arms(survey, arms, trained, runs, forced, min_share, out)


@cached_stage()
def drift(then: Path, now: Path, out: Path) -> StalenessResult:
    """Compare the corpus with the one that the project's cleaning was chosen on."""
    from pocketmt.ablation.last_findings import drift_between

    return {"reasons": drift_between(then, now)}


@cached_stage("matplotlib")
def ablate(
    findings: Path, cleaned: Path, proxy: ProxySettings, reused_from: str | None, out: Path
) -> AblationResult:
    """Write the report, and pass the cleaned training set on."""
    from pocketmt.ablation.stage import conclude
    from pocketmt.reports.ablation.report import write_ablation_report

    summary, effects = conclude(findings, cleaned, reused_from, out)
    write_ablation_report(summary, effects, proxy, out)
    return summary
