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
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a commented pocketmt.yaml, and data checks that you can edit."""
    from flows.settings import given
    from pocketmt.config.loading import CONFIG_FILE, load_settings
    from pocketmt.config.locations import resolve_locations
    from pocketmt.config.template import config_template
    from pocketmt.project.workspace import Workspace
    from pocketmt.quality.suites import write_builtin_suites

    opened = Workspace(workspace_folder(context, workspace))
    config, suites = opened.root / CONFIG_FILE, opened.root / _SUITES
    if config.exists():
        raise InputError(f"{config} already exists. Rename or delete it to get a new one.")
    flags = given(
        corpus__paths=corpus,
        corpus__domain=domain,
        preset=preset,
        corpus__source=source,
        corpus__target=target,
    )
    chosen = resolve_locations(flags, Path.cwd()) | {"validation.suites": _SUITES}
    settings = load_settings(None, chosen, opened.root)

    opened.raw_data.mkdir(parents=True, exist_ok=True)
    if not suites.exists():
        write_builtin_suites(suites)
    config.write_text(config_template(settings, chosen, opened.root), "utf-8")
    if as_json:
        print_json({"config": str(config), "suites": str(suites)})
    else:
        out.print(f"Wrote {config}, and the data checks in {suites}.")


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
