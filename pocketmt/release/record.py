"""A numbered release on disk, and what is recorded of it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pydantic import BaseModel, Field

from pocketmt.corpus.languages import base_code
from pocketmt.corpus.results import CorpusResult
from pocketmt.errors import CheckFailed
from pocketmt.evaluation.results import CheckCounts, ComparedSet, CoveragePoint, SetScores
from pocketmt.export.results import ExportResult
from pocketmt.models.description import WEIGHTS_FILE, read_description
from pocketmt.pretrained.results import BaseRecord
from pocketmt.release.results import ComparisonResult, GeneralModel, VerdictResult
from pocketmt.runtime.checksums import damaged_files, read_checksums
from pocketmt.runtime.manifest import CHECKSUMS_FILE
from pocketmt.storage.files import damage_explained, read_record, read_table, write_json

if TYPE_CHECKING:
    import pandas as pd

    from pocketmt.corpus.twins import Digests

FORMAT_VERSION = 1
_RECORD = "release.json"
_DEV_COLUMNS = ["source", "target", "translation"]


class Comparison(BaseModel):
    """Dev chrF against another release, on sentences that neither trained on."""

    version: int | None
    """None for the model before adapting."""
    dev_set: int | None = None
    """The release whose dev set was used, if not the candidate's own."""
    sentences: int
    gain: float
    low: float
    high: float

    def result(self) -> ComparisonResult:
        """As plain JSON, for summaries and reports."""
        return cast(ComparisonResult, self.model_dump())


class Verdict(BaseModel):
    """The gate's decision, and the comparisons behind it."""

    reasons: list[str]
    """Why the gate refused; none if it passed."""
    comparisons: list[Comparison]
    earlier_sets: list[Comparison] = []
    """The same on the dev sets of earlier releases."""
    before_adapting: Comparison | None = None
    """On the domain's dev set, for a first adapted release."""
    general: list[Comparison] = []
    """On dev sets of general text, for an adapted release."""
    margin: float
    general_margin: float | None = None
    new_subject: bool = False
    """The user said that earlier releases' dev sets no longer count."""

    def result(self) -> VerdictResult:
        """As plain JSON, for summaries and reports."""
        return cast(VerdictResult, self.model_dump())

    def sets_the_bar(self, best: int | None) -> bool:
        """Whether its release, once promoted, replaces `best` as the one to beat."""
        gains = {each.version: each.gain for each in self.comparisons}
        return self.new_subject or bool(self.reasons) or gains.get(best or 0, 0) >= 0


class Lineage(BaseModel):
    """What a release was made from: data, settings, code and libraries."""

    data: dict[str, str]
    """SHA-256 of each corpus file, any vector file, and of the training and held-out tables."""
    corpora: list[CorpusResult] = Field([])
    """Each corpus's name, credit, licence and version. Empty in releases that predate names."""
    settings: dict[str, Any]
    pocketmt: str
    code: str
    """A digest of the source of the stages that made the release."""
    libraries: dict[str, str | None]
    recipe: str
    """A digest of all that training was given, apart from the weights it started from."""
    warm_start: int | None
    base: BaseRecord | None = None


class Facts(BaseModel):
    """What a run knows of its candidate before the gate has judged it."""

    identity: str
    """Equal for candidates that would make the same bundle."""
    model_digest: str
    """Equal for bundles that translate alike, whatever their Swift sources and model card."""
    source: str
    target: str
    credit: str | None
    rows: dict[str, int]
    cleaning: list[str]
    training: dict[str, Any]
    export: ExportResult
    metrics: dict[str, SetScores]
    """For `dev` and `test`; if it is adapted, also `general_test` and a sample of `general_dev`."""
    scoreboard: list[ComparedSet] = []
    behaviour: dict[str, CheckCounts] = {}
    """On dev. Empty in releases that predate these checks."""
    reliable: CoveragePoint | None = None
    """The test translations that are marked reliable."""
    general_model: GeneralModel | None = None
    """None unless it is adapted to a domain."""
    lineage: Lineage


class Record(Facts):
    """The content of release.json."""

    format_version: int = FORMAT_VERSION
    version: int
    created: str
    verdict: Verdict


@dataclass(frozen=True)
class Release:
    """A release's folder, and its record."""

    folder: Path
    record: Record

    @classmethod
    def read(cls, folder: Path) -> Release:
        """Open a release's folder. Raises `Damaged` if its record cannot be read."""
        return cls(folder, read_record(folder / _RECORD, Record, FORMAT_VERSION, _cure(folder)))

    @classmethod
    def holding(cls, bundle: Path) -> Release | None:
        """The release that this bundle is still part of, if it is."""
        folder = bundle.resolve().parent
        return cls.read(folder) if bundle.name == "bundle" and (folder / _RECORD).exists() else None

    def save(self) -> None:
        """Write release.json."""
        write_json(self.folder / _RECORD, self.record.model_dump())

    @property
    def version(self) -> int:
        """Its number within the project, from 1."""
        return self.record.version

    @property
    def bundle(self) -> Path:
        """The Swift package."""
        return self.folder / "bundle"

    @property
    def archive(self) -> Path:
        """The zip of the bundle."""
        return (
            self.folder / f"pocketmt-{self.record.source}-{self.record.target}-{self.version}.zip"
        )

    @property
    def model(self) -> Path:
        """The Keras model, for a warm start."""
        return self.folder / "model"

    @property
    def dev(self) -> Path:
        """The table that `read_dev` reads."""
        return self.folder / "dev.parquet"

    @property
    def general_dev(self) -> Path:
        """The table that `read_general_dev` reads."""
        return self.folder / "general_dev.parquet" if self.record.general_model else self.dev

    @property
    def trained_on(self) -> Path:
        """The table that `read_trained_on` reads."""
        return self.folder / "trained_on.parquet"

    def translates(self, source: str, target: str) -> bool:
        """Whether it is for these languages, in any region or spelling of their tags."""
        own = self.record.source, self.record.target
        return list(map(base_code, own)) == [base_code(source), base_code(target)]

    def read_dev(self) -> pd.DataFrame:
        """Its dev set as `source` and `target`, with the saved packages' `translation`."""
        with damage_explained(self.dev, _cure(self.folder)):
            return read_table(self.dev, _DEV_COLUMNS)

    def read_general_dev(self) -> pd.DataFrame:
        """The same for general text: a sample of that set if it is adapted, or else its dev set."""
        with damage_explained(self.general_dev, _cure(self.folder)):
            return read_table(self.general_dev, _DEV_COLUMNS)

    def read_trained_on(self) -> Digests:
        """The twin digests of every sentence that its weights have been trained on."""
        with damage_explained(self.trained_on, _cure(self.folder)):
            return read_table(self.trained_on, ["twin"]).twin.to_numpy()

    def check_tables(self) -> None:
        """Raise if it could not be compared with. It reads only the tables' footers."""
        import pyarrow.parquet as pq

        tables = {self.dev: _DEV_COLUMNS, self.general_dev: _DEV_COLUMNS, self.trained_on: ["twin"]}
        for path, columns in tables.items():
            with damage_explained(path, _cure(self.folder)):
                list(map(pq.read_schema(path).field, columns))

    def check_model(self) -> None:
        """Raise if its Keras model could not be loaded."""
        import h5py

        read_description(self.model)
        path = self.model / WEIGHTS_FILE
        with damage_explained(path), h5py.File(path) as weights:
            weights["vars"]

    def bundle_damage(self) -> dict[str, str]:
        """What is wrong with each file of the bundle that is not as it was sealed."""
        try:
            return damaged_files(self.bundle, read_checksums(self.bundle / CHECKSUMS_FILE))
        except (OSError, ValueError):
            return {CHECKSUMS_FILE: "cannot be read"}

    def require_intact_bundle(self) -> None:
        """Raise if a file of the bundle is not as it was sealed."""
        if damaged := self.bundle_damage():
            raise CheckFailed(
                f"{self.bundle / min(damaged)} is not as released. "
                f"Restore the bundle from {self.archive}."
            )


def _cure(folder: Path) -> str:
    return (
        f"Restore it from a backup. To do without the release, delete {folder}; if it is current, "
        "first go to another with `pocketmt releases rollback` or `promote`."
    )
