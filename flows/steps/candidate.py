"""Gathering what the release stage needs from a run."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

import pocketmt
from flows.run import Run
from flows.steps.validation import Validated
from pocketmt.ablation.results import AblationResult
from pocketmt.cleaning.registry import FILTERS, REPAIRS
from pocketmt.config.data import CorpusSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.corpus.ingest import read_pairs
from pocketmt.corpus.languages import base_code
from pocketmt.errors import InputError
from pocketmt.evaluation.results import ScoreResult
from pocketmt.export.results import ExportResult
from pocketmt.release.credit import data_credit
from pocketmt.release.gate import Candidate, MustKeep
from pocketmt.release.record import Facts, Lineage, Release
from pocketmt.release.registry import Registry
from pocketmt.runtime.manifest import MODEL_FOLDER
from pocketmt.storage.files import value_digest
from pocketmt.storage.fingerprint import library_versions
from pocketmt.training.results import TrainingResult
from pocketmt.vocabulary.results import VocabularyResult
from tasks.caching import Input, Result


@dataclass(frozen=True)
class Build:
    """The results of the stages that made a model, from cleaning to scoring."""

    train: Input
    word_files: list[Input]
    cleaning: Result[AblationResult] | None
    tokens: Result[VocabularyResult]
    trained: Result[TrainingResult]
    exported: Result[ExportResult]
    scored: Result[ScoreResult]
    recipe: str
    warm_start: Release | None


def check_releasable(run: Run, registry: Registry) -> None:
    """Fail before training if the project has other languages, or a damaged release."""
    corpus = run.settings.corpus
    if current := registry.current():
        theirs = (current.record.source, current.record.target)
        if list(map(base_code, theirs)) != [base_code(corpus.source), base_code(corpus.target)]:
            raise InputError(
                f"The project {run.project.name} translates {' to '.join(theirs)}, not "
                f"{corpus.source} to {corpus.target}. Choose another with --project."
            )
    registry.releases()  # Raises if a release's record is damaged.
    for release in registry.watched():
        release.check_tables()


def read_extra_pairs(run: Run, setting: str, file: str) -> tuple[pd.DataFrame, int]:
    """Read the file that `setting` names. Returns its pairs, and a count of unusable rows."""
    corpus = run.settings.corpus
    settings = CorpusSettings(paths=(file,), source=corpus.source, target=corpus.target)
    try:
        return read_pairs(settings, run.workspace.raw_data)
    except InputError as error:
        raise InputError(
            f"{setting} cannot be read. {error} The corpus's reading settings do not apply to "
            f"it, so give a table a header such as `{corpus.source}` TAB `{corpus.target}`."
        ) from error


def read_must_keep(run: Run) -> MustKeep:
    """Read `release.must_keep`: the accepted translations of each source that it lists."""
    file = run.settings.release.must_keep
    if not file:
        return {}
    pairs, left_out = read_extra_pairs(run, "release.must_keep", file)
    if left_out:
        raise InputError(
            f"{left_out} of the rows of {file} are not pairs, so the gate cannot check them. "
            "Run `pocketmt check` on the file to list them."
        )
    return pairs.groupby("source", sort=False).target.agg(list).to_dict()


def make_candidate(run: Run, data: Validated, build: Build, new_subject: bool) -> Candidate:
    """Gather the files, scores and lineage that the release gate needs."""
    bundle = build.exported["bundle"]
    credit = data_credit(run.settings.release.data_credit, run.record["ingest"]["corpora"])
    chosen = build.cleaning.summary["chosen"] if build.cleaning else []
    # A warm start keeps its tokenizer's rewrites, whatever ablation chose.
    rewrites = TextContract.load(build.tokens["text.json"].path).rules.rewrites
    training = build.trained.summary
    rows: dict[str, Any] = {**data.result.summary["rows"], "train": build.tokens.summary["rows"]}
    facts = Facts(
        identity=value_digest([bundle.digest, credit]),
        model_digest=build.exported[f"bundle/{MODEL_FOLDER}"].digest,
        source=run.settings.corpus.source,
        target=run.settings.corpus.target,
        credit=credit,
        rows=rows,
        cleaning=[
            *(step for step in chosen if step in FILTERS or step in REPAIRS),
            *(each.name for each in rewrites),
        ],
        training={name: value for name, value in training.items() if name != "history"},
        export=build.exported.summary,
        metrics=build.scored.summary["metrics"],
        lineage=_lineage(run, data, build),
    )
    return Candidate(
        facts,
        bundle=bundle.path,
        model=build.trained["model"].path,
        train=build.train.path,
        dev=build.scored["dev.parquet"].path,
        memory=data.result["memory"].path,
        warm_start=build.warm_start,
        new_subject=new_subject,
    )


def _lineage(run: Run, data: Validated, build: Build) -> Lineage:
    tables = {"train": build.train} | {
        name: data.result[f"{name}.parquet"] for name in ("dev", "test")
    }
    inputs = {str(file.path): file for file in (*data.files, *build.word_files)} | tables
    libraries = {"prefect", *(name for stage in run.stages for name in stage.libraries)}
    return Lineage(
        data={name: each.digest for name, each in inputs.items()},
        corpora=run.record["ingest"]["corpora"],
        settings=run.record["settings"],
        pocketmt=pocketmt.__version__,
        code=value_digest(sorted(run.code)),
        libraries=library_versions(sorted(libraries)),
        recipe=build.recipe,
        warm_start=build.warm_start.version if build.warm_start else None,
    )
