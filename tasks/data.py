"""The stages that check and split a corpus. Neither needs TensorFlow."""

from collections.abc import Sequence
from pathlib import Path

from pocketmt.config.data import ValidationSettings
from pocketmt.corpus.results import IngestResult
from pocketmt.quality.results import BatchResult, ValidationResult
from tasks.caching import cached_stage


@cached_stage("scikit-learn", "scipy", "py3langid", "ftfy")
def check(
    shards: Sequence[Path],
    context: Sequence[Path],
    settings: ValidationSettings,
    languages: Sequence[str],
    out: Path,
) -> BatchResult:
    """Flag the suspect rows of one batch of shards."""
    from pocketmt.quality.row_checks import check_batch

    source, target = languages
    return check_batch(shards, context, settings, source, target, out)


@cached_stage("great-expectations", "scipy")
def validate(
    parts: Sequence[tuple[str, str, Path]],
    reading: IngestResult,
    findings: Sequence[Path],
    snapshot: Path | None,
    suites: Path | None,
    settings: ValidationSettings,
    languages: Sequence[str],
    accept: bool,
    machine_made: Sequence[str],
    out: Path,
) -> ValidationResult:
    """Split the checked rows, judge the corpora, and write the quality report."""
    from pocketmt.quality.batches import Part
    from pocketmt.quality.stage import validate
    from pocketmt.reports.quality.report import write_quality_report

    settings = settings.model_copy(update={"suites": suites and str(suites)})
    source, target = languages
    ingested = [Part(*part) for part in parts]
    summary = validate(
        ingested, reading, findings, snapshot, settings, source, target, accept, out, machine_made
    )
    write_quality_report(out, summary, reading, out / "report.html")
    return summary
