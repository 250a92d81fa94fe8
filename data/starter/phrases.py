"""Text in both languages at once, and how pieces of it become a sentence."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Phrase:
    es: str
    en: str


NOTHING = Phrase("", "")
_MARKS = {".": "", "?": "¿", "!": "¡"}


def phrases(text: str) -> list[Phrase]:
    """Read `hola=hello; adiós=goodbye`. A lone `=` stands for saying nothing."""
    return [Phrase(*" ".join(entry.split()).split("=")) for entry in text.split(";")]


def join(*parts: Phrase | str) -> Phrase:
    """Put parts in the same order in both languages. A string is read as `es=en`."""
    read = [Phrase(*part.split("=")) if isinstance(part, str) else part for part in parts]
    return Phrase(" ".join(p.es for p in read if p.es), " ".join(p.en for p in read if p.en))


def sentence(*parts: Phrase | str, mark: str = ".") -> Phrase:
    """Join parts, then apply the spelling rules that depend on the next word."""
    whole = join(*parts)
    es = re.sub(r"\ba el\b", "al", whole.es)
    es = re.sub(r"\bde el\b", "del", es)
    es = re.sub(r"\by (?=h?i(?!e))", "e ", es)
    en = re.sub(r"\ba (?=[aeiou]|hour|honest)(?!uni)", "an ", whole.en)
    return Phrase(_MARKS[mark] + _tidy(es) + mark, _tidy(en) + mark)


def question(*parts: Phrase | str) -> Phrase:
    return sentence(*parts, mark="?")


def exclamation(*parts: Phrase | str) -> Phrase:
    return sentence(*parts, mark="!")


def _tidy(text: str) -> str:
    return text[0].upper() + text[1:].replace(" ,", ",")
