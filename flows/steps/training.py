"""The steps from cleaned text to weights."""

import logging
from dataclasses import dataclass
from pathlib import Path

from flows.run import Run, log
from flows.steps.base import Start, start_from_base
from flows.steps.defaults import adopt_settings, fill_in_defaults, general_characters
from flows.steps.named_models import NamedModel
from flows.steps.validation import Validated
from flows.steps.vocabulary import Tokenized, note_left_out, prepare_tokens
from pocketmt.ablation.results import AblationResult
from pocketmt.config.data import MixStage
from pocketmt.config.defaults import open_settings
from pocketmt.config.fine_tuning import with_fine_tuning_steps
from pocketmt.config.model import TrainingSettings
from pocketmt.config.settings import Settings
from pocketmt.errors import InputError
from pocketmt.release.registry import Registry
from pocketmt.release.warm_start import inherited_settings, require_same_shape, starting_release
from pocketmt.storage.files import file_digest, value_digest
from pocketmt.training.handover import START, Plan, require_same_data, require_same_settings
from pocketmt.training.mix import mix_stages
from pocketmt.training.results import TrainingResult
from tasks.caching import Input, Job, Result
from tasks.training import take_weights, train

_RECIPE = {"text", "augmentation", "embeddings", "model", "training"}
# Paths stay out of the recipe: files may move, and a warm start does not depend on them.
_FILES = {"text": {"tagger"}, "embeddings": {"vectors", "target_vectors"}}


@dataclass(frozen=True)
class TrainingInputs:
    """The cleaned training set, its tokens, and the model to start from, if any."""

    train: Input
    tokenized: Tokenized
    recipe: str
    """A digest of the training rows and of the settings that shape the model."""
    start: Start | None


def training_inputs(
    run: Run,
    registry: Registry,
    data: Validated,
    cleaning: Result[AblationResult] | None,
    base: NamedModel | None,
) -> TrainingInputs:
    """Decide what to start from, and tokenize the cleaned general rows.

    Afterwards `run.settings` holds the values that were chosen from the data.
    """
    given, rows = run.settings, (cleaning or data.result)["train.parquet"]
    recipe_settings = given.model_dump(mode="json", include=_RECIPE, exclude=_FILES)
    mix = [stage.model_dump() for stage in corpus_mix(run, "corpus")]
    recipe = value_digest([rows.digest, recipe_settings, open_settings(given), mix])
    warm, message = None, "Training starts from random weights."
    if given.training.warm_start:
        warm, message = starting_release(registry, recipe)
    if base and not warm:
        message = f"Training starts from {base.name}."
    if base or given.training.warm_start:
        log.log(logging.INFO if warm or base else logging.WARNING, "%s", message)
    run.note(started_from={"release": warm.version if warm else None, "message": message})

    characters = general_characters(data.result.summary)
    settings = with_fine_tuning_steps(given, characters) if base else given
    settings = fill_in_defaults(settings, characters, warm)
    if warm:
        require_same_shape(warm, settings)
        start: Start | None = Start.of(warm)
    else:
        start = base and start_from_base(run, base, rows, data.domain)
    if start:
        own = inherited_settings(start.release, ["text.max_length"]) if start.release else {}
        length = own.get("text.max_length")
        tokenized = prepare_tokens(run, settings, data, rows, keep=start.text, least_length=length)
    else:
        _require_steps(settings)
        rewrites = cleaning.summary["rewrites"] if cleaning else []
        tokenized = prepare_tokens(run, settings, data, rows, rewrites)
    adopt_settings(run, tokenized.settings)
    run.note(vocabulary=tokenized.tokens.summary)
    note_left_out(run, "general", tokenized.tokens, data)
    return TrainingInputs(rows, tokenized, recipe, start)


def _require_steps(settings: Settings) -> None:
    training = settings.training
    if not (training.steps or training.epochs or training.minutes):
        raise InputError("training.steps=0 ships a model as it is, and there is none. Give --base.")


def train_model(run: Run, inputs: TrainingInputs, weights: Path | None) -> Result[TrainingResult]:
    """Run the train stage, or import the folder `weights` that another machine trained."""
    with run.timed("train") as results:
        if weights:
            plan = make_plan(run, handover_files(inputs))
            require_same_settings(weights, plan)
            require_same_data(weights, plan)
            job = run.job(take_weights, "train", trained=Input.of(weights))
        else:
            start = inputs.start.model if inputs.start else None
            job = training_job(run, run.settings, inputs.tokenized, start)
        results.append(job.run())
    return results[0]


def training_job(
    run: Run,
    settings: Settings,
    tokenized: Tokenized,
    start_from: Input | None = None,
    label: str = "train",
) -> Job[TrainingResult]:
    """Make the train stage's job. `start_from` is the folder of the model to start from."""
    return run.job(
        train,
        label,
        **_training_tables(tokenized),
        frozen_share=settings.embeddings.frozen,
        model=settings.model,
        max_length=settings.text.max_length,
        settings=_training_settings(settings),
        mix=corpus_mix(run, "corpus", settings),
        start_from=start_from,
    )


def handover_files(inputs: TrainingInputs) -> dict[str, Path]:
    """The files that another machine needs for training, by their names in its folder."""
    files = {
        f"{name}.parquet": table.path for name, table in _training_tables(inputs.tokenized).items()
    }
    if inputs.start:
        files |= {f"{START}/{file.name}": file for file in inputs.start.model.path.iterdir()}
    return files


def make_plan(run: Run, files: dict[str, Path]) -> Plan:
    """Describe a training job for another machine: its settings, and the digests of `files`.

    With no files, it has only the settings that are known before the corpus is read.
    """
    settings = run.settings
    return Plan(
        mix=corpus_mix(run, "corpus") if files else [],
        model=settings.model,
        training=_training_settings(settings),
        max_length=settings.text.max_length,
        frozen_share=settings.embeddings.frozen,
        files={name: file_digest(path) for name, path in files.items()},
    )


def check_mix(run: Run) -> None:
    """Refuse impossible weights as soon as the corpora are known, and not after a training."""
    for role in ("corpus", "domain"):
        corpus_mix(run, role)
    corpora = run.record["quality"]["corpora"]
    domain = [name for name, each in corpora.items() if each["role"] == "domain"]
    if len(domain) == 1 and domain[0] in run.settings.corpus.weights:
        raise InputError(
            f"corpus.weights.{domain[0]} would do nothing, since it is the domain's only corpus. "
            "Its share is what adaptation.general_share leaves."
        )


def corpus_mix(run: Run, role: str, settings: Settings | None = None) -> list[MixStage]:
    """The stages of the mix among the validated corpora of one role: `corpus` or `domain`."""
    corpora = run.record["quality"]["corpora"]
    names = [name for name, each in corpora.items() if each["role"] == role]
    return mix_stages((settings or run.settings).corpus, names) if names else []


def _training_tables(tokenized: Tokenized) -> dict[str, Input]:
    ids = {
        name: tokenized.tokens[f"{name}.parquet"] for name in ("train_ids", "dev_ids", "variants")
    }
    return ids | {"matrix": tokenized.matrix["matrix.parquet"]}


def _training_settings(settings: Settings) -> TrainingSettings:
    """Clear `warm_start`: `start_from` decides that, and an unused flag must not alter the key."""
    return settings.training.model_copy(update={"warm_start": False})
