"""All settings together, and those that say where and when work is done."""

from typing import Literal

from pydantic import Field

from pocketmt.config.base import Section
from pocketmt.config.data import AblationSettings, CorpusSettings, ValidationSettings
from pocketmt.config.locations import is_starter
from pocketmt.config.model import (
    AdaptationSettings,
    AugmentationSettings,
    BaseSettings,
    EmbeddingSettings,
    ModelSettings,
    TextSettings,
    TrainingSettings,
)
from pocketmt.config.release import (
    EvaluationSettings,
    ExportSettings,
    ReleaseSettings,
    TuningSettings,
)

FORMAT_VERSION = 1
PROJECT_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
Preset = Literal["smoke", "laptop", "general", "full"]


class ArrivalSettings(Section):
    """Waiting for corpus files that are still being copied."""

    quiet_seconds: float = Field(3, ge=0)
    """How long a file must be unchanged before it is read."""
    patience_minutes: float = Field(30, ge=0)
    """How long to wait for that before the run fails."""


class ClusterSettings(Section):
    """Where independent jobs run: trainings, and the work on files and shards."""

    scheduler: str | None = None
    """A Dask scheduler's address, such as tcp://host:8786. By default they run here."""
    processes: int | None = Field(None, ge=1)
    """How many run here at once. By default one a core, as far as memory allows."""


class Settings(Section):
    """All the settings of a run."""

    format_version: int = FORMAT_VERSION
    """The version of this file's format."""
    preset: Preset | None = None
    """`smoke`, `laptop`, `general` or `full`. By default `smoke` for the starter corpus; for any
    other, the model and its training are chosen from the data."""
    project: str | None = Field(None, pattern=PROJECT_NAME)
    """Whose held-out sentences and releases these are. By default the language pair."""
    corpus: CorpusSettings = CorpusSettings()
    arrival: ArrivalSettings = ArrivalSettings()
    validation: ValidationSettings = ValidationSettings()
    ablation: AblationSettings = AblationSettings()
    base: BaseSettings = BaseSettings()
    text: TextSettings = TextSettings()
    augmentation: AugmentationSettings = AugmentationSettings()
    embeddings: EmbeddingSettings = EmbeddingSettings()
    model: ModelSettings = ModelSettings()
    training: TrainingSettings = TrainingSettings()
    adaptation: AdaptationSettings = AdaptationSettings()
    decoding: TuningSettings = TuningSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    export: ExportSettings = ExportSettings()
    release: ReleaseSettings = ReleaseSettings()
    cluster: ClusterSettings = ClusterSettings()

    @property
    def uses_starter(self) -> bool:
        """Whether it trains on the starter corpus, which a base with a domain only scores on."""
        is_implied = (
            self.base.model and self.corpus.domain and "paths" not in self.corpus.model_fields_set
        )
        return is_starter(self.corpus.paths) and not is_implied

    @property
    def project_name(self) -> str:
        """`project`, or else the language pair. The starter corpus gets a project of its own."""
        pair = f"{self.corpus.source}-{self.corpus.target}"
        if self.uses_starter:
            return self.project or ("starter" if pair == "es-en" else f"starter-{pair}")
        return self.project or pair
