"""The ingest step: one cached job for each file, pair of files or archive."""

from dataclasses import dataclass

from flows.run import Run
from pocketmt.corpus.ingest import summarise
from pocketmt.corpus.results import IngestResult, PartResult, Role
from tasks import ingest as tasks
from tasks.caching import Input, InputChanged, Result
from tasks.execution.fan_out import run_independent


@dataclass(frozen=True)
class IngestedPart:
    """The rows of one file, pair of files or archive."""

    corpus: str
    role: Role
    result: Result[PartResult]

    @property
    def shards(self) -> list[Input]:
        """Its tables of pairs, in order. An empty file has none."""
        return [self.result[name] for name in self.result.summary["shards"]]

    @property
    def unreadable(self) -> Input:
        """Its table of the rows that were set aside."""
        return self.result["unreadable.parquet"]


@dataclass(frozen=True)
class Ingested:
    """The parts in order of role, their merged result, and the files that they came from."""

    parts: list[IngestedPart]
    summary: IngestResult
    files: list[Input]

    @property
    def reading(self) -> IngestResult:
        """The summary to pass to a cached stage: without `corpora`, so a credit is in no key."""
        return {**self.summary, "corpora": []}

    @property
    def machine_made(self) -> list[str]:
        """The corpora that a teacher made."""
        return [each["name"] for each in self.summary["corpora"] if each.get("teacher")]


def ingest(run: Run) -> Ingested:
    """Find and read the files. One that has not changed since an earlier run is not read again."""
    try:
        return _ingest(run)
    except InputChanged:
        return _ingest(run)


def _ingest(run: Run) -> Ingested:
    settings = run.settings
    with run.timed("ingest") as results:
        raw_data = run.workspace.raw_data
        found = tasks.fetch(settings.corpus, settings.arrival, raw_data, return_state=True)
        parts = found.result().parts
        files = {path: Input.of(path) for part in parts for path in part.files}
        monolingual = [part for part in parts if part.is_monolingual]
        parts = [part for part in parts if not part.is_monolingual]
        jobs = [
            run.job(
                tasks.ingest,
                f"ingest {part.files[0].name}",
                files=[files[path] for path in part.files],
                names=[str(path) for path in part.files],
                settings=part.reading(settings.corpus),
            )
            for part in parts
        ]
        for job in jobs:
            job.upstream.append(found)
        results += run_independent(jobs, settings.cluster)
        read = list(zip(parts, results, strict=True))
        if monolingual:
            from flows.steps.teachers import synthesise

            # Last, so that of two equal pairs the machine's is the repeat.
            read += synthesise(run, monolingual, files, results)
        digests = {path: file.digest for path, file in files.items()}
        summary = summarise([(x, result.summary) for x, result in read], settings.corpus, digests)
    run.note(ingest=summary)
    ingested = [IngestedPart(part.corpus, part.role, result) for part, result in read]
    return Ingested(ingested, summary, list(files.values()))
