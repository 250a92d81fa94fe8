"""The stages from cleaned text to token ids and the initial embeddings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pocketmt.config.model import AugmentationSettings, TextSettings
from pocketmt.embeddings.results import EmbeddingsResult
from pocketmt.vocabulary.results import EncodingResult, VocabularyResult
from tasks.caching import cached_stage


@cached_stage("sentencepiece", "nltk", "simplemma")
def vocabulary(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    settings: TextSettings,
    keep: Path | None,
    augmentation: AugmentationSettings,
    out: Path,
    source_language: str = "",
    treebank: Path | None = None,
    source_vectors: Path | None = None,
    target_vectors: Path | None = None,
    extra_words: int = 0,
) -> VocabularyResult:
    """Learn the tokenizer from the training rows, and turn text into ids."""
    from pocketmt.embeddings.word_resources import load_word_resources
    from pocketmt.vocabulary.stage import vocabulary

    resources = load_word_resources(
        source_language, treebank, source_vectors, target_vectors, extra_words
    )
    return vocabulary(train, dev, rewrites, settings, out, keep, augmentation, resources)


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


@cached_stage()
def encode_domain(
    text: Path,
    rows: Path,
    dev: Path,
    max_length: int,
    augmentation: AugmentationSettings,
    out: Path,
) -> EncodingResult:
    """Turn the domain's rows into ids, with the vocabulary of the general text."""
    from pocketmt.vocabulary.stage import vocabulary

    settings = TextSettings(max_length=max_length)
    result = vocabulary(rows, dev, [], settings, out, text, augmentation)
    return {"max_length": max_length, "rows": result["rows"], "left_out": result["left_out"]}
