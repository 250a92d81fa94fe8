"""The settings of the stages that take a trained model to a release."""

from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from pocketmt.config.base import Section
from pocketmt.errors import InputError

WIDEST_BEAM = 64
Precision = Literal["float32", "float16", "int8", "palette6", "palette4"]


class DecodingSettings(Section):
    """The parameters of one beam search. These are written into the bundle."""

    beam: int = Field(4, ge=1, le=WIDEST_BEAM)
    """Hypotheses kept at each step; 1 is greedy search."""
    alpha: float = Field(0.7, ge=0, le=2)
    """Hypotheses are compared by log probability / length ** alpha."""


class TuningSettings(Section):
    """Beam search. Whatever is left unset is chosen on dev, and written into the bundle."""

    beam: int | None = Field(None, ge=1, le=WIDEST_BEAM)
    """Hypotheses kept at each step; 1 is greedy search. By default chosen on dev."""
    alpha: float | None = Field(None, ge=0, le=2)
    """Hypotheses are compared by log probability / length ** alpha. By default chosen on dev."""
    max_slowdown: float = Field(1.5, ge=1)
    """The latency budget of that choice: decoder calls, as a multiple of greedy search's."""

    @field_validator("beam", "alpha", mode="before")
    @classmethod
    def _auto_is_unset(cls, value: Any) -> Any:
        return None if value == "auto" else value


class EvaluationSettings(Section):
    """What is scored besides dev and test. None of it affects a choice or the gate."""

    test_sets: dict[str, str] = Field(default_factory=dict)
    """More files of pairs, by name, such as `{flores: data/flores.es}`."""
    baselines: dict[str, str] = Field(default_factory=dict)
    """Other systems' translations. `evaluation.baselines.NAME` is a file of sources and their
    translations; `evaluation.baselines.NAME.SET` has a line for each pair of a supplied set."""

    @field_validator("test_sets")
    @classmethod
    def _names_are_free(cls, sets: dict[str, str]) -> dict[str, str]:
        if taken := sets.keys() & {"dev", "test"}:
            raise ValueError(
                f"the name {min(taken)} is reserved for the run's own set; choose another"
            )
        return sets


class ExportSettings(Section):
    """The Core ML packages."""

    precision: Literal["auto"] | Precision = "auto"
    """How weights are stored. `auto` takes the smallest that stays within `max_chrf_loss`."""
    max_chrf_loss: float = Field(0.3, ge=0)
    """The dev chrF that `auto` may give up, against float32."""
    rows: int = Field(4, ge=1, le=64)
    """Hypotheses that one decoder call advances. A wider beam takes several calls."""
    glossary: str | None = None
    """A file of terms and sentences with the translations that they must get. The bundle has it."""
    min_confidence: float = Field(0.6, ge=0, le=1)
    """A translation with less confidence is not marked reliable."""
    word_embedding: bool = False
    """Put the model's word vectors in the bundle, ready for `MLWordEmbedding`."""


class ReleaseSettings(Section):
    """The gate that a candidate must pass, and where a promoted release goes."""

    margin: float = Field(0.5, ge=0)
    """The dev chrF that a candidate may lose, against the current and the best earlier release."""
    general_margin: float = Field(1, ge=0)
    """With a domain, the chrF that it may lose on general text, beyond the noise of the dev set."""
    min_chrf: float = Field(0, ge=0, le=100)
    """The lowest dev chrF that may be promoted."""
    max_megabytes: float = Field(25, gt=0)
    """The size budget of both packages together."""
    must_keep: str | None = None
    """A file of pairs that every release must translate exactly so."""
    publish: str | None = None
    """A folder or s3:// location that gets each promoted bundle, and a latest.json."""
    signing_keys: tuple[str, ...] = ()
    """Files from `pocketmt releases keygen`. Each signs what goes to `publish`, so that apps can
    update their model. List two while replacing one."""
    git: str | None = None
    """A git repository that gets each promoted bundle as a tagged commit."""
    data_credit: str | None = None
    """The corpus's licence and attribution, for the model card."""

    @field_validator("publish", "git")
    @classmethod
    def _holds_no_secret(cls, address: str | None) -> str | None:
        parts = urlsplit(address or "")
        if parts.password or parts.query or (parts.username and parts.scheme != "ssh"):
            raise ValueError(
                "this address is stored with the project, so it may not hold a password or token; "
                "use the AWS_* variables, an SSH key or a git credential helper"
            )
        return address

    @field_validator("signing_keys")
    @classmethod
    def _names_files(cls, paths: tuple[str, ...]) -> tuple[str, ...]:
        # Not a ValueError, whose message would show the value.
        if any("PRIVATE KEY" in path for path in paths):
            raise InputError(
                "release.signing_keys is stored with the project, so give the path of the key's "
                "file, not the key."
            )
        return paths
