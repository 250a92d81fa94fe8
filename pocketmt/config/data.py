"""The settings of the stages that read, check and clean a corpus."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, field_validator, model_validator

from pocketmt.config.base import Section

Quoting = Literal["spreadsheet", "none"]
READING_OPTIONS = (
    "columns",
    "format",
    "encoding",
    "delimiter",
    "quoting",
    "sheet",
    "keep_unapproved",
)
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}


def _two_columns(value: str) -> str:
    names = [name.strip() for name in value.split(",")]
    if len(names) != 2 or names[0] == names[1] or "" in names or "0" in names:
        raise ValueError("give two different names, or numbers from 1, such as 2,1")
    return value


def _known_encoding(value: str) -> str:
    try:
        "a".encode(value or "utf-8")
    except LookupError:
        raise ValueError("give a text encoding, such as utf-8, cp1251 or gb18030") from None
    return value


def _delimiter_itself(value: str) -> str:
    if not value or set(value) & set('"\r\n'):
        raise ValueError("give tab, comma, semicolon, pipe, or characters other than quotes")
    return _DELIMITER_NAMES.get(value.lower(), value)


_Language = Annotated[str, Field(pattern=r"^\w[\w-]+$")]
_Columns = Annotated[str, AfterValidator(_two_columns)]
_Encoding = Annotated[str, AfterValidator(_known_encoding)]
_Delimiter = Annotated[str, AfterValidator(_delimiter_itself)]


class NamedCorpus(Section):
    """One corpus's attribution, and reading options that override the corpus-wide ones."""

    columns: _Columns | None = None
    format: str | None = None
    encoding: _Encoding | None = None
    delimiter: _Delimiter | None = None
    quoting: Quoting | None = None
    sheet: str | None = None
    keep_unapproved: bool | None = None
    credit: str | None = None
    licence: str | None = None


class MixStage(Section):
    """A change to the mix of corpora, part of the way through training."""

    start: float = Field(ge=0, lt=1)
    """The share of the training steps that come before it."""
    weights: dict[str, NonNegativeFloat]
    """Each corpus's share of the batches from then on."""


class CorpusSettings(Section):
    """Where the sentence pairs are, and how to read them."""

    paths: tuple[str, ...] = ("starter",)
    """General text: files, folders, globs, URLs, `opus:CORPUS`, `starter` or `tatoeba`. Write
    `NAME=X` to make X one corpus of that name."""
    domain: tuple[str, ...] = ()
    """Pairs of the app's own kind of text, written as in `paths`. The model is adapted to them."""
    monolingual: tuple[str, ...] = ()
    """Files of text with no translation, in either language, each as `[NAME=]FILE`. A teacher
    translates them into pairs for the domain, or else for the general text."""
    teachers: tuple[str, ...] = ()
    """What translates them, one a direction: a model, as for `base.model`, or `command:PROGRAM
    ARGUMENTS`. Put `LANGUAGE=` before a command to say what it reads."""
    text_column: str | None = None
    """The column of a monolingual table, by name. By default the one with the most text."""
    teacher_minutes: float = Field(30, gt=0)
    """How long a command may take over 5,000 sentences before it is stopped."""
    dev: str | None = None
    """A dev set of your own. By default one is split from the domain, or else from the corpus."""
    test: str | None = None
    """A test set of your own. By default one is split from the domain, or else from the corpus."""
    general_dev: str | None = None
    """A dev set of general text, to use beside a domain. By default it is split from the corpus."""
    general_test: str | None = None
    """The same for the general test set."""
    source: _Language = "es"
    """The language to translate from."""
    target: _Language = "en"
    """The language to translate into."""
    columns: _Columns | None = None
    """The source and target columns, by name or by number from 1, such as `2,1`."""
    format: str | None = None
    """`tsv`, `csv`, `aligned`, `jsonl`, `parquet`, `xlsx`, `tmx`, `xliff`, `po`, `xcstrings`,
    `strings`, `stringsdict`, `android`, `json`, `yaml`, `properties`, `keyed-table` or a plug-in's
    reader. By default it is detected from names and first bytes."""
    encoding: _Encoding | None = None
    """The text encoding, if it is not UTF-8, UTF-16 with a byte-order mark or Windows-1252."""
    delimiter: _Delimiter | None = None
    """What separates columns: `tab`, `comma`, `semicolon`, `pipe` or the characters themselves."""
    quoting: Quoting | None = None
    """`spreadsheet` if quotes wrap fields, `none` if they are text. By default it is detected."""
    sheet: str | None = None
    """The one worksheet to read. By default, every visible sheet that holds pairs."""
    keep_unapproved: bool = False
    """Whether to keep translations that their file marks as draft, fuzzy, rejected or not yet
    approved."""
    named: dict[str, NamedCorpus] = Field({})
    """`corpus.named.NAME.X` sets `credit`, `licence`, `columns`, `format`, `encoding`,
    `delimiter`, `quoting`, `sheet` or `keep_unapproved` for one corpus."""
    weights: dict[str, NonNegativeFloat] = Field({})
    """`corpus.weights.NAME` is that corpus's share of the batches."""
    stages: tuple[MixStage, ...] = ()
    """Later mixes, such as `[{start: 0.8, weights: {news: 0.5}}]` for the last fifth of
    training."""

    def reading(self, name: str | None = None) -> "CorpusSettings":
        """Only what shapes the rows of the corpus `name`: the languages and its reading options."""
        shared = self.model_dump(include={"source", "target", *READING_OPTIONS})
        own = self.named.get(name or "", NamedCorpus())
        options = own.model_dump(include=set(READING_OPTIONS), exclude_none=True)
        return CorpusSettings(paths=(), **shared | options)

    @field_validator("stages")
    @classmethod
    def _in_order(cls, stages: tuple[MixStage, ...]) -> tuple[MixStage, ...]:
        if any(first.start >= second.start for first, second in pairwise(stages)):
            raise ValueError("each stage must start after the one before it")
        return stages

    @model_validator(mode="after")
    def _two_languages(self) -> Self:
        if self.source.casefold() == self.target.casefold():
            raise ValueError(f"--source and --target are both {self.source}; give two languages")
        return self

    @model_validator(mode="after")
    def _one_general_set(self) -> Self:
        for name in ("dev", "test"):
            if getattr(self, name) and getattr(self, f"general_{name}") and not self.domain:
                raise ValueError(
                    f"with no --domain, --{name} and corpus.general_{name} both name the general "
                    f"{name} set; give one of them"
                )
        return self


class ValidationSettings(Section):
    """Data checks and the held-out sets."""

    dev_size: int = Field(2000, ge=10)
    """Rows to hold out initially for tuning; at most a tenth of the corpus, or 15% of a domain."""
    test_size: int = Field(3000, ge=10)
    """Rows to hold out initially for the reported scores, with the same limits."""
    suites: str | None = None
    """A folder of edited Great Expectations suites. `pocketmt init` writes the built-in ones."""
    max_characters: int = Field(1000, ge=1)
    """A row with a longer side is flagged."""
    max_length_ratio: float = Field(2.0, gt=1)
    """A row is flagged if one side is this many times longer than is usual beside the other."""
    language_margin: float = Field(1.0, gt=0)
    """How clearly a side must read as another language to be flagged. Higher flags fewer."""
    misalignment_probability: float = Field(0.5, gt=0, le=1)
    """A row is flagged if it is more likely than this to be misaligned."""


class ProxySettings(Section):
    """The small translator that each arm trains. It has 2 encoder layers and 1 decoder layer."""

    steps: int = Field(1000, ge=1)
    """Batches to train on, the same for every arm."""
    batch_tokens: int = Field(1000, ge=32)
    """Tokens in a batch."""
    width: int = Field(64, ge=8, multiple_of=8)
    """The size of embeddings and hidden states."""
    vocabulary_size: int = Field(1500, ge=400, le=64000)
    """The most tokens to learn."""


class AblationSettings(Section):
    """The experiment that decides how the training text is cleaned."""

    enabled: bool = True
    """Whether `pocketmt run` runs it."""
    steps: tuple[str, ...] = ()
    """Cleaning steps to try. With no `steps` or `arms`, `ablate` tries all, and `run` a few."""
    design: Literal["one_at_a_time", "leave_one_out"] = "one_at_a_time"
    """Try each step alone (`one_at_a_time`), or on top of all the others (`leave_one_out`)."""
    arms: tuple[str, ...] = ()
    """Combinations to try against no cleaning, each written as lowercase+strip_accents."""
    force: tuple[str, ...] = ()
    """Cleaning steps to apply whatever the experiment says."""
    candidates: int = Field(1, ge=0)
    """How many rewrites `run` tries by itself: those that change the most rows."""
    seeds: int | None = Field(None, ge=2)
    """Trainings for each arm. By default 2 in `run`, and 3 in `ablate`."""
    min_share: float = Field(0.02, ge=0, le=1)
    """An arm that changes less than this share of the rows is reported, and not trained."""
    reuse: bool = True
    """Whether `run` keeps the project's last verdict while the corpus has not drifted."""
    proxy: ProxySettings = ProxySettings()
