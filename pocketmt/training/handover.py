"""Training on another machine: the folder that `--prepare` writes and `--weights` reads."""

import shutil
from collections.abc import Container, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pocketmt.config.data import MixStage
from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.errors import InputError
from pocketmt.models.registry import ARCHITECTURES
from pocketmt.storage.files import (
    atomic_folder,
    folder_digests,
    read_versioned,
    value_digest,
    write_json,
)
from pocketmt.storage.locks import locked
from pocketmt.training.results import TrainingResult

FORMAT_VERSION = 1
PLAN, TRAINED, OUTCOME, START = "plan.json", "trained", "outcome.json", "start"

Record = TypeVar("Record", bound=BaseModel)


class Plan(BaseModel):
    """The content of plan.json: the settings and input files of a training."""

    format_version: int = FORMAT_VERSION
    model: ModelSettings
    training: TrainingSettings
    max_length: int
    frozen_share: float
    mix: list[MixStage] = [MixStage(start=0, weights={})]
    files: dict[str, str]
    """Digests of the tables, and of the model under `start/` for a warm start."""

    def settings(self) -> dict[str, object]:
        """Return the settings by their `--set` names."""
        sections = self.model_dump(include={"model", "training"})
        named = {f"{part}.{key}": x for part, each in sections.items() for key, x in each.items()}
        return named | {"text.max_length": self.max_length, "embeddings.frozen": self.frozen_share}


class Outcome(BaseModel):
    """The content of outcome.json: the plan that was followed, output digests and the result."""

    format_version: int = FORMAT_VERSION
    plan: Plan
    files: dict[str, str]
    summary: TrainingResult


def require_empty_folder(folder: Path) -> None:
    """Raise InputError unless `folder` is missing or empty."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Give --prepare a new or empty folder.")


def write_plan(folder: Path, plan: Plan, files: Mapping[str, Path]) -> None:
    """Create a prepared folder from `plan` and `files`, which are keyed by their name in it."""
    require_empty_folder(folder)
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    write_json(folder / PLAN, plan.model_dump(mode="json"))


def train_as_planned(folder: Path) -> TrainingResult:
    """Train from a prepared folder into `folder`/trained, resuming from any checkpoint."""
    plan = _read(folder / PLAN, Plan, "Give the folder that `pocketmt run --prepare` wrote.")
    _verify_digests(folder, plan.files)
    _require_buildable(folder, plan.model)
    as_written = plan.model_dump(mode="json", exclude_unset=True)
    checkpoint = folder / f".{value_digest(as_written)[:16]}.checkpoint"
    from pocketmt.training.stage import train

    with locked(folder / ".lock", "another training in this folder"):
        if (folder / TRAINED).exists():
            raise InputError(f"{folder / TRAINED} already exists. Move it away to train again.")
        with atomic_folder(folder / TRAINED) as out:
            summary = train(
                folder / "train_ids.parquet",
                folder / "dev_ids.parquet",
                folder / "matrix.parquet",
                plan.model,
                plan.max_length,
                plan.training,
                out,
                start_from=folder / START if any(START + "/" in x for x in plan.files) else None,
                checkpoint=checkpoint,
                variants=folder / "variants.parquet",
                frozen_share=plan.frozen_share,
                mix=plan.mix,
            )
            outcome = Outcome(plan=plan, files=folder_digests(out), summary=summary)
            write_json(out / OUTCOME, outcome.model_dump(mode="json"))
        checkpoint.unlink(missing_ok=True)
    return summary


def trained_folder(given: Path) -> Path:
    """Accept either a whole prepared folder or its `trained` subfolder, and return the latter."""
    return given / TRAINED if (given / PLAN).is_file() else given


def read_outcome(trained: Path) -> Outcome:
    """Read outcome.json, and verify the digests of the files that it lists."""
    fix = "Give the folder that `python -m pocketmt.training` has finished with."
    outcome = _read(trained / OUTCOME, Outcome, fix)
    _verify_digests(trained, outcome.files)
    return outcome


def require_same_settings(trained: Path, wanted: Plan, ignoring: Container[str] = ()) -> None:
    """Reject weights trained with other settings, which the release would misreport."""
    then, now = read_outcome(trained).plan.settings(), wanted.settings()
    if name := next(
        (name for name in now if then[name] != now[name] and name not in ignoring), None
    ):
        raise InputError(
            f"The weights in {trained} were trained with {name}={then[name]}, and this run has "
            f"{now[name]}. Use the same flags with --weights as with --prepare."
        )


def require_same_data(trained: Path, wanted: Plan) -> None:
    """Reject weights trained on other data, whose ids would mean other tokens."""
    plan = read_outcome(trained).plan
    if (plan.files, plan.mix) != (wanted.files, wanted.mix):
        raise InputError(
            f"The weights in {trained} were trained on other data: the corpus, its cleaning, its "
            "weights, the vocabulary or the warm start differs. Use the same corpus and flags "
            "as with --prepare, or prepare again."
        )


def take_weights(trained: Path, out: Path) -> TrainingResult:
    """Copy the trained model and history to `out`, laid out as the train stage's output."""
    outcome = read_outcome(trained)
    shutil.copytree(trained / "model", out / "model")
    shutil.copyfile(trained / "history.parquet", out / "history.parquet")
    return outcome.summary


def _read(path: Path, kind: type[Record], fix: str) -> Record:
    if not path.is_file():
        raise InputError(f"There is no {path}. {fix}")
    try:
        return kind.model_validate(read_versioned(path, FORMAT_VERSION, "Copy it again."))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is invalid at {where}: {first['msg']}. Copy it again.") from error


def _require_buildable(folder: Path, model: ModelSettings) -> None:
    """Reject a plan that was edited to ask for a model that the files do not fit."""
    import pyarrow.parquet as pq

    width = len(pq.read_table(folder / "matrix.parquet", columns=["vector"])[0][0])
    ARCHITECTURES.check(model.architecture, f"{folder / PLAN} asks for {model.architecture}")
    if model.width != width:
        raise InputError(
            f"{folder / PLAN} asks for {model.architecture} at width {model.width}, which these "
            "files do not fit. To change the model, prepare again."
        )


def _verify_digests(folder: Path, digests: Mapping[str, str]) -> None:
    found = folder_digests(folder)
    if name := next((name for name in digests if found.get(name) != digests[name]), None):
        raise InputError(f"{folder / name} is missing, changed or cut short. Copy it again.")
