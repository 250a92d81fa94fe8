"""Messages that vary by number, gender or device, and the whole sentences that they stand for."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import count, product
from typing import NamedTuple, TypeAlias

from pocketmt.corpus.rows import MAX_CHOICES, MAX_FORMS

UNTRANSLATED = "untranslated"
SLOT = re.compile(r"%(\d+\$)?#@([^@\s]{1,200})@")
"""Where Apple's formats put a substitution: its argument's position, and its name."""
ICU_CHOICE = re.compile(r"\{\s*+([\w.]++)\s*+,\s*+(plural|selectordinal|select)\s*+,")

_ICU_CASE = re.compile(r"\s*+(?:offset:\s*+\d++\s*+)?(?:([^\s{}]++)\s*+\{|\})")
_ICU_TOKEN = re.compile(rf"{ICU_CHOICE.pattern}|[{{}}#]")
_EXACT_CASES = {"=0": "zero", "=1": "one"}
_MALFORMED = "a malformed plural or substitution"
_TOO_MANY = "too many plural forms"


class Choice(NamedTuple):
    """Alternatives, of which the app shows one."""

    name: str
    cases: Mapping[str, "Message"]


class Aside(NamedTuple):
    """Marks the sentences that it is part of as not to be kept."""

    reason: str


Message: TypeAlias = str | Choice | Aside | list["Message"]
"""A text, or the parts that it is put together from."""


class Sentences(NamedTuple):
    """One form of a message in both languages, with any reasons to set it aside."""

    source: str
    target: str
    reasons: tuple[str, ...]


def combine(source: Message, target: Message) -> Iterator[Sentences]:
    """Yield the two messages' sentences for each combination of cases."""
    if isinstance(source, str) and isinstance(target, str):
        yield Sentences(source, target, ())
        return
    ours, theirs = _choices(source), _choices(target)
    # Translators may name the count differently, or vary the whole sentence instead of a slot.
    lone = [[name for name in a if name not in b] for a, b in ((ours, theirs), (theirs, ours))]
    renamed = dict(zip(*lone, strict=True)) if len(lone[0]) == len(lone[1]) == 1 else {}
    cases = dict(theirs)
    for name, found in ours.items():
        shared = renamed.get(name, name)
        cases[shared] = found | cases.get(shared, {})
    if math.prod(map(len, cases.values())) > MAX_FORMS:
        yield Sentences(general_form(source), general_form(target), (_TOO_MANY,))
        return
    one_sided, forms = [] if renamed else lone[0] + lone[1], []
    for combination in product(*cases.values()):
        chosen = dict(zip(cases, combination, strict=True))
        chosen |= {name: chosen[shared] for name, shared in renamed.items()}
        reasons: list[str] = []
        one, other = (_render(message, chosen, reasons) for message in (source, target))
        if any(_is_exact(chosen[name]) for name in one_sided):
            reasons.append(UNTRANSLATED)
        forms.append(Sentences(one, other, tuple(reasons)))
    yield from dict.fromkeys(forms)


def general_form(message: Message) -> str:
    """The sentence for the case `other`."""
    return _render(message, {}, [])


def _is_exact(case: str) -> bool:
    """Such a case has its own wording, as "No books" has, which `other` does not translate."""
    return case == "zero" or case.startswith("=")


def _choices(message: Message) -> dict[str, dict[str, None]]:
    """The cases of each choice, as ordered sets."""
    found: dict[str, dict[str, None]] = {}
    pending = [message]
    while pending:
        if isinstance(part := pending.pop(), Choice):
            found.setdefault(part.name, {}).update(dict.fromkeys(part.cases))
            pending += reversed(list(part.cases.values()))
        elif isinstance(part, list):
            pending += reversed(part)
    return {name: cases for name, cases in found.items() if cases}


def _render(message: Message, chosen: Mapping[str, str], reasons: list[str]) -> str:
    if isinstance(message, str):
        return message
    if isinstance(message, list):
        return "".join(_render(part, chosen, reasons) for part in message)
    if isinstance(message, Aside):
        reasons.append(message.reason)
        return ""
    case, cases = chosen.get(message.name, "other"), message.cases
    if case not in cases:
        if _is_exact(case) or (case == "one" and len(cases) > 1) or "other" not in cases:
            reasons.append(UNTRANSLATED)
        case = "other"
    return _render(cases.get(case, ""), chosen, reasons)


def fill_slots(template: Message, slot: Callable[[re.Match[str]], Message | None]) -> Message:
    """Replace each `SLOT` by what `slot` gives for it, which may hold slots in turn."""
    filled = count(1)

    def fill(message: Message) -> Message:
        if isinstance(message, Choice):
            return Choice(message.name, {case: fill(x) for case, x in message.cases.items()})
        if isinstance(message, list):
            return list(map(fill, message))
        if isinstance(message, Aside) or "#@" not in message:
            return message
        parts: list[Message] = []
        end = 0
        for found in SLOT.finditer(message):
            if next(filled) > MAX_CHOICES or (content := slot(found)) is None:
                raise ValueError
            parts += [message[end : found.start()], fill(content)]
            end = found.end()
        return [*parts, message[end:]]

    try:
        return fill(template)
    except (ValueError, RecursionError):
        return [Aside(_MALFORMED), general_form(template)]


def parse_icu(text: str) -> Message:
    """Find the plurals and selects of an ICU message. Other arguments stay as they are written."""
    if not (choices := len(ICU_CHOICE.findall(text))):
        return text
    if choices > MAX_CHOICES:
        return [Aside(_TOO_MANY), text]
    try:
        message, end = _icu_parts(text, 0, "#")
    except ValueError:
        end = -1
    return message if end == len(text) else [Aside(_MALFORMED), text]


def _icu_parts(text: str, at: int, number: str) -> tuple[Message, int]:
    """Parse up to the brace that closes the current case. `number` is what `#` stands for."""
    parts: list[Message] = []
    depth = 0
    while token := _ICU_TOKEN.search(text, at):
        parts.append(text[at : token.start()])
        if token[1]:
            own = number if token[2] == "select" else f"{{{token[1]}}}"
            cases, at = _icu_cases(text, token.end(), own)
            parts.append(Choice(token[1], cases))
            continue
        if (depth := depth + (token[0] == "{") - (token[0] == "}")) < 0:
            return parts, token.start()
        parts.append(number if token[0] == "#" and not depth else token[0])
        at = token.end()
    return [*parts, text[at:]], len(text)


def _icu_cases(text: str, at: int, number: str) -> tuple[dict[str, Message], int]:
    cases: dict[str, Message] = {}
    while case := _ICU_CASE.match(text, at):
        if not case[1]:
            same = {exact: name for exact, name in _EXACT_CASES.items() if name not in cases}
            return {same.get(name, name): each for name, each in cases.items()}, case.end()
        cases[case[1]], end = _icu_parts(text, case.end(), number)
        at = end + 1
    raise ValueError
