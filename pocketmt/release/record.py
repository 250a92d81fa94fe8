"""A numbered release on disk, and what is recorded of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pocketmt.store import read_versioned, write_json

FORMAT_VERSION = 1
_RECORD = "release.json"


class Comparison(BaseModel):
    """Dev chrF against another release, on sentences that neither trained on."""

    version: int
    sentences: int
    gain: float
    low: float
    high: float


class Verdict(BaseModel):
    reasons: list[str]
    """Why the gate refused; none if it passed."""
    comparisons: list[Comparison]
    margin: float


class Lineage(BaseModel):
    data: dict[str, str]
    """SHA-256 of each corpus file, any vector file, and of the train, dev and test tables."""
    settings: dict[str, Any]
    pocketmt: str
    code: str
    """A digest of the source of the stages that made the release."""
    libraries: dict[str, str | None]
    recipe: str
    """A digest of all that training was given, apart from the weights it started from."""
    warm_start: int | None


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
    export: dict[str, Any]
    metrics: dict[str, Any]
    lineage: Lineage


class Record(Facts):
    format_version: int = FORMAT_VERSION
    version: int
    created: str
    verdict: Verdict


@dataclass(frozen=True)
class Release:
    folder: Path
    record: Record

    @classmethod
    def read(cls, folder: Path) -> "Release":
        return cls(folder, Record(**read_versioned(folder / _RECORD, FORMAT_VERSION)))

    @classmethod
    def holding(cls, bundle: Path) -> "Release | None":
        """The release that this bundle is still part of, if it is."""
        folder = bundle.resolve().parent
        return cls.read(folder) if bundle.name == "bundle" and (folder / _RECORD).exists() else None

    def save(self) -> None:
        write_json(self.folder / _RECORD, self.record.model_dump())

    @property
    def version(self) -> int:
        return self.record.version

    @property
    def bundle(self) -> Path:
        return self.folder / "bundle"

    @property
    def archive(self) -> Path:
        return (
            self.folder / f"pocketmt-{self.record.source}-{self.record.target}-{self.version}.zip"
        )

    @property
    def model(self) -> Path:
        """The Keras model, for a warm start."""
        return self.folder / "model"

    @property
    def dev(self) -> Path:
        return self.folder / "dev.parquet"

    @property
    def trained_on(self) -> Path:
        return self.folder / "trained_on.parquet"
