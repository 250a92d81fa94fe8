"""`pocketmt embeddings`: commands that explore word vectors."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pocketmt.errors import InputError
from pocketmt.reports.tables import Table
from pocketmt.system.paths import user_path
from pocketmt_cli.console import (
    JsonOption,
    ProjectOption,
    WorkspaceOption,
    err,
    out,
    print_json,
    print_table,
)
from pocketmt_cli.releases import open_registry

if TYPE_CHECKING:
    from pocketmt.embeddings.queries import Match, Space

app = typer.Typer(help="Explore a vector file, or what a release learned.", no_args_is_help=True)

_FIRST = 200_000

VectorsOption = Annotated[
    Path | None, typer.Option(help="A fastText, GloVe or word2vec file, instead of a release.")
]
ReleaseOption = Annotated[int | None, typer.Option(help="Default: the current release.")]
LimitOption = Annotated[int, typer.Option(min=1, help="How many words to show.")]
FirstOption = Annotated[int, typer.Option(min=0, help="Search only the first N words; 0 for all.")]


@app.command()
def neighbours(
    context: typer.Context,
    word: str,
    limit: LimitOption = 10,
    first: FirstOption = _FIRST,
    vectors: VectorsOption = None,
    release: ReleaseOption = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the words nearest to a word."""
    from pocketmt.embeddings import queries

    space = _open_space(context, vectors, release, project, workspace, first)
    _print_matches(queries.neighbours(space, word, limit), as_json)


@app.command()
def similarity(
    context: typer.Context,
    word: str,
    other: str,
    vectors: VectorsOption = None,
    release: ReleaseOption = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show two words' cosine similarity, and their distance, which is 1 − cosine."""
    from pocketmt.embeddings import queries

    cosine = queries.similarity(
        _open_space(context, vectors, release, project, workspace), word, other
    )
    if as_json:
        print_json({"cosine": round(cosine, 4), "distance": round(1 - cosine, 4)})
    else:
        out.print(f"Cosine {cosine:.4f}, distance {1 - cosine:.4f}")


@app.command()
def analogy(
    context: typer.Context,
    a: str,
    b: str,
    c: str,
    limit: LimitOption = 5,
    first: FirstOption = _FIRST,
    vectors: VectorsOption = None,
    release: ReleaseOption = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """A is to B as C is to what? For example: man king woman."""
    from pocketmt.embeddings import queries

    space = _open_space(context, vectors, release, project, workspace, first)
    _print_matches(queries.analogy(space, a, b, c, limit), as_json)


@app.command()
def plot(
    context: typer.Context,
    words: list[str],
    output: Annotated[Path, typer.Option(help="A .png, .svg or .pdf file to write.")],
    vectors: VectorsOption = None,
    release: ReleaseOption = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Plot words in two dimensions, by PCA."""
    from pocketmt.embeddings.queries import look_up
    from pocketmt.reports.vector_plot import plot_words

    space = _open_space(context, vectors, release, project, workspace)
    drawn = plot_words(look_up(space, words), output)
    if as_json:
        print_json({"output": str(output.resolve()), **drawn})
    else:
        out.print(f"Plot: {output.resolve()}")


@app.command()
def gender(
    context: typer.Context,
    word_list: Annotated[
        str | None,
        typer.Option("--list", help="en, es or a file. Default: the one the vectors cover best."),
    ] = None,
    vectors: VectorsOption = None,
    release: ReleaseOption = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure how far occupation words lean towards women or men."""
    from pocketmt.embeddings.gender import probe_gender, word_lists

    lists = word_lists(word_list)
    result = probe_gender(_open_space(context, vectors, release, project, workspace), lists)
    if as_json:
        print_json(result)
        return
    rows = []
    for each in result["occupations"]:
        side = "women" if each["lean"] > 0 else "men"
        rows.append((each["word"], f"{each['lean']:+.3f}", side if each["notable"] else ""))
    print_table(Table((f"Occupation ({result['list']})", "Lean", "Towards"), rows))
    out.print(f"Neutral nouns lean by up to ±{result['threshold']:.3f} (two standard deviations).")
    if result["missing"]:
        out.print(f"Without a vector: {', '.join(result['missing'])}.")
    out.print(result["caveat"])


def _open_space(
    context: typer.Context,
    vectors: Path | None,
    release: int | None,
    project: str | None,
    workspace: Path | None,
    first: int = 0,
) -> Space:
    from pocketmt.embeddings.queries import FileSpace, TableSpace

    if vectors:
        if release is not None or project:
            raise InputError("Give either --vectors or a release (--release, --project).")
        return FileSpace(user_path(vectors), first or None)
    from pocketmt.release.vectors import release_vectors

    registry = open_registry(context, workspace, project)
    chosen = registry.require_current() if release is None else registry.get(release)
    err.print(f"Project {registry.project.name}, release {chosen.version}.", style="dim")
    return TableSpace(release_vectors(chosen), first or None)


def _print_matches(matches: list[Match], as_json: bool) -> None:
    if as_json:
        print_json({"matches": [{"word": w, "cosine": round(value, 4)} for w, value in matches]})
    else:
        print_table(Table(("Word", "Cosine"), [(w, f"{value:.4f}") for w, value in matches]))
