"""The stages that make a corpus ready to train on. None of them needs TensorFlow."""

from collections.abc import Sequence
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from pocketmt.config.data import CorpusSettings, ValidationSettings
from pocketmt.config.settings import ArrivalSettings
from pocketmt.corpus.arrival import wait_until_whole
from pocketmt.corpus.results import IngestResult
from pocketmt.corpus.sources import CorpusFiles, resolve
from pocketmt.quality.results import ValidationResult
from pocketmt.system.resources import resource
from tasks.caching import cached_stage


@task(cache_policy=NO_CACHE, task_run_name="fetch", persist_result=False)
def fetch(corpus: CorpusSettings, arrival: ArrivalSettings, raw_data: Path) -> CorpusFiles:
    """Find or download the corpus's files, and wait for any that are still being copied."""
    while True:
        files = resolve(corpus, raw_data)
        user_files = [
            path
            for path in (*files.corpus, *files.dev, *files.test)
            if not path.is_relative_to(resource("data/starter"))
        ]
        # After any wait, look again: more files may have arrived meanwhile.
        if not wait_until_whole(user_files, arrival) or resolve(corpus, raw_data) == files:
            return files


@cached_stage("babel", "beautifulsoup4", "lxml", "openpyxl", "py3langid")
def ingest(
    files: dict[str, list[Path]], names: Sequence[str], settings: CorpusSettings, out: Path
) -> IngestResult:
    """Read the files into pairs, their origins, and unreadable rows."""
    from pocketmt.corpus.ingest import ingest
    from pocketmt.corpus.sources import CorpusFiles

    # `names` is only for the key: origins name the files, so a moved file is read again.
    return ingest(CorpusFiles(*map(tuple, files.values())), settings, out)


@cached_stage("great-expectations", "scikit-learn", "scipy", "py3langid", "ftfy")
def validate(
    ingested: Path,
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
    summary = validate(ingested, snapshot, settings, source, target, accept, out)
    write_quality_report(out, summary, reading, out / "report.html")
    return summary
