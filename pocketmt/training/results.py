"""What the train stage reports."""

from typing import NotRequired

from typing_extensions import TypedDict


class HistoryEntry(TypedDict):
    """The losses at one checkpoint, in nats per target token."""

    step: int
    epoch: float
    train_loss: float
    """The mean since the last checkpoint, with label smoothing. With no steps, the dev loss."""
    dev_loss: float


class MixEntry(TypedDict):
    """Each corpus's share of the batches, from the share `start` of training on."""

    start: float
    shares: dict[str, float]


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
    mix: NotRequired[list[MixEntry]]
    """A training of format 1 has none."""
