"""The flags of every command that reads a corpus. Each sets the corpus setting of its name."""

from typing import Annotated, Any

import typer
from pydantic import ValidationError

from pocketmt.config.corpus import CorpusSettings
from pocketmt.errors import InputError


def _option(flag: str, metavar: str, help_text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help_text, rich_help_panel="Reading the corpus")


SourceOption = Annotated[
    str | None, _option("--source", "LANG", "The language to translate from. Default: es.")
]
TargetOption = Annotated[
    str | None, _option("--target", "LANG", "The language to translate into. Default: en.")
]
ColumnsOption = Annotated[
    str | None,
    _option("--columns", "A,B", "The source and target columns, by name or by number from 1."),
]
FormatOption = Annotated[
    str | None,
    _option(
        "--format",
        "NAME",
        "tsv, csv, aligned, jsonl, parquet, xlsx, tmx, xliff, po, xcstrings or strings.",
    ),
]
EncodingOption = Annotated[
    str | None, _option("--encoding", "NAME", "The text encoding, such as cp1251 or gb18030.")
]
DelimiterOption = Annotated[
    str | None, _option("--delimiter", "TEXT", "tab, comma, semicolon, pipe, or the characters.")
]
QuotingOption = Annotated[
    str | None,
    _option("--quoting", "KIND", "spreadsheet if quotes wrap fields, none if they are text."),
]
SheetOption = Annotated[str | None, _option("--sheet", "NAME", "The one worksheet to read.")]


def corpus_settings(**flags: Any) -> CorpusSettings:
    """Settings from the flags that were given, for a command that reads no config file."""
    try:
        return CorpusSettings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        flag = f"--{problem['loc'][0]} {problem['input']}: " if problem["loc"] else ""
        raise InputError(f"{flag}{problem['msg'].removeprefix('Value error, ')}.") from None
