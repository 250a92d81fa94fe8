from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from pocketmt.config.base import Section

Format = Literal[
    "tsv", "csv", "aligned", "jsonl", "parquet", "xlsx",
    "tmx", "xliff", "po", "xcstrings", "strings",
]  # fmt: skip
Quoting = Literal["spreadsheet", "none"]
_Language = Annotated[str, Field(pattern=r"^\w[\w-]+$")]
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}


class CorpusSettings(Section):
    """Where the sentence pairs are, and how to read them."""

    paths: tuple[str, ...] = ("starter",)
    """Files, folders, globs, URLs, `starter` or `tatoeba`."""
    dev: str | None = None
    """A dev set of your own. By default one is split from the corpus."""
    test: str | None = None
    """A test set of your own. By default one is split from the corpus."""
    source: _Language = "es"
    """The language to translate from."""
    target: _Language = "en"
    """The language to translate into."""
    columns: str | None = None
    """The source and target columns, by name or by number from 1, such as `2,1`."""
    format: Format | None = None
    """The files' format. By default their names and first bytes tell."""
    encoding: str | None = None
    """The text encoding, if it is not UTF-8, UTF-16 with a byte-order mark or Windows-1252."""
    delimiter: str | None = None
    """What separates columns: `tab`, `comma`, `semicolon`, `pipe` or the characters themselves."""
    quoting: Quoting | None = None
    """`spreadsheet` if quotes wrap fields, `none` if they are text. By default the file tells."""
    sheet: str | None = None
    """The one worksheet to read. By default, every visible sheet that holds pairs."""

    @field_validator("columns")
    @classmethod
    def _two_columns(cls, value: str | None) -> str | None:
        if value is not None:
            names = [name.strip() for name in value.split(",")]
            if len(names) != 2 or names[0] == names[1] or "" in names or "0" in names:
                raise ValueError("give two different names, or numbers from 1, such as 2,1")
        return value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, value: str | None) -> str | None:
        try:
            "a".encode(value or "utf-8")
        except LookupError:
            raise ValueError("give a text encoding, such as utf-8, cp1251 or gb18030") from None
        return value

    @field_validator("delimiter")
    @classmethod
    def _delimiter_itself(cls, value: str | None) -> str | None:
        if value is None:
            return None
        if not value or set(value) & set('"\r\n'):
            raise ValueError("give tab, comma, semicolon, pipe, or characters other than quotes")
        return _DELIMITER_NAMES.get(value.lower(), value)

    @model_validator(mode="after")
    def _two_languages(self) -> Self:
        if self.source.casefold() == self.target.casefold():
            raise ValueError(f"--source and --target are both {self.source}; give two languages")
        return self
