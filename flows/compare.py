"""The compare flow: several configs, trained side by side on one corpus."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from flows import parameters
from flows.run import Run, log, recorded_run
from flows.settings import checked_settings, given
from flows.steps.training import Prepared, prepare_tokens, training_job
from flows.steps.validation import validate
from pocketmt.config.loading import Flat
from pocketmt.config.release import DecodingSettings
from pocketmt.config.settings import Settings
from pocketmt.errors import InputError
from pocketmt.evaluation.ranking import RANKING_FILE
from pocketmt.project.workspace import Workspace
from pocketmt.reports.comparison import ranking_sentence, ranking_tables
from pocketmt.reports.tables import markdown_table, markdown_text
from pocketmt.storage.files import Summary
from tasks.caching import Job, Result
from tasks.execution.fan_out import run_independent
from tasks.model import measure, rank

_TRAINING_FACTS = ("architecture", "parameters", "steps", "epochs")


@parameters.pipeline
def compare(
    configs: list[str],
    workspace: parameters.WorkspaceParameter = None,
    corpus: parameters.CorpusParameter = None,
    preset: parameters.PresetParameter = None,
    project: parameters.ProjectParameter = None,
    settings: parameters.SettingsParameter = None,
) -> Summary:
    """Train each config, and tabulate quality, size and speed. It releases nothing."""
    overrides = (settings or {}) | given(corpus__paths=corpus, preset=preset, project=project)
    with recorded_run("compare", workspace, next(iter(configs), None), overrides) as run:
        named = contenders(run.workspace, configs, overrides)
        _warn_of_what_is_left_out(named)
        splits = validate(run, for_training=True).result
        ready = {name: _prepare(run, name, each, splits) for name, each in named.items()}
        trainings = (
            training_job(run, each, ready[name], label=f"train {name}")
            for name, each in named.items()
        )
        trained = dict(zip(named, _side_by_side(run, "train", trainings), strict=True))
        measurings = (
            _measuring_job(run, name, each, ready[name], trained[name], splits)
            for name, each in named.items()
        )
        measured = dict(zip(named, _side_by_side(run, "measure", measurings), strict=True))
        facts = [
            {"config": name, "tokenizer": each.text.tokenizer}
            | {fact: trained[name].summary[fact] for fact in _TRAINING_FACTS}
            | {"training_seconds": trained[name].summary["seconds"]}
            | measured[name].summary
            for name, each in named.items()
        ]
        dev = {name: result["dev.parquet"] for name, result in measured.items()}
        _publish(run, run.stage(rank, configs=facts, dev=dev))
    return run.record


def _warn_of_what_is_left_out(named: dict[str, Settings]) -> None:
    for name, settings in named.items():
        if settings.ablation.force:
            log.warning("%s sets ablation.force, but a comparison cleans no text.", name)
        if settings.training.warm_start:
            log.warning("%s sets training.warm_start, but a comparison starts cold.", name)


def _prepare(run: Run, name: str, settings: Settings, splits: Result) -> Prepared:
    """Each config's stages get entries of their own in the record."""
    before = dict(run.record["stages"])
    ready = prepare_tokens(run, settings, splits["train.parquet"], splits["dev.parquet"])
    new = {stage: entry for stage, entry in run.record["stages"].items() if stage not in before}
    run.note(stages=before | {f"{stage} {name}": entry for stage, entry in new.items()})
    return ready


def _side_by_side(run: Run, stage: str, jobs: Iterable[Job]) -> list[Result]:
    with run.timed(stage) as results:
        results += run_independent(list(jobs), run.settings.cluster)
    return results


def _measuring_job(
    run: Run, name: str, settings: Settings, ready: Prepared, trained: Result, splits: Result
) -> Job:
    """Nothing is tuned: a choice made for each config would blur what differs between them."""
    search = settings.decoding.model_dump(include={"beam", "alpha"}, exclude_none=True)
    return run.job(
        measure,
        f"measure {name}",
        model=trained["model"],
        text=ready.tokens["text.json"],
        held_out={part: splits[f"{part}.parquet"] for part in ("dev", "test")},
        languages=(settings.corpus.source, settings.corpus.target),
        decoding=DecodingSettings(**search),
        precision="float16" if settings.export.precision == "auto" else settings.export.precision,
        rows=settings.export.rows,
    )


def _publish(run: Run, ranked: Result) -> None:
    rows = ranked.summary["comparison"]
    table = shutil.copyfile(ranked.folder / RANKING_FILE, run.folder / RANKING_FILE)
    run.note(comparison=rows, table=str(table))
    parts = (markdown_text(ranking_sentence(rows)), *map(markdown_table, ranking_tables(rows)))
    run.show("comparison", "\n\n".join(parts))


def contenders(
    workspace: Workspace, configs: Sequence[str], overrides: Flat
) -> dict[str, Settings]:
    """By the shortest names that tell the files apart."""
    paths = [workspace.root / config for config in configs]
    if not paths or len(set(paths)) < len(paths):
        raise InputError("Name the config files to compare, and each of them once.")
    named = {
        name: _settings(workspace, path, overrides)
        for name, path in zip(_short_names(paths), paths, strict=True)
    }
    (first, expected), *others = ((name, _data(each)) for name, each in named.items())
    for name, found in others:
        if differing := [setting for setting in expected if found[setting] != expected[setting]]:
            raise InputError(
                f"{first} and {name} differ in {differing[0]}, so they would not see the same "
                f"sentences. Make them agree, or give both one value with --set {differing[0]}=..."
            )
    return named


def _settings(workspace: Workspace, path: Path, overrides: Flat) -> Settings:
    try:
        return checked_settings(workspace, str(path), overrides)
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None


def _short_names(paths: Sequence[Path]) -> list[str]:
    if len(set(stems := [path.stem for path in paths])) == len(paths):
        return stems
    return [str(path.relative_to(os.path.commonpath(paths))) for path in paths]


def _data(settings: Settings) -> Flat:
    """The settings that decide which sentences are trained on, and which are held out."""
    sections = settings.model_dump(include={"corpus", "validation"})
    flat = {f"{name}.{key}": value for name in sections for key, value in sections[name].items()}
    return flat | {"project": settings.project_name}
