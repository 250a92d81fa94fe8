"""The stages from token ids to a trained model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pocketmt.config.data import MixStage
from pocketmt.config.model import AdaptationSettings, ModelSettings, TrainingSettings
from pocketmt.pretrained.results import ImportResult
from pocketmt.training.results import TrainingResult
from pocketmt_prefect.dashboard import progress_bar
from tasks.caching import cached_stage, checkpoint_for


@cached_stage("tensorflow", "keras", "sentencepiece", "babel")
def import_base(
    files: Sequence[Path],
    tables: Sequence[Path],
    languages: Sequence[str],
    most: int | None,
    out: Path,
) -> ImportResult:
    """Turn a Marian checkpoint into a model and a text contract."""
    from pocketmt.pretrained.stage import import_checkpoint

    return import_checkpoint(files[0].parent, tables, languages, most, out)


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
    mix: Sequence[MixStage],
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
        mix=mix,
        start_from=start_from,
        checkpoint=checkpoint_for(out),
        on_progress=progress_bar("training-progress"),
    )


@cached_stage("tensorflow", "keras")
def adapt(
    general_model: Path,
    general: Sequence[Path],
    domain: Sequence[Path],
    dev_ids: Path,
    max_length: int,
    weights: Mapping[str, float],
    training: TrainingSettings,
    settings: AdaptationSettings,
    frozen_matrix: Path | None,
    out: Path,
) -> TrainingResult:
    """Train the general model further on the domain's pairs, mixed with general ones."""
    from pocketmt.training.adaptation import adapt
    from pocketmt.training.token_store import IdTables

    return adapt(
        general_model,
        IdTables(*general),
        IdTables(*domain),
        dev_ids,
        max_length,
        weights,
        training,
        settings,
        out,
        checkpoint=checkpoint_for(out),
        on_progress=progress_bar("adaptation-progress"),
        frozen_matrix=frozen_matrix,
    )


@cached_stage()
def take_weights(trained: Path, out: Path) -> TrainingResult:
    """Import the weights that another machine trained."""
    from pocketmt.training.handover import take_weights

    return take_weights(trained, out)
