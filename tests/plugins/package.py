"""The package that docs/how-to/extend.md builds, and ways to put it on the path."""

import os
import re
import tomllib
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/how-to/extend.md"


def write_project(folder):
    """Returns the project's folder."""
    page = PAGE.read_text("utf-8")
    for name, text in re.findall(r"`(my-plugin/\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    settings = "\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL))
    (folder / "my-plugin/pyproject.toml").write_text(settings)
    return folder / "my-plugin"


def link(project, **more):
    """Writes the metadata that an editable install would. Returns a child's environment."""
    groups = tomllib.loads((project / "pyproject.toml").read_text())["project"]["entry-points"]
    info = project.parent / "site/my_plugin-0.1.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-plugin\nVersion: 0.1\n")
    lines = []
    for group, entries in groups.items():
        entries |= more.get(group.removeprefix("pocketmt."), {})
        lines += [f"[{group}]", *(f"{name} = {value}" for name, value in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    return os.environ | {"PYTHONPATH": f"{info.parent}{os.pathsep}{project}"}
