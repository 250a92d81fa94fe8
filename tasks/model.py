"""The stages from cleaned text to a scored bundle."""

from collections.abc import Sequence
from pathlib import Path

from pocketmt.config.export import ExportSettings
from pocketmt.config.model import DecodingSettings, ModelSettings, TextSettings, TrainingSettings
from pocketmt.store import Summary
from tasks.caching import cached_stage, checkpoint_for
from tasks.dashboard import progress_bar


@cached_stage("sentencepiece")
def vocabulary(
    train: Path,
    dev: Path,
    rewrites: Sequence[str],
    settings: TextSettings,
    keep: Path | None,
    out: Path,
) -> Summary:
    """Learn the tokenizer from the training rows, and turn text into ids."""
    from pocketmt.text.stage import vocabulary

    return vocabulary(train, dev, rewrites, settings, out, keep)


@cached_stage("scikit-learn", "nltk")
def embeddings(
    text: Path,
    vocabulary: Path,
    vectors: Path | None,
    width: int,
    seed: int,
    languages: Sequence[str],
    out: Path,
) -> Summary:
    """Make the embedding matrix that training starts from."""
    from pocketmt.embeddings.stage import embeddings

    return embeddings(text, vocabulary, vectors, width, seed, out, languages)


@cached_stage("tensorflow", "keras")
def train(
    train_ids: Path,
    dev_ids: Path,
    matrix: Path,
    model: ModelSettings,
    max_length: int,
    settings: TrainingSettings,
    start_from: Path | None,
    out: Path,
) -> Summary:
    """Train the translator, going on from a checkpoint if an earlier attempt left one."""
    from pocketmt.training.stage import train

    return train(
        train_ids,
        dev_ids,
        matrix,
        model,
        max_length,
        settings,
        out,
        start_from=start_from,
        checkpoint=checkpoint_for(out),
        on_progress=progress_bar("training-progress"),
    )


@cached_stage("tensorflow", "keras", "sacrebleu")
def evaluate(
    model: Path, text: Path, dev: Path, language: str, decoding: DecodingSettings, out: Path
) -> Summary:
    """Beam search over dev with the Keras model."""
    from pocketmt.evaluation.evaluate import evaluate

    return evaluate(model, text, dev, language, decoding, out)


@cached_stage("tensorflow", "keras", "coremltools", "sacrebleu", "scikit-learn")
def export(
    model: Path,
    text: Path,
    train: Path,
    dev: Path,
    swift: Sequence[Path],
    languages: Sequence[str],
    decoding: DecodingSettings,
    settings: ExportSettings,
    out: Path,
) -> Summary:
    """Convert to Core ML, choose a precision, and check the saved packages against Keras."""
    from pocketmt.export.stage import export

    # `swift` is only for the key: those files are copied into the bundle.
    source, target = languages
    return export(model, text, train, dev, source, target, decoding, settings, out)


@cached_stage("sacrebleu")
def score(bundle: Path, dev: Path, test: Path, language: str, out: Path) -> Summary:
    """Translate dev and test with the saved packages."""
    from pocketmt.evaluation.score import score

    return score(bundle, dev, test, language, out)
