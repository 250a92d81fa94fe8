"""The commands that look after a workspace: `init` and `clean`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pocketmt.errors import InputError
from pocketmt_cli import options
from pocketmt_cli.console import JsonOption, WorkspaceOption, out, print_json, workspace_folder
from pocketmt_cli.options import CorpusOption, PresetOption

_SUITES = "suites"


def init(
    context: typer.Context,
    corpus: CorpusOption = None,
    domain: options.DomainOption = None,
    preset: PresetOption = None,
    source: options.SourceOption = None,
    target: options.TargetOption = None,
    project: Annotated[
        str | None, typer.Option(help="Add this project, to have several in the workspace.")
    ] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a commented pocketmt.yaml and data checks that you can edit, or add a project."""
    from flows.settings import given
    from pocketmt.config.adding import add_project
    from pocketmt.config.loading import CONFIG_FILE, load_settings
    from pocketmt.config.locations import resolve_locations
    from pocketmt.config.template import config_template
    from pocketmt.project.workspace import Workspace
    from pocketmt.quality.suites import write_builtin_suites

    opened = Workspace(workspace_folder(context, workspace))
    config, suites = opened.root / CONFIG_FILE, opened.root / _SUITES
    is_new = not config.exists()
    if not (is_new or project):
        raise InputError(
            f"{config} already exists. Add a project to it with --project NAME, or rename or "
            "delete it to get a new one."
        )
    if project and not corpus:
        raise InputError(f"The project {project} needs a corpus. Give it as --corpus.")
    flags = given(
        corpus__paths=corpus,
        corpus__domain=domain,
        preset=preset,
        corpus__source=source,
        corpus__target=target,
    )
    chosen = resolve_locations(flags, Path.cwd())
    load_settings(None, chosen | given(project=project), opened.root)  # Before anything is written.

    if is_new:
        shared = ({} if project else chosen) | {"validation.suites": _SUITES}
        settings = load_settings(None, shared, opened.root)
        opened.raw_data.mkdir(parents=True, exist_ok=True)
        if not suites.exists():
            write_builtin_suites(suites)
        config.write_text(config_template(settings, shared, opened.root), "utf-8")
    listed = add_project(config, project, chosen) if project else []
    if as_json:
        print_json({"config": str(config), "suites": str(suites), "projects": listed})
        return
    if is_new:
        out.print(f"Wrote {config}, and the data checks in {suites}.")
    if project:
        out.print(f"Added {project}. The projects in {config} are now: {', '.join(listed)}.")


def clean(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Empty the cache.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only report what would be removed.")
    ] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove cached stages that no project's latest run used. Releases are never touched."""
    from pocketmt.project import cleanup
    from pocketmt.project.workspace import Workspace

    cleaned = cleanup.clean(Workspace(workspace_folder(context, workspace)), everything, dry_run)
    if as_json:
        print_json(asdict(cleaned) | {"dry_run": dry_run})
    else:
        verb = "Would remove" if dry_run else "Removed"
        out.print(f"{verb} {cleaned.stages} cached stages, {cleaned.bytes / 1e6:.1f} MB.")
