"""The stages that make a corpus ready to train on. None of them needs TensorFlow."""

from collections.abc import Sequence
from pathlib import Path

from pocketmt.config.data import ValidationSettings
from pocketmt.corpus.results import IngestResult
from pocketmt.quality.results import ValidationResult
from tasks.caching import cached_stage


@cached_stage("great-expectations", "scikit-learn", "scipy", "py3langid", "ftfy")
def validate(
    parts: Sequence[tuple[str, str, Path]],
    reading: IngestResult,
    snapshot: Path | None,
    suites: Path | None,
    settings: ValidationSettings,
    languages: Sequence[str],
    accept: bool,
    out: Path,
) -> ValidationResult:
    """Check the rows, split them, judge the corpus, and write the quality report."""
    from pocketmt.quality.stage import validate
    from pocketmt.reports.quality.report import write_quality_report

    settings = settings.model_copy(update={"suites": suites and str(suites)})
    source, target = languages
    summary = validate(parts, snapshot, settings, source, target, accept, out)
    write_quality_report(out, summary, reading, out / "report.html")
    return summary
