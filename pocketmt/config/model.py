"""The settings that decide a model's weights."""

from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from pocketmt.config.base import Section

Link = Literal["case", "spelling", "lemma", "stem", "ngrams"]
Contractions = Literal["whole", "treebank", "before", "after", "apart"]
Copying = Literal["attention", "order", "none"]

_SIZES = {
    "char": {"max_length": 160},
    "byte": {"max_length": 160},
    "word": {"vocabulary_size": 16000},
}
TRAINING_METHODS = ("svd", "word2vec")


class TextSettings(Section):
    """How text becomes token ids."""

    tokenizer: Literal["bpe", "char", "byte", "word", "unigram"] = "bpe"
    """`bpe` (subwords, with byte fallback), `char`, `byte` or `word`. A Marian base brings its
    `unigram`."""
    vocabulary_size: int = Field(4000, ge=32, le=64000)
    """The most tokens to learn, both sides together. For `word`, 16000 by default. A Marian base
    is trimmed to it only if it is set."""
    min_count: int = Field(2, ge=1)
    """For `char` and `word`: anything seen fewer times than this in training gets no token."""
    max_length: int = Field(64, ge=8, le=512)
    """Tokens a sentence, the stop token included. By default the least that fits the rows, from
    64 (160 for `char` and `byte`) to 256."""
    contractions: Contractions | None = None
    """For `word`: `whole`, `treebank` (do n't), `before` (don 't), `after` (l' eau) or `apart`.
    By default each side is split as its vector file is, or else `whole`."""
    unknown_chain: tuple[Link, ...] = ("case", "lemma")
    """For `word`: how to map an unknown word to a known one, tried in order. Choose from `case`,
    `lemma`, `spelling`, `stem` and `ngrams`."""
    unknown_tags: bool = True
    """For `word`: read a word that stays unknown as <UNK_NOUN>, <UNK_VERB>..., not as <UNK>."""
    tagger: str | None = None
    """A CoNLL-U file to train the source's tagger on. By default word endings decide."""
    copying: Copying = "attention"
    """For `word`: which source word takes the place of an <UNK>: `attention`, `order` or `none`."""

    @model_validator(mode="wrap")
    @classmethod
    def _sizes_that_suit_the_tokenizer(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        if not isinstance(given, dict):
            return validate(given)
        sizes = _SIZES.get(str(given.get("tokenizer")), {})
        settings = validate(sizes | given)
        # They are only defaults, so the data may still decide.
        settings.model_fields_set.difference_update(sizes.keys() - given.keys())
        return settings

    @model_validator(mode="after")
    def _room_for_bytes(self) -> "TextSettings":
        if self.tokenizer in ("bpe", "byte") and self.vocabulary_size < 400:
            raise ValueError(
                f"vocabulary_size ({self.vocabulary_size}) must be at least 400 for "
                f"{self.tokenizer}, which has a token for each byte"
            )
        return self

    @field_validator("unknown_chain", mode="before")
    @classmethod
    def _links(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = [name.strip(" \"'") for name in given.strip("[]").split(",")]
        # The exact word is always tried first, so naming it changes nothing.
        return [name for name in given or () if name not in ("", "exact")]


class AugmentationSettings(Section):
    """Training on text as people type it. Each figure is a share of the rows of an epoch."""

    enabled: bool = True
    """Whether to do any of it."""
    phone: float = Field(0.1, ge=0, le=1)
    """Lower case, no accents and no marks at either end, all at once."""
    capitals: float = Field(0.02, ge=0, le=1)
    """Lower case, Title Case, or one word in CAPITALS."""
    accents: float = Field(0.02, ge=0, le=1)
    """No accents."""
    end_marks: float = Field(0.03, ge=0, le=1)
    """No ¿ or ¡."""
    typos: float = Field(0.02, ge=0, le=1)
    """One letter dropped, doubled, swapped or replaced."""
    names: float = Field(0.12, ge=0, le=1)
    """Of the rows with a name on both sides: a made-up name, so that the model learns to copy."""
    protected: float = Field(0.08, ge=0, le=1)
    """Placeholders for protected items, so that the model learns where they belong."""
    seed: int = Field(1, ge=0, lt=2**31)
    """Seeds which rows are changed, and how."""


class EmbeddingSettings(Section):
    """Where the embedding table starts."""

    vectors: str | None = None
    """Source vectors: a file (fastText, GloVe, word2vec), or `svd` or `word2vec` to train them."""
    target_vectors: str | None = None
    """The same for the target side. A side with none starts at random."""
    frozen: float = Field(0.0, ge=0, le=1)
    """The share of training for which those vectors are frozen: 0 fine-tunes, 1 freezes."""
    extra_words: int = Field(0, ge=0, le=200_000)
    """For `word`: add this many of the source file's commonest words that the vocabulary lacks."""
    unknown: Literal["random", "mean", "part_of_speech"] = "random"
    """A token with no vector starts at `random`, at the `mean`, or at its `part_of_speech`'s."""


class ModelSettings(Section):
    """The network."""

    architecture: str = "hybrid"
    """`hybrid`, `transformer`, the recurrent `lstm`, `bigru` and `attention`, or a plug-in's.
    `marian` comes only from a base."""
    width: int = Field(128, ge=8)
    """The size of embeddings and hidden states."""
    heads: int = Field(4, ge=1)
    """Attention heads, in `hybrid` and `transformer`."""
    encoder_layers: int = Field(3, ge=1)
    """Layers that read the source. The recurrent architectures always have one."""
    decoder_layers: int = Field(2, ge=1)
    """Layers that write the target. The recurrent architectures always have one."""
    feed_forward_ratio: int = Field(4, ge=1)
    """The feed-forward size, in widths, in `hybrid` and `transformer`."""
    distance_bias: bool = False
    """Make attention favour nearby words, which speeds learning. By default on for `hybrid` and
    `transformer`, unless a warm start's release has it off."""
    dropout: float = Field(0.0, ge=0, lt=1)
    """The dropout rate. It helps from about ten epochs on."""
    recurrent_dropout: float = Field(0.0, ge=0, lt=1)
    """Dropout of a recurrent architecture's state, the same units at every position."""
    one_hot: bool = False
    """Give a recurrent architecture one-hot tokens and no embedding table. For characters."""
    activation: Literal["relu", "swish", "gelu"] = "relu"
    """For `marian`, from its checkpoint: the feed-forward activation."""
    scale_embeddings: bool = True
    """For `marian`, from its checkpoint: whether embeddings are multiplied by √width."""

    @model_validator(mode="after")
    def _fit_a_transformer(self) -> Self:
        if self.architecture not in ("hybrid", "transformer"):
            return self
        for name in ("recurrent_dropout", "one_hot"):
            if getattr(self, name):
                raise ValueError(
                    f"{self.architecture} has no {name}. Leave it out, or choose the architecture "
                    "lstm, bigru or attention"
                )
        if self.width % (2 * self.heads):
            raise ValueError(
                f"width ({self.width}) must be a multiple of twice the heads ({self.heads})"
            )
        return self


class BaseSettings(Section):
    """A model to start from."""

    model: str | None = None
    """A project, `PROJECT:N`, a release's folder, a Marian folder, or `OWNER/NAME[@REVISION]` on
    huggingface.co."""
    credit: str | None = None
    """Its makers and licence, for the model card. By default from the model's own README."""


class TrainingSettings(Section):
    """The training recipe."""

    epochs: float | None = Field(None, gt=0)
    """Passes over the training set. If set, it replaces `steps`."""
    steps: int = Field(1800, ge=0)
    """Batches to train on. With 0, a base model is shipped as it is."""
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
    """Multiply matrices in bfloat16. By default where the GPU or CPU is built for it."""
    sampled_softmax: float = Field(1.0, gt=0, le=1)
    """On a CPU, a step scores its targets' tokens and only this share of the other tokens."""
    checkpoints: int = Field(10, ge=1)
    """How many times dev loss is measured and a resumable checkpoint is saved."""
    patience: int | None = Field(None, ge=1)
    """Stop early after this many checkpoints without a lower dev loss."""
    warm_start: bool = False
    """Start from the current release's weights, and keep its tokenizer."""
    seed: int = Field(1, ge=0, lt=2**31)
    """Seeds the weights, the batch order and dropout."""


class AdaptationSettings(Section):
    """Adapting the general model to `corpus.domain`. What is not here is as in `training`."""

    steps: int | None = Field(None, ge=0)
    """Batches to train on. By default a few passes over the domain, in a few minutes."""
    batch_tokens: int = Field(4000, ge=32)
    """Tokens in a batch."""
    general_share: float = Field(0.5, ge=0, lt=1)
    """The share of general text in the batches, so that little is forgotten."""
    rate: float = Field(0.1, gt=0)
    """The peak learning rates, as a multiple of those in `training`."""
    dropout: float = Field(0.0, ge=0, lt=1)
    """The dropout rate, unless `model.dropout` is higher."""
