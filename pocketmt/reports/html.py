"""What every report shares: its templates, and text that stays text."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_MARKDOWN_SYNTAX = re.compile(
    r"""[\\`*_\[\]<>|~&#$@]
    | :(?=//) | (?<=www)\.          # bare addresses become links
    | ^[-+=] | (?<=\d)[.)](?=\ )    # lists and underlined headings
    """,
    re.VERBOSE | re.IGNORECASE,
)


def render(template: str, **values: Any) -> str:
    """Fill in a file of `templates/`. Values are escaped; `count` and `percent` are filters."""
    return _environment().get_template(template).render(values)


def markdown_text(text: str) -> str:
    """`text` on one line, safe to put anywhere in Markdown, table cells included."""
    # Character references mean the same in every dialect; backslashes do not.
    return _MARKDOWN_SYNTAX.sub(lambda found: f"&#{ord(found[0])};", " ".join(text.split()))


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, percent=percent)
    return environment
