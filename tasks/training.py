"""The stages from token ids to a trained model."""

from pathlib import Path

from pocketmt.config.model import ModelSettings, TrainingSettings
from pocketmt.training.results import TrainingResult
from pocketmt_prefect.dashboard import progress_bar
from tasks.caching import cached_stage, checkpoint_for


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
