"""The compare flow: several configs, trained side by side on one corpus."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from flows import parameters
from flows.run import Run, log, recorded_run
from flows.settings import given, load_checked_settings
from flows.steps.defaults import adopt_settings, fill_in_defaults, general_characters
from flows.steps.training import corpus_mix, training_job
from flows.steps.validation import Validated, validate
from flows.steps.vocabulary import Tokenized, prepare_tokens
from pocketmt.config.loading import Flat
from pocketmt.config.release import DecodingSettings
from pocketmt.config.settings import Settings
from pocketmt.corpus.corpus_names import check_names
from pocketmt.errors import InputError
from pocketmt.evaluation.ranking import RANKING_FILE
from pocketmt.evaluation.results import MeasuredConfig, RankingResult
from pocketmt.export.results import MeasureResult
from pocketmt.project.workspace import Workspace
from pocketmt.reports.comparison import ranking_sentence, ranking_tables
from pocketmt.reports.run.record import RunRecord
from pocketmt.reports.tables import markdown_table, markdown_text
from pocketmt.training.results import TrainingResult
from tasks.caching import Job, R, Result
from tasks.execution.fan_out import run_independent
from tasks.model import measure, rank


@parameters.pipeline
def compare(
    configs: list[str],
    workspace: parameters.WorkspaceParameter = None,
    corpus: parameters.CorpusParameter = None,
    preset: parameters.PresetParameter = None,
    project: parameters.ProjectParameter = None,
    settings: parameters.SettingsParameter = None,
) -> RunRecord:
    """Train each config, and tabulate quality, size and speed. It releases nothing."""
    overrides = (settings or {}) | given(corpus__paths=corpus, preset=preset, project=project)
    with recorded_run("compare", workspace, next(iter(configs), None), overrides) as run:
        named = load_configs(run.workspace, configs, overrides)
        _warn_of_ignored_settings(named)
        data = validate(run, for_training=True)
        check_mixes(run, named)
        tokenized = {name: _tokenize(run, name, each, data) for name, each in named.items()}
        named = {name: each.settings for name, each in tokenized.items()}
        adopt_settings(run, next(iter(named.values())))
        train_jobs = (
            training_job(run, each, tokenized[name], label=f"train {name}")
            for name, each in named.items()
        )
        trained = dict(zip(named, _run_in_parallel(run, "train", train_jobs), strict=True))
        measure_jobs = (
            _measure_job(run, name, each, tokenized[name], trained[name], data)
            for name, each in named.items()
        )
        measured = dict(zip(named, _run_in_parallel(run, "measure", measure_jobs), strict=True))
        facts = [
            _describe(name, each, trained[name].summary, measured[name].summary)
            for name, each in named.items()
        ]
        dev = {name: result["dev.parquet"] for name, result in measured.items()}
        _show_ranking(run, run.stage(rank, configs=facts, dev=dev))
    return run.record


def _warn_of_ignored_settings(named: dict[str, Settings]) -> None:
    for name, settings in named.items():
        if settings.ablation.force:
            log.warning("%s sets ablation.force, which compare ignores.", name)
        if settings.training.warm_start:
            log.warning("%s sets training.warm_start, which compare ignores.", name)
        if settings.base.model:
            raise InputError(f"{name} sets base.model, and compare trains from random weights.")
        if settings.corpus.domain:
            log.warning("%s sets corpus.domain; compare judges general models alone.", name)


def check_mixes(run: Run, named: dict[str, Settings]) -> None:
    """Each config has a mix of its own, and ingest checked only the first one's names."""
    roles = {each["name"]: each["role"] for each in run.record["ingest"]["corpora"]}
    for name, settings in named.items():
        try:
            check_names(settings.corpus, roles)
            corpus_mix(run, "corpus", settings)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


def _tokenize(run: Run, name: str, settings: Settings, data: Validated) -> Tokenized:
    """Fill in one config's defaults, tokenize for it, and record the stages under its name."""
    log.info("Config %s.", name)
    before = dict(run.record["stages"])
    settings = fill_in_defaults(settings, general_characters(data.result.summary))
    tokenized = prepare_tokens(run, settings, data, data.result["train.parquet"])
    new = {stage: entry for stage, entry in run.record["stages"].items() if stage not in before}
    run.note(stages=before | {f"{stage} {name}": entry for stage, entry in new.items()})
    return tokenized


def _run_in_parallel(run: Run, stage: str, jobs: Iterable[Job[R]]) -> list[Result[R]]:
    with run.training_turn(), run.timed(stage) as results:
        results += run_independent(list(jobs), run.settings.cluster)
    return results


def _measure_job(
    run: Run,
    name: str,
    settings: Settings,
    tokenized: Tokenized,
    trained: Result[TrainingResult],
    data: Validated,
) -> Job[MeasureResult]:
    """Search is not tuned, since tuning each config would confound the comparison."""
    search = settings.decoding.model_dump(include={"beam", "alpha"}, exclude_none=True)
    return run.job(
        measure,
        f"measure {name}",
        model=trained["model"],
        text=tokenized.tokens["text.json"],
        held_out={"dev": data.general_dev, "test": data.general_test},
        languages=(settings.corpus.source, settings.corpus.target),
        decoding=DecodingSettings(**search),
        precision="float16" if settings.export.precision == "auto" else settings.export.precision,
        rows=settings.export.rows,
    )


def _describe(
    name: str, settings: Settings, training: TrainingResult, measured: MeasureResult
) -> MeasuredConfig:
    return {
        "config": name,
        "tokenizer": settings.text.tokenizer,
        "architecture": training["architecture"],
        "parameters": training["parameters"],
        "steps": training["steps"],
        "epochs": training["epochs"],
        "training_seconds": training["seconds"],
        **measured,
    }


def _show_ranking(run: Run, ranked: Result[RankingResult]) -> None:
    rows = ranked.summary["comparison"]
    table = shutil.copyfile(ranked.folder / RANKING_FILE, run.folder / RANKING_FILE)
    run.note(comparison=rows, table=str(table))
    parts = (markdown_text(ranking_sentence(rows)), *map(markdown_table, ranking_tables(rows)))
    run.show("comparison", "\n\n".join(parts))


def load_configs(
    workspace: Workspace, configs: Sequence[str], overrides: Flat
) -> dict[str, Settings]:
    """Load each config under a short unique name. They must all use the same data settings."""
    paths = [workspace.root / config for config in configs]
    if not paths or len(set(paths)) < len(paths):
        raise InputError("Give the config files to compare, and give each only once.")
    named = {
        name: _load_config(workspace, path, overrides)
        for name, path in zip(_short_names(paths), paths, strict=True)
    }
    (first, expected), *others = ((name, _data_settings(each)) for name, each in named.items())
    for name, found in others:
        if differing := [setting for setting in expected if found[setting] != expected[setting]]:
            raise InputError(
                f"{first} and {name} differ in {differing[0]}, so they would not see the same "
                f"sentences. Make them agree, or override both with --set {differing[0]}=..."
            )
    return named


def _load_config(workspace: Workspace, path: Path, overrides: Flat) -> Settings:
    try:
        return load_checked_settings(workspace, str(path), overrides)
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None


def _short_names(paths: Sequence[Path]) -> list[str]:
    if len(set(stems := [path.stem for path in paths])) == len(paths):
        return stems
    return [str(path.relative_to(os.path.commonpath(paths))) for path in paths]


def _data_settings(settings: Settings) -> Flat:
    """The settings that decide which sentences are trained on, and which are held out."""
    sections = settings.model_dump(
        include={"corpus", "validation"}, exclude={"corpus": {"weights", "stages"}}
    )
    flat = {f"{name}.{key}": value for name in sections for key, value in sections[name].items()}
    return flat | {"project": settings.project_name}
