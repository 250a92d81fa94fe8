"""`preview` and `text`: what the pipeline makes of a file, or of one sentence."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pocketmt.errors import InputError
from pocketmt.reports.tables import Table
from pocketmt_cli import options
from pocketmt_cli.console import (
    JsonOption,
    WorkspaceOption,
    err,
    json_text,
    out,
    print_json,
    print_table,
    workspace_folder,
)

if TYPE_CHECKING:
    from pocketmt.config.data import CorpusSettings
    from pocketmt.corpus.reading import Reading
    from pocketmt.corpus.sources import Part

_SHOWN_UNREADABLE = 10
# JSON allows these unescaped, but they cannot be seen, or look like line ends.
_INVISIBLE = {point: f"\\u{point:04x}" for point in (0xA0, 0x200B, 0x2028, 0x2029, 0xFEFF)}


def preview(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(help=options.CORPUS_HELP)],
    limit: Annotated[int, typer.Option(min=0, help="How many pairs to print; 0 for all.")] = 20,
    source: options.SourceOption = None,
    target: options.TargetOption = None,
    columns: options.ColumnsOption = None,
    file_format: options.FormatOption = None,
    encoding: options.EncodingOption = None,
    delimiter: options.DelimiterOption = None,
    quoting: options.QuotingOption = None,
    sheet: options.SheetOption = None,
    keep_unapproved: options.KeepUnapprovedOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print a corpus's pairs as JSON lines, and say how the files were read."""
    from pocketmt.corpus.reading import no_pairs
    from pocketmt.corpus.rows import Unreadable
    from pocketmt.corpus.sources import resolve

    settings = options.corpus_settings(
        paths=files,
        source=source,
        target=target,
        columns=columns,
        format=file_format,
        encoding=encoding,
        delimiter=delimiter,
        quoting=quoting,
        sheet=sheet,
        keep_unapproved=keep_unapproved,
    )
    parts = resolve(settings, workspace_folder(context, workspace) / "data" / "raw")
    printed, set_aside, first = 0, 0, None
    for corpus, reading in _readings(parts, settings):
        for row in reading.rows:
            if isinstance(row, Unreadable):
                set_aside, first = set_aside + 1, first or row.describe()
                if set_aside <= _SHOWN_UNREADABLE:
                    place = f"{Path(row.file or reading.name).name}, line {row.line}"
                    reading.notes.append(f"Set aside {place} ({row.reason}): {row.text[:60]!r}")
                continue
            _print_pair(row.source, row.target)
            printed += 1
            if printed == limit:
                break
        sys.stdout.flush()
        if reading.notes:
            err.print("\n  ".join([f"{Path(reading.name).name} (corpus {corpus})", *reading.notes]))
        if printed == limit > 0:
            break
    if not printed:
        raise no_pairs(", ".join(str(x) for part in parts for x in part.files), set_aside, first)
    if set_aside > _SHOWN_UNREADABLE:
        err.print(f"{set_aside:,} rows were set aside in all; `pocketmt check` lists them.")


def _readings(parts: "list[Part]", settings: "CorpusSettings") -> "Iterator[tuple[str, Reading]]":
    """Each file's corpus and rows. A part with nothing to read is skipped as ingest skips it."""
    from pocketmt.corpus.reading import Reading, read_files
    from pocketmt.corpus.rows import WARNING, NotACorpus, NothingToRead

    for part in parts:
        try:
            for reading in read_files(part.files, part.reading(settings)):
                yield part.corpus, reading
        except NothingToRead as error:
            if len(parts) == 1 or (part.is_named and isinstance(error, NotACorpus)):
                raise
            yield part.corpus, Reading(str(part.files[0]), notes=[f"{WARNING}skipped. {error}"])


def _print_pair(source: str, target: str) -> None:
    line = json_text({"source": source, "target": target}, indent=None)
    # JSON is UTF-8 whatever the locale.
    sys.stdout.buffer.write(line.translate(_INVISIBLE).encode() + b"\n")


def text(
    sentence: Annotated[str, typer.Argument(help="In quotes.", show_default=False)],
    source: Annotated[
        str | None, typer.Option(metavar="LANG", help="Its language. Default: a guess.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show one sentence under each tokenizer and cleaning step."""
    from pocketmt.cleaning.registry import STEPS, clean_texts
    from pocketmt.corpus.languages import language_name

    # Bytes that are not UTF-8 arrive as halves of surrogate pairs, which cannot be printed.
    sentence = " ".join(sentence.encode(errors="replace").decode().split())
    if not sentence:
        raise InputError('There is no text. Give a sentence, as in: pocketmt text "No me gusta."')
    language = _choose_language(sentence, source)
    steps: dict[str, str | None] = {}
    tokenizers: dict[str, list[str]] = {}
    for name, step in STEPS.items():
        if step.kind == "tokenizer":
            tokenizers[name] = clean_texts([sentence], [name], language)[0].split()
        elif step.kind == "rewrite":
            steps[name] = (
                clean_texts([sentence], [name], language)[0] if step.knows(language) else None
            )
    if as_json:
        print_json(
            {"text": sentence, "language": language, "tokenizers": tokenizers, "steps": steps}
        )
        return
    unknown = f"(not for {language_name(language)})"
    out.print(f"Read as {language_name(language)}{'.' if source else '; --source overrides this.'}")
    print_table(Table(("Tokenizer", "Tokens"), [(n, " | ".join(t)) for n, t in tokenizers.items()]))
    results = [(name, unknown if result is None else result) for name, result in steps.items()]
    print_table(Table(("Step", "Result"), results))


def _choose_language(sentence: str, given: str | None) -> str:
    from pocketmt.config.data import CorpusSettings
    from pocketmt.corpus.detection import could_be, likeliest_language
    from pocketmt.corpus.languages import base_code, is_language

    if given:
        if not is_language(base_code(given)):
            raise InputError(f"--source {given} is not a language. Give a code such as es or en.")
        return base_code(given)
    # A few words could be in many languages, so prefer those of the default pair.
    likeliest, usual = likeliest_language([sentence]), CorpusSettings()
    possible = [each for each in (usual.target, usual.source) if could_be([sentence], each)]
    return possible[0] if possible and likeliest not in possible else likeliest
