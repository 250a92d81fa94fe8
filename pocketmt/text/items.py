"""Items: the stretches of a source that the model does not translate."""

from typing import Literal, NamedTuple

Kind = Literal["word", "number", "quantity", "symbol", "foreign", "markup", "name", "guess", "term"]
NUMERIC = ("number", "quantity")


class Match(NamedTuple):
    """Where an item stands in a sentence, and how its translation writes it."""

    start: int
    end: int
    kind: Kind
    written: str


class Item(NamedTuple):
    """An item, as it came and as it is written."""

    kind: Kind
    source: str
    pieces: tuple[str, ...]
    """What is written. Every second piece is a branch of an ICU message, to be translated."""


class Tag(NamedTuple):
    """One end of inline markup, such as `<b>`, `**` or `](address)`."""

    source: str
    name: str
    """The same for both ends."""
    opens: bool
