"""The `package` command."""

from pathlib import Path
from typing import Annotated

import typer

from pocketmt.reports.tables import Table
from pocketmt.system.paths import user_path
from pocketmt.system.redaction import redact
from pocketmt_cli.console import JsonOption, WorkspaceOption, out, print_json, print_table
from pocketmt_cli.releases import open_registry


def package(
    context: typer.Context,
    projects: Annotated[
        list[str], typer.Argument(metavar="PROJECT...", help="One for each language pair.")
    ],
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier package.")
    ],
    git: Annotated[
        str | None,
        typer.Option(metavar="REPOSITORY", help="Also push the package there, under a new tag."),
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make one Swift package from the current releases of several projects."""
    from pocketmt.release.git import PackageRepository
    from pocketmt.release.package import pair_name, write_package

    repository = PackageRepository(git) if git else None
    releases = {x: open_registry(context, workspace, x).require_current() for x in projects}
    folder = user_path(output).resolve()
    write_package(releases, folder)
    versions = {pair_name(each): each.version for each in releases.values()}
    tag = repository.publish(folder, versions) if repository else None

    models = [
        {
            "project": name,
            "source": x.record.source,
            "target": x.record.target,
            "release": x.version,
        }
        for name, x in releases.items()
    ]
    if as_json:
        print_json({"package": str(folder), "models": models, "tag": tag})
        return
    rows = [tuple(map(str, each.values())) for each in models]
    print_table(Table(("Project", "From", "To", "Release"), rows))
    out.print(f"Wrote {folder}. Its golden cases pass.")
    if repository:
        out.print(f"Published: {tag} in {redact(repository.location)}")
