"""Rendering the HTML reports with Jinja, with every value escaped."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render(template: str, **values: Any) -> str:
    """Render a template below this folder. It can use the filters `count` and `percent`."""
    return _environment().get_template(template).render(values)


def percent(share: float) -> str:
    """Format a share, without rounding a small nonzero one to 0.0%."""
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, percent=percent)
    return environment
