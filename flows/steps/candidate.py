"""Gathering what the release stage needs from a run."""

from dataclasses import dataclass

import pandas as pd

import pocketmt
from flows.run import Run
from flows.steps.validation import Validated
from pocketmt.cleaning.registry import FILTERS, REPAIRS
from pocketmt.config.data import CorpusSettings
from pocketmt.contract.text_contract import TextContract
from pocketmt.corpus.ingest import read_pairs
from pocketmt.corpus.languages import base_code
from pocketmt.errors import InputError
from pocketmt.release.credit import data_credit
from pocketmt.release.gate import Candidate, MustKeep
from pocketmt.release.record import Facts, Lineage, Release
from pocketmt.release.registry import Registry
from pocketmt.runtime.manifest import MODEL_FOLDER
from pocketmt.storage.files import value_digest
from pocketmt.storage.fingerprint import library_versions
from tasks.caching import Input, Result


@dataclass(frozen=True)
class Built:
    train: Input
    word_files: list[Input]
    cleaning: Result | None
    tokens: Result
    trained: Result
    exported: Result
    scored: Result
    recipe: str
    warm_start: Release | None


def check_releasable(run: Run, registry: Registry) -> None:
    """Refuse now what would otherwise be refused after training."""
    corpus = run.settings.corpus
    if current := registry.current():
        theirs = (current.record.source, current.record.target)
        if list(map(base_code, theirs)) != [base_code(corpus.source), base_code(corpus.target)]:
            raise InputError(
                f"The project {run.project.name} translates {' to '.join(theirs)}, not "
                f"{corpus.source} to {corpus.target}. Name another with --project."
            )
    registry.releases()
    for release in registry.watched():
        release.check_tables()


def pairs_named_by(run: Run, setting: str, file: str) -> tuple[pd.DataFrame, int]:
    """The pairs of a file beside the corpus, and how many of its rows are not pairs."""
    corpus = run.settings.corpus
    settings = CorpusSettings(paths=(file,), source=corpus.source, target=corpus.target)
    try:
        return read_pairs(settings, run.workspace.raw_data)
    except InputError as error:
        raise InputError(
            f"{setting} cannot be read. {error} The corpus's reading settings do not apply to "
            f"it, so give a table a header such as `{corpus.source}` TAB `{corpus.target}`."
        ) from error


def must_keep_of(run: Run) -> MustKeep:
    file = run.settings.release.must_keep
    if not file:
        return {}
    pairs, left_out = pairs_named_by(run, "release.must_keep", file)
    if left_out:
        raise InputError(
            f"{left_out} of the rows of {file} are not pairs, so the gate could not hold to them. "
            "`pocketmt check` on it lists them."
        )
    return pairs.groupby("source", sort=False).target.agg(list).to_dict()


def candidate_of(run: Run, data: Validated, built: Built, new_subject: bool) -> Candidate:
    bundle = built.exported["bundle"]
    credit = data_credit(run.settings.release.data_credit, (file.digest for file in data.files))
    chosen = built.cleaning.summary["chosen"] if built.cleaning else []
    # A warm start keeps its tokenizer's rewrites, whatever was chosen.
    rewrites = TextContract.load(built.tokens["text.json"].path).rules.rewrites
    training = built.trained.summary
    facts = Facts(
        identity=value_digest([bundle.digest, credit]),
        model_digest=built.exported[f"bundle/{MODEL_FOLDER}"].digest,
        source=run.settings.corpus.source,
        target=run.settings.corpus.target,
        credit=credit,
        rows=data.result.summary["rows"] | {"train": built.tokens.summary["rows"]},
        cleaning=[
            *(step for step in chosen if step in FILTERS or step in REPAIRS),
            *(each.name for each in rewrites),
        ],
        training={name: value for name, value in training.items() if name != "history"},
        export=built.exported.summary,
        metrics=built.scored.summary["metrics"],
        lineage=_lineage(run, data, built),
    )
    return Candidate(
        facts,
        bundle=bundle.path,
        model=built.trained["model"].path,
        train=built.train.path,
        dev=built.scored["dev.parquet"].path,
        memory=data.result["memory"].path,
        warm_start=built.warm_start,
        new_subject=new_subject,
    )


def _lineage(run: Run, data: Validated, built: Built) -> Lineage:
    tables = {"train": built.train} | {
        name: data.result[f"{name}.parquet"] for name in ("dev", "test")
    }
    inputs = {str(file.path): file for file in (*data.files, *built.word_files)} | tables
    libraries = {"prefect", *(name for stage in run.stages for name in stage.libraries)}
    return Lineage(
        data={name: each.digest for name, each in inputs.items()},
        settings=run.record["settings"],
        pocketmt=pocketmt.__version__,
        code=value_digest({stage.name: stage.code() for stage in run.stages}),
        libraries=library_versions(sorted(libraries)),
        recipe=built.recipe,
        warm_start=built.warm_start.version if built.warm_start else None,
    )
