from typing import Literal

from pydantic import Field

from pocketmt.config.base import Section


class TrainingSettings(Section):
    """The training recipe."""

    epochs: float | None = Field(None, gt=0)
    """Passes over the training set. If set, it replaces `steps`."""
    steps: int = Field(1800, ge=1)
    """Batches to train on."""
    minutes: float | None = Field(None, gt=0)
    """Train by the clock instead of by `epochs` or `steps`. Not reproducible."""
    batch_tokens: int = Field(2500, ge=32)
    """Tokens in a batch, counted on its longer side, padding included."""
    optimizer: Literal["muon", "adam"] = "muon"
    """Muon for the hidden matrices and AdamW for the rest, or AdamW for everything."""
    muon_rate: float = Field(0.015, gt=0)
    """Peak learning rate of the hidden matrices."""
    adam_rate: float = Field(0.01, gt=0)
    """Peak learning rate of all that AdamW trains."""
    weight_decay: float = Field(0.01, ge=0)
    """Decoupled weight decay, for matrices."""
    warmup: float = Field(0.1, ge=0, lt=1)
    """The share of training over which the rates rise; they then fall linearly to zero."""
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    """Probability spread over the wrong tokens."""
    mixed_precision: bool | None = None
    """Multiply matrices in bfloat16. By default only on a GPU that is built for it."""
    checkpoints: int = Field(10, ge=1)
    """How many times dev loss is measured and a resumable checkpoint is saved."""
    patience: int | None = Field(None, ge=1)
    """Stop early after this many checkpoints without a lower dev loss."""
    warm_start: bool = False
    """Start from the current release's weights, and keep its tokenizer."""
    seed: int = Field(1, ge=0, lt=2**31)
    """Seeds the weights, the batch order and dropout."""
