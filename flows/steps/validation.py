"""The steps that every flow on a corpus begins with: ingest and validate."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from flows.run import Run, log
from flows.steps.ingest import Ingested, ingest
from pocketmt.config.data import ValidationSettings
from pocketmt.errors import DataBlocked, InputError
from pocketmt.project.snapshots import SnapshotStore
from pocketmt.quality.batches import Part, list_shards, plan_batches
from pocketmt.quality.results import ValidationResult
from pocketmt.reports.quality.report import quality_markdown
from tasks import data
from tasks.caching import Input, Result
from tasks.execution.fan_out import run_independent

_INTERNAL_FILES = shutil.ignore_patterns(
    *(f"{name}.parquet" for name in ("train", "domain", "*dev", "*test", "origins")),
    *("memory", "stage.json"),
)
_NOT_THRESHOLDS = {"dev_size", "test_size", "suites"}


@dataclass(frozen=True)
class Validated:
    """The validate stage's result, the corpus's files, and the table of each row's origin."""

    result: Result[ValidationResult]
    files: list[Input]
    origins: Input

    @property
    def domain(self) -> Input | None:
        """The domain's training rows, if there is a domain."""
        return self.result["domain.parquet"] if self.result.summary["has_domain"] else None

    @property
    def general_dev(self) -> Input:
        """The dev set of general text. Without a domain, it is the only dev set."""
        return self.result["general_dev.parquet" if self.domain else "dev.parquet"]

    @property
    def general_test(self) -> Input:
        """The test set of general text. Without a domain, it is the only test set."""
        return self.result["general_test.parquet" if self.domain else "test.parquet"]


def validate(
    run: Run, *, accept: bool = False, remember: bool = False, for_training: bool = False
) -> Validated:
    """Ingest and validate the corpus. Raise `DataBlocked` if it does not pass.

    With `remember`, the project stores the new snapshot, and the caller must hold its lock. With
    `for_training`, a corpus that cannot be split is an error too.
    """
    ingested = ingest(run)
    corpus, settings = run.settings.corpus, run.settings.validation
    with run.timed("validate") as results:
        arguments = {
            "parts": [(part.corpus, part.role, part.result[""]) for part in ingested.parts],
            "reading": ingested.reading,
            "findings": _check_rows(run, ingested, results),
            "suites": Input.of(Path(settings.suites)) if settings.suites else None,
            "settings": settings.model_copy(update={"suites": None}),
            "languages": (corpus.source, corpus.target),
            "accept": accept,
            "machine_made": ingested.machine_made,
        }
        store, validation = SnapshotStore(run.project), data.validate.key(**arguments)
        snapshot = store.snapshot_for(validation)
        earlier = snapshot and Input.of(snapshot)
        result = run.job(data.validate, "validate", **arguments, snapshot=earlier).run()
        results.append(result)

    quality = result.summary
    shutil.copytree(result.folder, run.folder / "quality", ignore=_INTERNAL_FILES)
    report = str(run.folder / "quality" / "report.html")
    run.note(
        quality=quality,
        quality_report=report,
        report=report,
        memory=snapshot.name if snapshot else None,
    )
    run.show("data quality", quality_markdown(result.folder, quality))
    for warning in quality["warnings"]:
        log.warning("%s", warning)

    if not quality["passed"]:
        raise DataBlocked(f"The corpus is blocked. {' '.join(quality['blocking'])} See {report}")
    if for_training and quality["split_problem"]:
        raise InputError(quality["split_problem"])
    if remember:
        store.remember(validation, snapshot, result.folder / "memory")
    return Validated(result, ingested.files, result["origins.parquet"])


def _check_rows(run: Run, ingested: Ingested, results: list[Result]) -> list[Input]:
    """Run the jobs of row checks, and add them to `results`. Return each shard's findings."""
    parts = [Part(part.corpus, part.role, part.result.folder) for part in ingested.parts]
    shards = list_shards(parts)
    inputs = {each.path: each for part in ingested.parts for each in part.shards}
    corpus, batches = run.settings.corpus, plan_batches(shards)
    thresholds = ValidationSettings(**run.settings.validation.model_dump(exclude=_NOT_THRESHOLDS))
    jobs = [
        run.job(
            data.check,
            f"check {shards[batch.shards[0]].corpus}",
            shards=[inputs[shards[at].path] for at in batch.shards],
            context=[inputs[shards[at].path] for at in batch.context],
            settings=thresholds,
            languages=(corpus.source, corpus.target),
        )
        for batch in batches
    ]
    log.info("Checking %s rows.", f"{ingested.summary['pairs']:,}")
    checked = run_independent(jobs, run.settings.cluster)
    results += checked
    findings = {
        at: result[str(number)]
        for batch, result in zip(batches, checked, strict=True)
        for number, at in enumerate(batch.shards)
    }
    return [findings[at] for at in range(len(shards))]
