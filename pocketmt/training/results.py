"""What the train stage reports."""

from typing_extensions import TypedDict


class HistoryEntry(TypedDict):
    """The losses at one checkpoint, in nats per target token."""

    step: int
    epoch: float
    train_loss: float
    """The mean since the last checkpoint, with label smoothing."""
    dev_loss: float


class TrainingResult(TypedDict):
    """A finished training."""

    architecture: str
    parameters: int
    steps: int
    epochs: float
    best_step: int
    """The checkpoint with the lowest dev loss, whose weights were kept."""
    dev_loss: float
    seconds: float
    tokens_per_second: int
    """Target tokens, without padding."""
    history: list[HistoryEntry]
