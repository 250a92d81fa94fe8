"""The steps from cleaned text to token ids: vocabulary, encoding and embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from flows.run import Run
from pocketmt.config.model import TRAINING_METHODS
from pocketmt.config.settings import Settings
from pocketmt.embeddings.results import EmbeddingsResult
from pocketmt.vocabulary.results import EncodingResult, VocabularyResult
from tasks import vocabulary as stages
from tasks.caching import Input, Result


@dataclass(frozen=True)
class Tokenized:
    """The results of the vocabulary and embeddings stages."""

    tokens: Result[VocabularyResult]
    matrix: Result[EmbeddingsResult]
    files: list[Input]
    """The user's files that were read, such as word vectors."""


def prepare_tokens(
    run: Run,
    settings: Settings,
    train: Input,
    dev: Input,
    rewrites: Sequence[str] = (),
    keep: Input | None = None,
) -> Tokenized:
    """Run the vocabulary and embeddings stages. `keep` is an earlier text.json to reuse."""
    chosen, languages = settings.embeddings, (settings.corpus.source, settings.corpus.target)
    source, target = _vectors(chosen.vectors), _vectors(chosen.target_vectors)
    treebank = Input.of(Path(settings.text.tagger)) if settings.text.tagger else None
    # Only the word tokenizer reads these, so keep them out of the other tokenizers' cache keys.
    word_inputs = {
        "source_language": languages[0],
        "treebank": treebank,
        "source_vectors": source if isinstance(source, Input) else None,
        "target_vectors": target if isinstance(target, Input) else None,
        "extra_words": chosen.extra_words,
    }
    tokens = run.stage(
        stages.vocabulary,
        train=train,
        dev=dev,
        rewrites=rewrites,
        settings=settings.text.model_copy(update={"tagger": None}),
        keep=keep,
        augmentation=settings.augmentation,
        **(word_inputs if settings.text.tokenizer == "word" else {}),
    )
    matrix = run.stage(
        stages.embeddings,
        text=tokens["text.json"],
        vocabulary=tokens["vocabulary.parquet"],
        train=train if source or target else None,
        train_ids=tokens["train_ids.parquet"] if source or target else None,
        vectors=source,
        target_vectors=target,
        unknown=chosen.unknown,
        width=settings.model.width,
        seed=settings.training.seed,
        languages=languages,
    )
    files = [each for each in (source, target, treebank) if isinstance(each, Input)]
    return Tokenized(tokens, matrix, files)


def _vectors(value: str | None) -> Input | str | None:
    return Input.of(Path(value)) if value and value not in TRAINING_METHODS else value


def encode_domain(
    run: Run, tokenized: Tokenized, rows: Input, dev: Input
) -> Result[EncodingResult]:
    """Encode the domain's training rows and dev set with the vocabulary of the general text."""
    return run.stage(
        stages.encode_domain,
        text=tokenized.tokens["text.json"],
        rows=rows,
        dev=dev,
        max_length=run.settings.text.max_length,
        augmentation=run.settings.augmentation,
    )
