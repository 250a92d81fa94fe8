"""Settings that shape the trained model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pocketmt.config.base import Section


class TextSettings(Section):
    """How text becomes token ids."""

    tokenizer: Literal["bpe"] = "bpe"
    """Joint subword BPE with byte fallback."""
    vocabulary_size: int = Field(4000, ge=400, le=64000)
    """The most tokens to learn; a small corpus may yield fewer."""
    max_length: int = Field(64, ge=8, le=512)
    """Tokens a sentence, the stop token included. It is the packages' fixed length."""


class EmbeddingSettings(Section):
    """Where the embedding table starts."""

    vectors: str | None = None
    """A text vector file (fastText .vec, GloVe, word2vec), or none for a random start."""


class ModelSettings(Section):
    """The network."""

    architecture: str = "hybrid"
    """`hybrid` (Transformer encoder, recurrent decoder) or `transformer`."""
    width: int = Field(128, ge=8)
    """The size of embeddings and hidden states."""
    heads: int = Field(4, ge=1)
    """Attention heads."""
    encoder_layers: int = Field(3, ge=1)
    """Layers that read the source."""
    decoder_layers: int = Field(2, ge=1)
    """Layers that write the target."""
    feed_forward_ratio: int = Field(4, ge=1)
    """The feed-forward size, in widths."""
    dropout: float = Field(0.0, ge=0, lt=1)
    """Worth having from about ten epochs."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(
                f"width ({self.width}) must be a multiple of twice the heads ({self.heads})"
            )
        return self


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
    muon_rate: float = Field(0.015, gt=0)
    """Peak learning rate of the hidden matrices."""
    adam_rate: float = Field(0.01, gt=0)
    """Peak learning rate of embeddings, biases and norms."""
    weight_decay: float = Field(0.01, ge=0)
    """Decoupled weight decay, for matrices."""
    warmup: float = Field(0.1, ge=0, lt=1)
    """The share of training over which the rates rise; they then fall linearly to zero."""
    label_smoothing: float = Field(0.1, ge=0, lt=1)
    """Probability spread over the wrong tokens."""
    checkpoints: int = Field(10, ge=1)
    """How many times dev loss is measured and a resumable checkpoint is saved."""
    warm_start: bool = False
    """Start from the current release's weights, and keep its tokenizer."""
    seed: int = Field(1, ge=0, lt=2**31)
    """Seeds the weights, the batch order and dropout."""


class DecodingSettings(Section):
    """Beam search. These are written into the bundle."""

    beam: int = Field(4, ge=1, le=64)
    """Hypotheses kept at each step; 1 is greedy search."""
    alpha: float = Field(0.7, ge=0, le=2)
    """Hypotheses are compared by log probability / length ** alpha."""
