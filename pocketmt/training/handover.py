"""A folder that holds all that training needs, for a machine that has none of the pipeline."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.errors import InputError
from pocketmt.models.names import architecture_names
from pocketmt.storage.files import (
    Summary,
    atomic_folder,
    folder_digests,
    read_versioned,
    value_digest,
    write_json,
)
from pocketmt.storage.locks import locked

FORMAT_VERSION = 1
PLAN, TRAINED, OUTCOME, START = "plan.json", "trained", "outcome.json", "start"

Record = TypeVar("Record", bound=BaseModel)


class Plan(BaseModel):
    format_version: int = FORMAT_VERSION
    model: ModelSettings
    training: TrainingSettings
    max_length: int
    frozen_share: float
    files: dict[str, str]
    """Digests of the tables, and of the model under `start/` if training goes on from one."""

    def settings(self) -> Summary:
        """By the names that a user sets them with."""
        sections = self.model_dump(include={"model", "training"})
        named = {f"{part}.{key}": x for part, each in sections.items() for key, x in each.items()}
        return named | {"text.max_length": self.max_length, "embeddings.frozen": self.frozen_share}


class Outcome(BaseModel):
    format_version: int = FORMAT_VERSION
    plan: Plan
    files: dict[str, str]
    summary: Summary


def require_room(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already exists. Give --prepare a new or empty folder.")


def write_plan(folder: Path, plan: Plan, files: Mapping[str, Path]) -> None:
    require_room(folder)
    for name, path in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    write_json(folder / PLAN, plan.model_dump(mode="json"))


def train_as_planned(folder: Path) -> Summary:
    """Write `folder`/trained. An interrupted training goes on from its last checkpoint."""
    plan = _read(folder / PLAN, Plan, "Give the folder that `pocketmt run --prepare` wrote.")
    _require_whole(folder, plan.files)
    _require_buildable(folder, plan.model)
    checkpoint = folder / f".{value_digest(plan.model_dump(mode='json'))[:16]}.checkpoint"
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
            )
            outcome = Outcome(plan=plan, files=folder_digests(out), summary=summary)
            write_json(out / OUTCOME, outcome.model_dump(mode="json"))
        checkpoint.unlink(missing_ok=True)
    return summary


def trained_folder(given: Path) -> Path:
    """The prepared folder may come back whole, or only its `trained`."""
    return given / TRAINED if (given / PLAN).is_file() else given


def read_outcome(trained: Path) -> Outcome:
    cure = "Give the folder that `python -m pocketmt.training` has finished with."
    outcome = _read(trained / OUTCOME, Outcome, cure)
    _require_whole(trained, outcome.files)
    return outcome


def require_same_settings(trained: Path, wanted: Plan) -> None:
    """Otherwise the release's record would be untrue."""
    then, now = read_outcome(trained).plan.settings(), wanted.settings()
    if name := next((name for name in now if then[name] != now[name]), None):
        raise InputError(
            f"The weights in {trained} were trained with {name}={then[name]}, and this run has "
            f"{now[name]}. Give --weights the flags that --prepare had."
        )


def require_same_data(trained: Path, wanted: Plan) -> None:
    """Otherwise the ids would mean other tokens."""
    if read_outcome(trained).plan.files != wanted.files:
        raise InputError(
            f"The weights in {trained} were trained on other data: the corpus, its cleaning, the "
            "vocabulary or the warm start differs. Give --weights the corpus and flags that "
            "--prepare had, or prepare again."
        )


def take_weights(trained: Path, out: Path) -> Summary:
    """Fill `out` as the train stage would have."""
    outcome = read_outcome(trained)
    shutil.copytree(trained / "model", out / "model")
    shutil.copyfile(trained / "history.parquet", out / "history.parquet")
    return outcome.summary


def _read(path: Path, kind: type[Record], cure: str) -> Record:
    if not path.is_file():
        raise InputError(f"There is no {path}. {cure}")
    try:
        return kind.model_validate(read_versioned(path, FORMAT_VERSION, "Copy it again."))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is wrong at {where}: {first['msg']}. Copy it again.") from error


def _require_buildable(folder: Path, model: ModelSettings) -> None:
    """A plan may have been edited."""
    import pyarrow.parquet as pq

    width = len(pq.read_table(folder / "matrix.parquet", columns=["vector"])[0][0])
    if model.architecture not in architecture_names() or model.width != width:
        raise InputError(
            f"{folder / PLAN} asks for {model.architecture} at width {model.width}, which these "
            "files do not fit. To change the model, prepare again."
        )


def _require_whole(folder: Path, digests: Mapping[str, str]) -> None:
    found = folder_digests(folder)
    if name := next((name for name in digests if found.get(name) != digests[name]), None):
        raise InputError(f"{folder / name} is missing, changed or cut short. Copy it again.")
