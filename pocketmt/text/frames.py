"""Takes what stands around a sentence off it: tags, quotation marks, brackets and symbols."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pocketmt.text.items import Item, Tag
from pocketmt.text.markup import MarkupRules

Atom = str | Item | Tag
"""A character, an item or a tag."""

# Placing tags takes time that grows with the square of these.
_MOST_TAGS = 32
_MOST_ATOMS = 1000


class Span(NamedTuple):
    """A pair of tags inside a sentence."""

    open: str
    close: str
    text: str
    """The source between them, without tags."""
    parent: int | None
    """The index of the span that holds it."""
    middle: float
    """Where it stands in the sentence, from 0 to 1."""


def source_of(atoms: Sequence[Atom]) -> str:
    """The text that `atoms` were read from."""
    return "".join(each if isinstance(each, str) else each.source for each in atoms)


def pair_tags(atoms: Sequence[Atom]) -> dict[int, int]:
    """Map the index of each tag that has a partner to the partner's."""
    partners: dict[int, int] = {}
    unclosed: list[tuple[int, str]] = []
    for at, atom in enumerate(atoms):
        if isinstance(atom, Tag):
            if atom.opens:
                unclosed.append((at, atom.name))
            elif unclosed and unclosed[-1][1] == atom.name:
                start, _ = unclosed.pop()
                partners |= {start: at, at: start}
            else:
                unclosed.clear()
    return partners


def cut_at_lone_tags(atoms: Sequence[Atom]) -> list[Sequence[Atom]]:
    """Cut where a tag has its partner in another sentence, so that it stands at an edge."""
    tags = [at for at, atom in enumerate(atoms) if isinstance(atom, Tag)]
    partners = pair_tags(atoms) if len(tags) <= _MOST_TAGS and len(atoms) <= _MOST_ATOMS else {}
    pieces, start = [], 0
    for at in tags:
        if at not in partners:
            cut = at if getattr(atoms[at], "opens", False) else at + 1
            pieces.append(atoms[start:cut])
            start = cut
    return list(filter(None, map(_trimmed, (*pieces, atoms[start:]))))


def cut_at_pauses(atoms: Sequence[Atom], pauses: str) -> list[Sequence[Atom]]:
    """Cut a sentence into its clauses."""
    ends = (
        at for at in range(1, len(atoms)) if atoms[at] == " " and atoms[at - 1] in tuple(pauses)
    )
    clauses = (atoms[start:end] for start, end in pairwise([0, *ends, len(atoms)]))
    return [piece for clause in clauses for piece in cut_at_lone_tags(clause)]


def _trimmed(atoms: Sequence[Atom]) -> Sequence[Atom]:
    start = int(bool(atoms) and atoms[0] == " ")
    return atoms[start:-1] if atoms and atoms[-1] == " " else atoms[start:]


def spans_of(atoms: Sequence[Atom]) -> list[Span]:
    """The pairs of tags, in the order of their opening. Every tag must have a partner."""
    partners, spans = pair_tags(atoms), list[Span]()
    unclosed: list[int] = []
    for at, atom in enumerate(atoms):
        if isinstance(atom, Tag) and atom.opens:
            end = partners[at]
            inside = source_of([each for each in atoms[at:end] if not isinstance(each, Tag)])
            parent, middle = unclosed[-1] if unclosed else None, (at + end + 1) / (2 * len(atoms))
            unclosed.append(len(spans))
            spans.append(Span(atom.source, source_of([atoms[end]]), inside, parent, middle))
        elif isinstance(atom, Tag):
            unclosed.pop()
    return spans


class Framer:
    """Finds the core of a sentence. `stops` are the plain stops, which may follow a frame."""

    def __init__(self, rules: MarkupRules, stops: str) -> None:
        self._closer_of = {pair[0]: pair[1] for pair in rules.pairs}
        self._loose = frozenset("".join(rules.pairs) + rules.pauses)
        self._dashes, self._stops = frozenset(rules.dashes), frozenset(stops)

    def core(self, atoms: Sequence[Atom]) -> tuple[int, int]:
        """The start and end of what the model is to see."""
        partners = pair_tags(atoms) | self._pair_quotes(atoms)

        def is_loose(at: int) -> bool:
            atom = atoms[at]
            if isinstance(atom, Item):
                return atom.kind == "symbol"
            return at not in partners and (isinstance(atom, Tag) or atom in self._loose)

        start, end = 0, len(atoms)
        while start < end:
            last = end - 2 if end - start > 1 and atoms[end - 1] in self._stops else end - 1
            last -= start < last < end - 1 and atoms[last] == " "
            if atoms[start] == " " or atoms[start] in self._dashes or is_loose(start):
                start += 1
            elif atoms[end - 1] == " ":
                end -= 1
            elif is_loose(last):
                end = last
            elif partners.get(start) == last:
                start, end = start + 1, last
            else:
                break
        return start, end

    def _pair_quotes(self, atoms: Sequence[Atom]) -> dict[int, int]:
        partners: dict[int, int] = {}
        unclosed: list[tuple[int, str]] = []
        for at, atom in enumerate(atoms):
            if unclosed and atom == unclosed[-1][1]:
                start, _ = unclosed.pop()
                partners |= {start: at, at: start}
            elif isinstance(atom, str) and atom in self._closer_of:
                unclosed.append((at, self._closer_of[atom]))
        return partners
