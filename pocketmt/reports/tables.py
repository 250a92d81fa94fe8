"""Tables for the terminal, the reports and the dashboard, and Markdown escaping."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_MARKDOWN_SYNTAX = re.compile(
    r"""[\\`*_\[\]<>|~&#$@]
    | :(?=//) | (?<=www)\.          # bare addresses become links
    | ^[-+=](?!\d)                  # lists and underlined headings, but not a number's sign
    | (?<=\d)[.)](?=\ )             # numbered lists
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Table:
    """Cells that are already formatted as text."""

    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def markdown_text(text: str) -> str:
    """Escape `text` and put it on one line, so that it is safe even in a Markdown table cell."""
    # Character references mean the same in every dialect; backslashes do not.
    return _MARKDOWN_SYNTAX.sub(lambda found: f"&#{ord(found[0])};", " ".join(text.split()))


def markdown_table(table: Table) -> str:
    """Format a table as Markdown, escaping every cell."""

    def line(cells: tuple[str, ...]) -> str:
        return f"| {' | '.join(map(markdown_text, cells))} |"

    rule = "|" + " --- |" * len(table.header)
    return "\n".join([line(table.header), rule, *map(line, table.rows)])
