"""Where a training stands, saved so that it can go on after a kill."""

import json
import logging
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pocketmt.storage.files import atomic_file
from pocketmt.training.learner import Learner

log = logging.getLogger(__name__)


@dataclass
class TrainState:
    step: int = 0
    seconds: float = 0.0
    tokens: int = 0
    history: list[dict[str, float]] = field(default_factory=list)

    def best(self) -> dict[str, float]:
        return min(self.history, key=lambda entry: entry["dev_loss"])

    def has_stalled(self, patience: int | None) -> bool:
        """Whether none of the last `patience` checkpoints had the lowest dev loss."""
        return bool(patience and self.history and self.best() not in self.history[-patience:])


def save_checkpoint(
    path: Path, learner: Learner, train_state: TrainState, best_weights: list[NDArray[np.float32]]
) -> None:
    arrays = [*(variable.numpy() for variable in learner.state()), *best_weights]
    with atomic_file(path) as scratch, scratch.open("wb") as file:
        np.savez(file, *arrays, train_state=json.dumps(asdict(train_state)))


def load_checkpoint(path: Path, learner: Learner) -> tuple[TrainState, list[NDArray[np.float32]]]:
    """Restore the learner, and return its state and best weights; or a fresh start."""
    try:
        with path.open("rb") as file, np.load(file) as saved:
            train_state = TrainState(**json.loads(saved["train_state"].item()))
            arrays = [saved[f"arr_{index}"] for index in range(len(saved.files) - 1)]
    except FileNotFoundError:
        return TrainState(), []
    except (zipfile.BadZipFile, ValueError, EOFError, KeyError):
        log.warning("The checkpoint %s is damaged, so training starts again.", path)
        return TrainState(), []
    state = learner.state()
    for variable, array in zip(state, arrays[: len(state)], strict=True):
        variable.assign(array)
    log.info("Resuming training from step %d.", train_state.step)
    return train_state, arrays[len(state) :]
