"""Gathering what the release stage needs from a run."""

from dataclasses import dataclass
from typing import Any

import pocketmt
from flows.run import Run
from flows.steps.export import Exported
from flows.steps.scoring import Scored
from flows.steps.validation import Validated
from pocketmt.ablation.results import AblationResult
from pocketmt.cleaning.registry import FILTERS, REPAIRS
from pocketmt.contract.text_contract import TextContract
from pocketmt.errors import InputError
from pocketmt.pretrained.results import BaseRecord
from pocketmt.release.comparison import System
from pocketmt.release.credit import UNSTATED, data_credit
from pocketmt.release.gate import Adaptation, Candidate
from pocketmt.release.record import Facts, Lineage
from pocketmt.release.registry import Registry
from pocketmt.release.results import GeneralModel
from pocketmt.storage.files import value_digest
from pocketmt.storage.fingerprint import library_versions
from pocketmt.vocabulary.results import VocabularyResult
from tasks.caching import Input, Result


@dataclass(frozen=True)
class Build:
    """The results of the stages that made a model, from cleaning to scoring."""

    train: Input
    word_files: list[Input]
    cleaning: Result[AblationResult] | None
    tokens: Result[VocabularyResult]
    recipe: str
    base: BaseRecord | None
    general: Exported | None
    """With a domain, the model before adapting."""
    candidate: Exported
    scored: Scored


def check_releasable(run: Run, registry: Registry) -> None:
    """Fail before training if the project has other languages, or a damaged release."""
    corpus = run.settings.corpus
    current = registry.current()
    if current and not current.translates(corpus.source, corpus.target):
        raise InputError(
            f"The project {run.project.name} translates {current.record.source} to "
            f"{current.record.target}, not {corpus.source} to {corpus.target}. Choose another "
            "with --project."
        )
    registry.releases()  # Raises if a release's record is damaged.
    for release in registry.watched():
        release.check_tables()


def describe_general(general: Exported) -> GeneralModel:
    """What a release records of the model that it was adapted from."""
    return {
        "model_digest": general.model_digest,
        "precision": general.result.summary["precision"],
        "package_bytes": general.result.summary["package_bytes"],
        "steps": general.trained.summary["steps"],
        "epochs": general.trained.summary["epochs"],
    }


def make_candidate(run: Run, data: Validated, build: Build, new_subject: bool) -> Candidate:
    """Gather the files, scores and lineage that the release gate needs."""
    candidate, general, scored = build.candidate, build.general, build.scored
    credit = data_credit(run.settings.release.data_credit, run.record["ingest"]["corpora"])
    if build.base:
        credit = f"{build.base['credit']} {credit or UNSTATED}"
    chosen = build.cleaning.summary["chosen"] if build.cleaning else []
    # A warm start keeps its tokenizer's rewrites, whatever ablation chose.
    rewrites = TextContract.load(build.tokens["text.json"].path).rules.rewrites
    training = candidate.trained.summary
    rows: dict[str, Any] = {**data.result.summary["rows"], "train": build.tokens.summary["rows"]}
    adaptation = None
    if general and scored.general_dev:
        rows["domain"] = run.record["domain_vocabulary"]["rows"]
        before = System(general.translator(run).translate, general.trained_on)
        adaptation = Adaptation(before, scored.general_dev.path)
    facts = Facts(
        identity=value_digest([candidate.bundle.digest, credit]),
        model_digest=candidate.model_digest,
        source=run.settings.corpus.source,
        target=run.settings.corpus.target,
        credit=credit,
        rows=rows,
        cleaning=[
            *(step for step in chosen if step in FILTERS or step in REPAIRS),
            *(each.name for each in rewrites),
        ],
        training={name: value for name, value in training.items() if name != "history"},
        export=candidate.result.summary,
        metrics=run.record["metrics"],
        behaviour=run.record["behaviour"],
        reliable=run.record["confidence"]["reliable"],
        scoreboard=run.record["scoreboard"],
        general_model=describe_general(general) if general else None,
        lineage=_lineage(run, data, build),
    )
    return Candidate(
        facts,
        bundle=candidate.bundle.path,
        model=candidate.trained["model"].path,
        system=scored.system,
        dev=scored.result["dev.parquet"].path,
        memory=data.result["memory"].path,
        adaptation=adaptation,
        new_subject=new_subject,
    )


def _lineage(run: Run, data: Validated, build: Build) -> Lineage:
    names = ["dev", "test", *(["domain", "general_dev", "general_test"] if data.domain else [])]
    tables = {"train": build.train} | {name: data.result[f"{name}.parquet"] for name in names}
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
        warm_start=run.record["started_from"]["release"],
        base=build.base,
    )
