"""Adding a project to a config file, without changing a line or a comment that is there."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import yaml

from pocketmt.config.loading import Flat, flatten, load_settings
from pocketmt.config.locations import resolve_locations
from pocketmt.config.projects import SECTION, ConfigFile
from pocketmt.config.template import with_relative_paths
from pocketmt.errors import InputError
from pocketmt.storage.files import atomic_file

# These belong to one corpus, language pair or destination, so a new project starts without them.
_NOT_INHERITED = (
    *("corpus.", "base.", "embeddings.", "evaluation.", "text.tagger", "export.glossary"),
    *("release.publish", "release.git", "release.must_keep", "release.data_credit"),
)
_PAIR = ("corpus.source", "corpus.target")


def add_project(config: Path, name: str, chosen: Flat) -> list[str]:
    """List a project with these settings, and return the names of all that are now listed.

    The project of a one-project file is listed too, with the settings that it had.
    """
    file = ConfigFile.read(config)
    entries: dict[str, Flat] = {}
    if not file.projects:
        first = load_settings(config, {}, config.parent)
        if first.project or not first.uses_starter:
            entries[first.project_name] = {}
    names = [*file.projects, *entries]
    if name.lower() in map(str.lower, names):
        raise InputError(f"{config} already has the project {name}. Edit it, or use another name.")
    shared = resolve_locations(dict(flatten(file.shared)), config.parent)
    unset = [key for key, value in shared.items() if value and key.startswith(_NOT_INHERITED)]
    entries[name] = chosen | {key: None for key in unset if key not in (*chosen, *_PAIR)}
    _insert_checked(file, entries)
    return [*names, name]


def _insert_checked(file: ConfigFile, entries: Mapping[str, Flat]) -> None:
    """The file is replaced only if it reads back as it was, plus the entries."""
    folder, target = file.path.parent, file.path.resolve()
    with suppress(UnicodeDecodeError, InputError), atomic_file(target) as scratch:
        scratch.write_bytes(_insert(target.read_bytes().decode(), entries, folder).encode())
        shutil.copymode(target, scratch)
        new = ConfigFile.read(scratch)
        added = {name: new.projects.get(name) for name in entries}
        if None in added.values() or (new.shared, new.projects) != (
            file.shared,
            file.projects | added,
        ):
            raise InputError("The lines would mean something else here.")
        return
    raise InputError(
        f"A project cannot be added to {file.path} as it is laid out, so it is unchanged. Add "
        f"these lines under `{SECTION}:` yourself:\n{_entry_lines(entries, '  ', folder)}"
    )


def _insert(text: str, entries: Mapping[str, Flat], folder: Path) -> str:
    """Put the entries at the end of the section, which is appended if there is none."""
    newline = "\r\n" if "\r\n" in text else "\n"
    root = yaml.compose(text, yaml.BaseLoader)
    keys = root.value if root else []
    at = next((at for at, (key, _) in enumerate(keys) if key.value == SECTION), None)
    end, indent, heading = len(text), "  ", f"\n{SECTION}:\n" if at is None else ""
    if at is not None and isinstance(listed := keys[at][1], yaml.MappingNode) and listed.value:
        indent = " " * listed.value[0][0].start_mark.column
    if at is not None and at + 1 < len(keys):
        # Blank lines and comments above the next key stay with it.
        above = text[: keys[at + 1][0].start_mark.index]
        end = len(re.sub(r"(?m)(?:^(?:#.*|\r?)\n)*\Z", "", above))
    gap = "" if text[:end].endswith("\n") else "\n"
    added = gap + heading + _entry_lines(entries, indent, folder)
    return text[:end] + added.replace("\n", newline) + text[end:]


def _entry_lines(entries: Mapping[str, Flat], indent: str, folder: Path) -> str:
    lines = []
    for name, values in entries.items():
        lines.append(f"{indent}{name}:" + ("" if values else "  # It has the shared settings."))
        for key, value in values.items():
            lines.append(f"{indent * 2}{key}: {json.dumps(value, ensure_ascii=False)}")
    return with_relative_paths("\n".join(lines) + "\n", folder)
