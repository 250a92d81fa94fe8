"""`pocketmt preview`: the pairs as ingest reads them."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from flows.cli import corpus_options as options
from flows.cli.console import WorkspaceOption, err, json_text, workspace_folder

_SHOWN_UNREADABLE = 10
# JSON allows these unescaped, but they cannot be seen, or pass for line ends.
_INVISIBLE = {point: f"\\u{point:04x}" for point in (0xA0, 0x200B, 0x2028, 0x2029, 0xFEFF)}


def preview(
    context: typer.Context,
    files: Annotated[
        list[str], typer.Argument(help="Files, folders, globs, URLs, `starter` or `tatoeba`.")
    ],
    limit: Annotated[int, typer.Option(min=0, help="How many pairs to print; 0 for all.")] = 20,
    source: options.SourceOption = None,
    target: options.TargetOption = None,
    columns: options.ColumnsOption = None,
    file_format: options.FormatOption = None,
    encoding: options.EncodingOption = None,
    delimiter: options.DelimiterOption = None,
    quoting: options.QuotingOption = None,
    sheet: options.SheetOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print a corpus's pairs as JSON lines, and say how the files were read."""
    from pocketmt.corpus.reading import no_pairs, read_files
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
    )
    paths = resolve(settings, workspace_folder(context, workspace) / "data" / "raw").corpus
    printed, set_aside, first = 0, 0, None
    for reading in read_files(paths, settings):
        for row in reading.rows:
            if isinstance(row, Unreadable):
                set_aside, first = set_aside + 1, first or row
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
            err.print("\n  ".join([Path(reading.name).name, *reading.notes]))
        if printed == limit > 0:
            break
    if not printed:
        raise no_pairs(", ".join(map(str, paths)), set_aside, first)
    if set_aside > _SHOWN_UNREADABLE:
        err.print(f"{set_aside:,} rows were set aside in all; `pocketmt check` lists them.")


def _print_pair(source: str, target: str) -> None:
    line = json_text({"source": source, "target": target}, indent=None)
    # JSON is UTF-8 whatever the locale.
    sys.stdout.buffer.write(line.translate(_INVISIBLE).encode() + b"\n")
