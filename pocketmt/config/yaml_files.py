"""Reading YAML that users write. PyYAML alone silently keeps the last of two equal keys."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pocketmt.errors import InputError


def read_yaml(path: Path, loader: type[yaml.BaseLoader | yaml.SafeLoader] = yaml.BaseLoader) -> Any:
    """The file's content, refusing a key that appears twice, whether dotted or nested.

    The default loader leaves values as text, so the language `no` is not read as false.
    """
    content = path.read_bytes()
    try:
        lines: dict[str, int] = {}
        for name, line in _names(yaml.compose(content, loader), "", ()):
            if name in lines:
                raise InputError(
                    f"{path} has {name} twice, on line {lines[name]} and line {line}. "
                    "Merge the two, or delete one."
                )
            lines[name] = line
        return yaml.load(content, loader)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error


def _names(
    node: yaml.Node | None, name: str, parents: tuple[yaml.Node, ...]
) -> Iterator[tuple[str, int]]:
    """The dotted name and the line of every key below `node`."""
    if node in parents:  # An alias can point at its own parent.
        return
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _names(item, f"{name}[{index}]", (*parents, node))
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            dotted = f"{name}.{key.value}" if name else str(key.value)
            yield dotted, key.start_mark.line + 1
            yield from _names(value, dotted, (*parents, node))
