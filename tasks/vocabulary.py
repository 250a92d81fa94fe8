"""The stages from cleaned text to token ids and the initial embeddings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.embeddings.results import EmbeddingsResult
from pocketmt.vocabulary.results import LearnedResult, ShardResult, VocabularyResult
from tasks.caching import cached_stage

_TOKENIZERS = ("sentencepiece", "nltk", "simplemma", "babel")


@cached_stage(*_TOKENIZERS)
def vocabulary(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    settings: TextSettings,
    keep: Path | None,
    augmentation: AugmentationSettings,
    held_out: Sequence[Path],
    raise_length: bool,
    languages: Sequence[str],
    out: Path,
    words: Mapping[str, Any] | None = None,
) -> VocabularyResult:
    """Learn the tokenizer from the training rows, and turn text into ids."""
    from pocketmt.embeddings.word_resources import load_word_resources
    from pocketmt.vocabulary.stage import vocabulary

    resources = load_word_resources(**words) if words else None
    more = (keep, augmentation, resources, held_out, raise_length, languages)
    return vocabulary(train, dev, rewrites, settings, out, *more)


@cached_stage(*_TOKENIZERS)
def learn_vocabulary(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    settings: TextSettings,
    keep: Path | None,
    augmentation: AugmentationSettings,
    raise_length: bool,
    languages: Sequence[str],
    out: Path,
    words: Mapping[str, Any] | None = None,
) -> LearnedResult:
    """Learn the tokenizer from a sample of a large training set."""
    from pocketmt.embeddings.word_resources import load_word_resources
    from pocketmt.vocabulary.stage import learn

    resources = load_word_resources(**words) if words else None
    more = (keep, augmentation, resources, raise_length, languages)
    return learn(train, dev, rewrites, settings, out, *more)


@cached_stage()
def encode_shard(
    learned: Path, train: Path, groups: Sequence[int], held_out: Sequence[Path], out: Path
) -> ShardResult:
    """Turn some row groups of the training set into ids."""
    from pocketmt.vocabulary.stage import encode_shard

    return encode_shard(learned, train, groups, held_out, out)


@cached_stage()
def join_shards(
    learned: Path, summary: LearnedResult, shards: Sequence[Path], out: Path
) -> VocabularyResult:
    """Join the encoded shards into the tables that training reads."""
    from pocketmt.vocabulary.stage import join_shards

    return join_shards(learned, summary, shards, out)


@cached_stage("scikit-learn", "scipy", "nltk", "simplemma", "gensim")
def embeddings(
    text: Path,
    vocabulary: Path,
    train: Path | None,
    train_ids: Path | None,
    vectors: Any,
    target_vectors: Any,
    unknown: str,
    width: int,
    seed: int,
    languages: Sequence[str],
    out: Path,
) -> EmbeddingsResult:
    """Make the embedding matrix that training starts from."""
    from pocketmt.embeddings.stage import embeddings

    more = (languages, target_vectors, unknown, train, train_ids)
    return embeddings(text, vocabulary, vectors, width, seed, out, *more)
