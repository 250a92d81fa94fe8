"""All settings together, and those that say where and when work is done."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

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


def check_schedule(when: str) -> str:
    """Return `when`, or raise `ValueError` unless it is a cron line, seconds or `off`."""
    from cronsim import CronSim, CronSimError

    if when != "off" and not (when.isdecimal() and int(when) > 0):
        try:
            CronSim(when, datetime.now(UTC))
        except CronSimError as error:
            raise ValueError(
                f"give a cron line such as '0 2 * * 0', a number of seconds, or off ({error})"
            ) from None
    return when


_When = Annotated[str, AfterValidator(check_schedule)]


class ScheduleSettings(Section):
    """When `pocketmt up` starts each flow: a cron line in UTC, a number of seconds, or `off`."""

    data_quality: _When | None = None
    """By default as in prefect.yaml: daily at 01:00."""
    retrain: _When | None = None
    """By default as in prefect.yaml: Sundays at 02:00."""
    ablation: _When | None = None
    """By default as in prefect.yaml: only when asked."""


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
    trainings: int | None = Field(None, ge=1)
    """How many of the workspace's runs train at once on one machine; the others wait. By default
    one for each 6 GB of memory."""


class Settings(Section):
    """All the settings of a run."""

    format_version: int = FORMAT_VERSION
    """The version of this file's format."""
    preset: Preset | None = None
    """`smoke`, `laptop`, `general` or `full`. By default `smoke` for the starter corpus; for any
    other, the model and its training are chosen from the data."""
    project: str | None = Field(None, pattern=PROJECT_NAME)
    """Whose held-out sentences and releases these are. By default the language pair. In a file
    that lists `projects`, the one that commands use without `--project`."""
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
    schedule: ScheduleSettings = ScheduleSettings()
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
