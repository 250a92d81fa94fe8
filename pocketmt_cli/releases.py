"""`releases` and `verify`: the registry, and checking a bundle."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pocketmt.errors import CheckFailed, InputError
from pocketmt.reports.run import wording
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
    workspace_folder,
)
from pocketmt_cli.scores import print_scoreboard

if TYPE_CHECKING:
    from pocketmt.config.release import ReleaseSettings
    from pocketmt.release.record import Release
    from pocketmt.release.registry import Registry

app = typer.Typer(help="List, compare, promote, roll back and sign releases.", no_args_is_help=True)

Version = Annotated[int, typer.Argument(help="A release's number.")]
OptionalVersion = Annotated[int | None, typer.Argument(help="Default: the current release.")]
KeyFile = Annotated[Path, typer.Argument(help="The private key's file.")]
_ENGINES = {
    "coreml": "Core ML",
    "interpreter": "the NumPy interpreter; run this on a Mac to use Core ML",
}


def open_registry(context: typer.Context, workspace: Path | None, project: str | None) -> Registry:
    """The registry of the project that a command's flags name, or of the default one."""
    from pocketmt.project.workspace import Workspace
    from pocketmt.release.registry import Registry

    return Registry(Workspace(workspace_folder(context, workspace)).existing_project(project))


@app.command("list")
def list_releases(
    context: typer.Context,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Every release of the project, rejected ones too."""
    from pocketmt.release.history import history

    registry = open_registry(context, workspace, project)
    past = history(registry)
    scores = past.chrf if past else {}
    releases = registry.releases()
    if as_json:
        listed = [
            _details(registry, each) | {"common_chrf": scores.get(each.version)}
            for each in releases
        ]
        common_set = past and past.model_dump(exclude={"chrf"})
        print_json(_state(registry) | {"common_set": common_set, "releases": listed})
        return
    rows = [
        (
            str(each.version),
            registry.status(each),
            each.record.created[:16].replace("T", " "),
            f"{scores[each.version]:.1f}" if each.version in scores else "",
            "{:.2f} MB {}".format(
                each.record.export["package_bytes"] / 1e6, each.record.export["precision"]
            ),
        )
        for each in releases
    ]
    print_table(Table(("Release", "Status", "Made (UTC)", "chrF", "Packages"), rows))
    if past and scores:
        out.print(wording.history_sentence(past.dev_set, past.sentences))
    _print_state(registry)


@app.command()
def show(
    context: typer.Context,
    version: OptionalVersion = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """A release's scores, verdict and lineage."""
    registry = open_registry(context, workspace, project)
    release = _named_or_current(registry, version)
    if as_json:
        print_json({"project": registry.project.name} | _details(registry, release))
        return
    record, lineage = release.record, release.record.lineage
    status = registry.status(release)
    out.print(f"{registry.project.name}, release {release.version}: {status}", style="bold")
    for reason in record.verdict.reasons:
        out.print(f"The gate refused it: {reason}")
    for sentence in wording.comparison_sentences(record.verdict.result()):
        out.print(sentence)
    print_scoreboard(record.scoreboard)
    print_table(wording.scores_table(record.metrics))
    print_table(wording.precision_table(record.export))
    out.print(f"Made      {record.created}, by pocketmt {lineage.pocketmt} ({lineage.code[:12]})")
    out.print(f"Cleaning  {', '.join(record.cleaning) or 'none'}")
    for name, digest in lineage.data.items():
        out.print(f"Data      {digest[:12]}  {name}")
    out.print(f"Bundle    {release.bundle}\nZip       {release.archive}")


@app.command()
def compare(
    context: typer.Context,
    old: Version,
    new: OptionalVersion = None,
    limit: Annotated[int, typer.Option(min=0, help="How many sentences to show.")] = 10,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Two releases on dev sentences that neither trained on, and those that changed most."""
    from pocketmt.release import comparison

    registry = open_registry(context, workspace, project)
    before, after = registry.get(old), _named_or_current(registry, new)
    rows = comparison.side_by_side(after.read_dev(), *map(comparison.System.of, (after, before)))
    if rows.empty:
        raise CheckFailed(f"Release {old} trained on every dev sentence of {after.version}.")
    gain = comparison.compare(rows, old).result()
    changes = [
        {
            "source": row.source,
            "reference": row.target,
            "old": row.other,
            "new": row.translation,
            "gain": row.gain,
        }
        for row in comparison.most_changed(rows, limit).itertuples()
    ]
    if as_json:
        versions = {"project": registry.project.name, "old": old, "new": after.version}
        print_json(versions | {"comparison": gain, "changes": changes})
        return
    out.print(f"{registry.project.name}, release {after.version}", style="bold")
    out.print(wording.comparison_sentence(gain))
    for change in changes:
        out.print(f"\n{change['source']}  ({change['gain']:+.0f} chrF)", style="bold")
        for label, key in (("reference", "reference"), (old, "old"), (after.version, "new")):
            out.print(f"  {label:>9}  {change[key]}")


@app.command()
def promote(
    context: typer.Context,
    version: Version,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a release current whatever the gate said, and end the hold of a rollback."""
    registry = open_registry(context, workspace, project)
    _require_sound(registry.get(version))
    registry.promote(version)
    _announce_and_publish(registry, "promoted", f"Release {version} was promoted by hand.", as_json)


@app.command()
def rollback(
    context: typer.Context,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go back to the release that was current before, and hold it until `promote`."""
    registry = open_registry(context, workspace, project)
    previous = registry.previous()
    _require_sound(previous)
    registry.rollback()
    _announce_and_publish(
        registry, "rolled back", f"Rolled back to release {previous.version}.", as_json
    )


@app.command()
def publish(
    context: typer.Context,
    signing_key: Annotated[
        list[Path] | None,
        typer.Option(help="Sign with this key's file, now and from now on. Repeat it for several."),
    ] = None,
    project: ProjectOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Publish the current release again: after an upload that failed, or to sign it."""
    from pocketmt.config.release import ReleaseSettings

    registry = open_registry(context, workspace, project)
    registry.require_current()
    pointers = registry.pointers()
    if not (pointers.publish or pointers.git):
        raise InputError("No run has been given release.publish or release.git. Set one, and run.")
    settings = None
    if signing_key:
        if not pointers.publish:
            raise InputError("Only release.publish is signed, and no run has been given it.")
        paths = tuple(str(user_path(each).absolute()) for each in signing_key)
        settings = ReleaseSettings(publish=pointers.publish, git=pointers.git, signing_keys=paths)
    _publish(registry, as_json, settings)


@app.command()
def keygen(file: KeyFile, as_json: JsonOption = False) -> None:
    """Make a key that signs updates, and print the public key for the app."""
    from pocketmt.release.signing import SigningKey

    key = SigningKey.create(user_path(file))
    err.print(
        f"The private key is in {file}. Back it up, keep it out of version control, and list it "
        "in release.signing_keys. The app needs this public key:"
    )
    _print_public_key(key.public, as_json)


@app.command()
def public_key(file: KeyFile, as_json: JsonOption = False) -> None:
    """Print a signing key's public key, for the app."""
    from pocketmt.release.signing import SigningKey

    _print_public_key(SigningKey.read(user_path(file)).public, as_json)


def _print_public_key(key: str, as_json: bool) -> None:
    if as_json:
        print_json({"public_key": key})
    else:
        out.print(key)


def _named_or_current(registry: Registry, version: int | None) -> Release:
    return registry.require_current() if version is None else registry.get(version)


def _details(registry: Registry, release: Release) -> dict[str, object]:
    return release.record.model_dump(exclude={"verdict"}) | dict(registry.describe(release))


def _require_sound(release: Release) -> None:
    from pocketmt.runtime.verification import verify_bundle

    if problems := verify_bundle(release.bundle):
        raise CheckFailed(
            f"Release {release.version} fails verification, so nothing was changed: "
            f"{'; '.join(problems)}. Restore {release.bundle} from {release.archive.name}."
        )


def _announce_and_publish(registry: Registry, event: str, message: str, as_json: bool) -> None:
    from pocketmt.project.alerts import send_alert

    (err if as_json else out).print(message)
    send_alert(event, registry.project.name, message)
    _publish(registry, as_json)


def _publish(registry: Registry, as_json: bool, settings: ReleaseSettings | None = None) -> None:
    from pocketmt.release.publishing import publish_current

    published = publish_current(registry, settings)
    if as_json:
        print_json(_state(registry) | {"published": published})
    else:
        for place in published.values():
            out.print(f"Published: {place}")
        _print_state(registry)


def _state(registry: Registry) -> dict[str, object]:
    pointers = registry.pointers()
    return {"project": registry.project.name, "current": pointers.current, "held": pointers.held}


def _print_state(registry: Registry) -> None:
    pointers = registry.pointers()
    out.print(f"Project {registry.project.name}; current release: {pointers.current or 'none'}.")
    if pointers.held:
        out.print("It is held: runs promote nothing until `pocketmt releases promote` is used.")


def verify(
    bundle: Annotated[Path, typer.Argument(help="A bundle's folder, or a zip of one.")],
    as_json: JsonOption = False,
) -> None:
    """Check a bundle's digests and golden cases. On a Mac, the cases run in Core ML."""
    from pocketmt.runtime.verification import engine_name, verify_bundle

    problems = verify_bundle(user_path(bundle))
    engine = engine_name()
    facts = {"bundle": str(bundle), "ok": not problems, "engine": engine, "problems": problems}
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems)
        error = CheckFailed(
            f"{bundle} failed verification (engine: {engine}):{listed}\n"
            "Copy or download the bundle again, or make a new release."
        )
        error.record = facts
        raise error
    if as_json:
        print_json(facts)
    else:
        out.print(f"{bundle} is intact, and its golden cases pass in {_ENGINES[engine]}.")
