"""The commented config file that `pocketmt init` writes, made from the settings themselves."""

import json
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from pocketmt.config.base import Section
from pocketmt.config.defaults import open_settings
from pocketmt.config.locations import CORPUS_NAME, disambiguate_path
from pocketmt.config.settings import Settings

_HEADER = """\
# pocketmt's settings. Paths start from this file's folder.
# A commented-out line shows the default; remove the # to change it.
# `pocketmt init --project NAME --corpus X` adds a project, which shares what it does not set.
"""


def config_template(settings: Settings, chosen: Iterable[str], folder: Path) -> str:
    """Only the chosen settings are set, so that presets keep working. The file goes in `folder`."""
    text = "\n".join(_lines(settings, "", {"format_version", *chosen}, open_settings(settings)))
    return _HEADER + with_relative_paths(text, folder) + "\n"


def with_relative_paths(text: str, folder: Path) -> str:
    """Write the quoted paths inside `folder` from it, so that the workspace can move."""
    inside = json.dumps(f"{folder}/", ensure_ascii=False).strip('"')
    return re.sub(
        f'("(?:{CORPUS_NAME}=)?){re.escape(inside)}([^"]*)',
        lambda path: path[1] + disambiguate_path(path[2]),
        text,
    )


def _lines(
    section: Section, prefix: str, active: Container[str], left_open: Container[str]
) -> Iterator[str]:
    indent = "  " * prefix.count(".")
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if not prefix:
            yield ""
        if isinstance(value, Section):
            yield f"{indent}## {value.__doc__}"
            yield f"{indent}{name}:"
            yield from _lines(value, f"{prefix}{name}.", active, left_open)
        else:
            yield f"{indent}## {' '.join((field.description or '').split())}"
            if prefix + name in left_open:
                yield f"{indent}## It is chosen from the data, unless you set it."
            off = "" if prefix + name in active else "# "
            yield f"{indent}{off}{name}: {json.dumps(value, ensure_ascii=False, default=dict)}"
