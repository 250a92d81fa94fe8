"""The `translate` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from pocketmt.config.release import WIDEST_BEAM
from pocketmt.errors import InputError
from pocketmt_cli import console
from pocketmt_cli.console import JsonOption, ProjectOption, WorkspaceOption, err
from pocketmt_cli.lines import as_text, line_batches, output_stream, write_line
from pocketmt_cli.options import GlossaryOption
from pocketmt_cli.translators import (
    BeamOption,
    BundleOption,
    Engine,
    EngineOption,
    chosen_bundle,
    load_translator,
    widened,
)

if TYPE_CHECKING:
    from pocketmt.runtime.translation import Translation
    from pocketmt.runtime.translator import BaseTranslator, Translator

_MOST_MAPS = 8
_DOUBTS = {
    "target_language": "already in the target language, and left as it came",
    "other_language": "in another language, and left as it came",
    "low_confidence": "low confidence",
    "unknown_word": "an unknown word was kept, in case it is a name",
    "item_misplaced": "a name, number or other item may be out of place",
    "number_changed": "a number or currency may have changed",
    "markup_moved": "markup may be around the wrong words",
}


def translate(
    context: typer.Context,
    text: Annotated[
        list[str] | None,
        typer.Argument(help="Default: each line of standard input, or a prompt."),
    ] = None,
    input_file: Annotated[
        Path | None, typer.Option("--input", metavar="FILE", help="Translate each line of FILE.")
    ] = None,
    output_file: Annotated[
        Path | None, typer.Option("--output", metavar="FILE", help="Default: standard output.")
    ] = None,
    n_best: Annotated[
        int,
        typer.Option(min=1, max=WIDEST_BEAM, help="Give up to this many translations, best first."),
    ] = 1,
    scores: Annotated[
        bool, typer.Option("--scores", help="Print each score too. Nearer 0 is better.")
    ] = False,
    attention: Annotated[
        Path | None,
        typer.Option(metavar="FILE.png", help="Draw the attention of TEXT's translation."),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--source", "--from", metavar="LANG", help="With only --target, it is detected."
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            "--target",
            "--to",
            metavar="LANG",
            help="Choose among all projects, or a package's pairs.",
        ),
    ] = None,
    glossary: GlossaryOption = None,
    bundle: BundleOption = None,
    beam: BeamOption = None,
    engine: EngineOption = Engine.packages,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Translate with the current release, or with the models for two languages."""
    if text and input_file:
        raise InputError("Both TEXT and --input were given. Leave out one of them.")
    if attention and not (text and attention.suffix.lower() == ".png"):
        raise InputError('--attention needs a .png file and TEXT: --attention map.png "Some text."')
    if beam and beam < n_best:
        raise InputError(f"A beam of {beam} cannot hold {n_best} translations. Leave out --beam.")
    if (source or target) and (engine is Engine.keras or attention):
        raise InputError(
            "--engine keras and --attention need one model. Choose it with --project or --bundle, "
            "and leave out --source and --target."
        )
    argument = _decode(os.fsencode(" ".join(text))) if text else None
    if source or target:
        from pocketmt_cli.languages import by_language, open_library

        library = open_library(bundle, console.workspace_folder(context, workspace), project)
        translator = by_language(library, (source, target), beam, n_best, glossary)
    else:
        chosen = chosen_bundle(context, bundle, project, workspace)
        direct = load_translator(*chosen, beam, engine, glossary)
        if attention and argument is not None:
            _draw_attention(direct, argument, attention)
        translator = widened(direct, n_best)

    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    with output_stream(output_file) as output:
        writer = _Writer(translator, n_best, scores, as_json, output)
        if argument is not None:
            writer.write_text(argument)
        elif is_interactive and not (input_file or output_file or as_json):
            _prompt(writer)
        else:
            with input_file.open("rb") if input_file else nullcontext(sys.stdin.buffer) as file:
                writer.write_lines(line_batches(file))
        writer.finish()
    if writer.unreadable:
        console.json_was_printed = as_json and not output_file
        raise InputError(writer.error_message())


@dataclass
class _Writer:
    """Translates texts and writes the results, as lines or as one JSON document."""

    translator: BaseTranslator
    n_best: int
    scores: bool
    as_json: bool
    output: BinaryIO
    entries: list[dict[str, object]] = field(default_factory=list)
    unreadable: list[int] = field(default_factory=list)

    def write_text(self, source: str) -> None:
        self._write(source, self.translator.n_best(source, self.n_best), "The text", "")
        self.output.flush()

    def write_lines(self, batches: Iterable[list[bytes]]) -> None:
        """Translate each line. One that is not UTF-8 is copied, so the output stays aligned."""
        number = 0
        for batch in batches:
            sources = [as_text(line) for line in batch]
            found = self.translator.n_best_many([each or "" for each in sources], self.n_best)
            for line, source, results in zip(batch, sources, found, strict=True):
                number += 1
                prefix = f"{number}\t" if self.n_best > 1 else ""
                if source is None:
                    self._copy(line, number, prefix)
                else:
                    self._write(source, results, f"Line {number}", prefix)
            self.output.flush()

    def finish(self) -> None:
        if self.as_json:
            error = {"error": self.error_message()} if self.unreadable else {}
            document = console.json_text({"translations": self.entries} | error)
            self.output.write(f"{document}\n".encode())
            self.output.flush()

    def error_message(self) -> str:
        first, *others = self.unreadable
        which = f"Line {first} and {len(others):,} more are" if others else f"Line {first} is"
        return f"{which} not UTF-8, and left untranslated. Convert the input with iconv."

    def _write(self, source: str, results: list[Translation], what: str, prefix: str) -> None:
        best = results[0]
        if best.was_split:
            err.print(f"{what} has a sentence too long for the model; it was translated in parts.")
        if best.was_truncated:
            err.print(f"{what}'s translation reached the length limit; its end may be missing.")
        doubts = [_DOUBTS[each] for each in best.warnings if each in _DOUBTS]
        if doubts and not self.as_json:
            err.print(f"{what}: {'; '.join(doubts)}.", style="dim")
        if self.as_json:
            ranked = {"n_best": list(map(asdict, results))} if self.n_best > 1 else {}
            self.entries.append({"source": source, **asdict(best), **ranked})
            return
        for each in results:
            score = f"{each.score:.3f}\t" if self.scores else ""
            write_line(self.output, f"{prefix}{score}{each.text}".encode())

    def _copy(self, line: bytes, number: int, prefix: str) -> None:
        self.unreadable.append(number)
        if self.as_json:
            self.entries.append({"source": line.decode(errors="replace"), "text": None})
        else:
            write_line(self.output, prefix.encode() + b"\t" * self.scores + line)


def _prompt(writer: _Writer) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401 (adds line editing and history to `input`)

    err.print("Type some text and press Enter. Press Ctrl-D to quit.", style="dim")
    while True:
        try:
            writer.write_text(_decode(os.fsencode(input("> "))))
        except (InputError, UnicodeError) as error:
            err.print(f"Error: {error}", style="red")
        except KeyboardInterrupt:
            print()
        except EOFError:
            print()
            return


def _decode(typed: bytes) -> str:
    if (text := as_text(typed)) is None:
        raise InputError("The text is not UTF-8. Set your terminal to UTF-8, or use iconv.")
    return text


def _draw_attention(translator: Translator, text: str, path: Path) -> None:
    from pocketmt.evaluation.attention import attention_maps
    from pocketmt.reports.attention_plot import save_attention

    maps = attention_maps(translator, text)
    if not maps:
        raise InputError(
            "There is nothing to draw: this architecture has no attention, or the text has no "
            "words to translate. Leave out --attention."
        )
    if len(maps) > _MOST_MAPS:
        err.print(f"Only the first {_MOST_MAPS} of {len(maps)} sentences are drawn.")
    save_attention(maps[:_MOST_MAPS], path)
