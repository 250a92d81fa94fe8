"""The train stage: what it starts from, and whether it runs here or was run elsewhere."""

import logging
from dataclasses import dataclass
from pathlib import Path

from flows.run import Run, log
from flows.vocabulary import Prepared, prepared
from pocketmt.config.settings import Settings
from pocketmt.config.training import TrainingSettings
from pocketmt.release.record import Release
from pocketmt.release.registry import Registry
from pocketmt.release.warm_start import require_same_shape, starting_release
from pocketmt.runtime.bundle import Bundle
from pocketmt.runtime.manifest import MODEL_FOLDER, TEXT_FILE
from pocketmt.store import file_digest, value_digest
from pocketmt.training.handover import START, Plan, require_same_data
from tasks.caching import Input, Job, Result
from tasks.training import take_weights, train

_RECIPE = {"text", "augmentation", "embeddings", "model", "training"}
# Files may move, and a warm start keeps what its release made of them.
_FILES = {"text": {"tagger"}, "embeddings": {"vectors", "target_vectors"}}


@dataclass(frozen=True)
class Groundwork:
    """All that comes between cleaning and training."""

    train: Input
    ready: Prepared
    recipe: str
    warm_start: Release | None


def groundwork(run: Run, registry: Registry, splits: Result, cleaning: Result | None) -> Groundwork:
    settings, rows = run.settings, (cleaning or splits)["train.parquet"]
    recipe_settings = settings.model_dump(mode="json", include=_RECIPE, exclude=_FILES)
    recipe = value_digest([rows.digest, recipe_settings])
    start, message = None, "Training starts from random weights."
    if settings.training.warm_start:
        start, message = starting_release(registry, recipe)
        if start:
            require_same_shape(start, settings)
            start.check_model()
            Bundle.open(start.bundle)
        log.log(logging.INFO if start else logging.WARNING, "%s", message)
    run.note(started_from={"release": start and start.version, "message": message})

    rewrites = cleaning.summary["rewrites"] if cleaning and not start else []
    keep = Input.of(start.bundle / MODEL_FOLDER / TEXT_FILE) if start else None
    ready = prepared(run, settings, rows, splits["dev.parquet"], rewrites, keep)
    return Groundwork(rows, ready, recipe, start)


def trained(run: Run, ground: Groundwork, weights: Path | None) -> Result:
    """`weights` were trained elsewhere."""
    with run.timed("train") as results:
        if weights:
            require_same_data(weights, plan_of(run.settings, files_of(ground)))
            job = run.job(take_weights, "train", trained=Input.of(weights))
        else:
            start = Input.of(ground.warm_start.model) if ground.warm_start else None
            job = training_job(run, run.settings, ground.ready, start)
        results.append(job.run())
    return results[0]


def training_job(
    run: Run,
    settings: Settings,
    ready: Prepared,
    start_from: Input | None = None,
    label: str = "train",
) -> Job:
    return run.job(
        train,
        label,
        **_tables(ready),
        frozen_share=settings.embeddings.frozen,
        model=settings.model,
        max_length=settings.text.max_length,
        settings=_training(settings),
        start_from=start_from,
    )


def files_of(ground: Groundwork) -> dict[str, Path]:
    """What another machine needs for the same job, by the names that it gets."""
    files = {f"{name}.parquet": table.path for name, table in _tables(ground.ready).items()}
    if ground.warm_start:
        files |= {f"{START}/{file.name}": file for file in ground.warm_start.model.iterdir()}
    return files


def plan_of(settings: Settings, files: dict[str, Path]) -> Plan:
    return Plan(
        model=settings.model,
        training=_training(settings),
        max_length=settings.text.max_length,
        frozen_share=settings.embeddings.frozen,
        files={name: file_digest(path) for name, path in files.items()},
    )


def _tables(ready: Prepared) -> dict[str, Input]:
    ids = {name: ready.tokens[f"{name}.parquet"] for name in ("train_ids", "dev_ids", "variants")}
    return ids | {"matrix": ready.matrix["matrix.parquet"]}


def _training(settings: Settings) -> TrainingSettings:
    """The starting model says it better: a warm start with nothing to start from is cold."""
    return settings.training.model_copy(update={"warm_start": False})
