"""Checkpoints, from which an interrupted training resumes."""

import json
import logging
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pocketmt.storage.files import atomic_file
from pocketmt.training.learner import Learner
from pocketmt.training.results import HistoryEntry

log = logging.getLogger(__name__)


@dataclass
class TrainState:
    """The training loop's counters and loss history."""

    step: int = 0
    seconds: float = 0.0
    tokens: int = 0
    history: list[HistoryEntry] = field(default_factory=list)
    stage: int = 0
    """Which stage of the mix is in use."""
    stage_began: int = 0
    """The step at which it began."""

    def best(self) -> HistoryEntry:
        """Return the checkpoint with the lowest dev loss."""
        return min(self.history, key=lambda entry: entry["dev_loss"])

    def has_stalled(self, patience: int | None) -> bool:
        """Whether none of the last `patience` checkpoints had the lowest dev loss."""
        return bool(patience and self.history and self.best() not in self.history[-patience:])


def save_checkpoint(
    path: Path, learner: Learner, train_state: TrainState, best_weights: list[NDArray[np.float32]]
) -> None:
    """Atomically write the model, optimizer, loop state and best weights to an .npz file."""
    arrays = [*(variable.numpy() for variable in learner.state()), *best_weights]
    with atomic_file(path) as scratch, scratch.open("wb") as file:
        # `standing` is the stored name of the TrainState.
        np.savez(file, *arrays, standing=json.dumps(asdict(train_state)))


def load_checkpoint(path: Path, learner: Learner) -> tuple[TrainState, list[NDArray[np.float32]]]:
    """Restore `learner`, and return the loop state and the best weights so far.

    A missing or damaged checkpoint gives a fresh state and no weights.
    """
    try:
        with path.open("rb") as file, np.load(file) as saved:
            train_state = TrainState(**json.loads(saved["standing"].item()))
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
