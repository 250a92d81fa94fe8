"""The train stage."""

from pathlib import Path

from pocketmt.config.model import ModelSettings
from pocketmt.config.training import TrainingSettings
from pocketmt.store import Summary
from tasks.caching import cached_stage, checkpoint_for
from tasks.dashboard import progress_bar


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
        variants=variants,
        frozen_share=frozen_share,
        start_from=start_from,
        checkpoint=checkpoint_for(out),
        on_progress=progress_bar("training-progress"),
    )


@cached_stage()
def take_weights(trained: Path, out: Path) -> Summary:
    """Take the weights that another machine trained."""
    from pocketmt.training.handover import take_weights

    return take_weights(trained, out)
