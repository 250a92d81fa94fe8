"""The stages from cleaned text to a trained model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pocketmt.config.model import (
    AugmentationSettings,
    ModelSettings,
    TextSettings,
    TrainingSettings,
)
from pocketmt.embeddings.results import EmbeddingsResult
from pocketmt.training.results import TrainingResult
from pocketmt.vocabulary.results import VocabularyResult
from pocketmt_prefect.dashboard import progress_bar
from tasks.caching import cached_stage, checkpoint_for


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


@cached_stage("tensorflow", "keras")
def train(
    train_ids: Path,
    variants: Path,
    dev_ids: Path,
    matrix: Path,
    frozen_share: float,
    model: ModelSettings,
    max_length: int,
    settings: TrainingSettings,
    start_from: Path | None,
    out: Path,
) -> TrainingResult:
    """Train the translator, resuming from a checkpoint if an earlier attempt left one."""
    from pocketmt.training.stage import train

    return train(
        train_ids,
        dev_ids,
        matrix,
        model,
        max_length,
        settings,
        out,
        variants=variants,
        frozen_share=frozen_share,
        start_from=start_from,
        checkpoint=checkpoint_for(out),
        on_progress=progress_bar("training-progress"),
    )


@cached_stage()
def take_weights(trained: Path, out: Path) -> TrainingResult:
    """Import the weights that another machine trained."""
    from pocketmt.training.handover import take_weights

    return take_weights(trained, out)
