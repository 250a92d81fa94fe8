"""Language pairs, and which of them serve a request. Swift mirrors this."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from babel.core import get_global

from pocketmt.corpus.languages import base_code


class LanguageTag(NamedTuple):
    """A tag such as `es`, `spa`, `es_MX` or `zh-Hant-TW`, with the script and region it implies."""

    language: str
    script: str | None
    region: str | None
    likely_region: str | None

    def is_same_language(self, other: "LanguageTag") -> bool:
        """Whether one model can serve both. Regions may differ, and scripts may not."""
        return (self.language, self.script) == (other.language, other.script)

    def distance(self, model: "LanguageTag") -> int | None:
        """How badly a model's tag fits this one, from 0. None if it is another language."""
        if not self.is_same_language(model):
            return None
        if self.likely_region == model.likely_region:
            return int(self.region != model.region)
        return 3 if model.region else 2


@lru_cache(maxsize=1024)
def parse_tag(tag: str) -> LanguageTag:
    """Read a language tag or a locale's identifier. What is no code matches only itself."""
    language, *rest = re.findall(r"[^-_]+", re.split("[.@]", tag.lower())[0]) or [""]
    script = rest.pop(0).title() if rest and len(rest[0]) == 4 else None
    region = rest[0].upper() if rest and len(rest[0]) in (2, 3) else None
    if len(language) not in (2, 3) or language == "und":
        return LanguageTag(language, script, region, region)
    language, table = base_code(language), get_global("likely_subtags")
    keys = (f"{language}_{script or region}", language)
    _, likely_script, likely_region = next(
        (table[key].split("_") for key in keys if key in table), [None] * 3
    )
    return LanguageTag(language, script or likely_script, region, region or likely_region)


class LanguagePair(NamedTuple):
    """The two languages of a model, as its manifest spells them."""

    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} → {self.target}"

    @property
    def tags(self) -> tuple[LanguageTag, LanguageTag]:
        """Equal for two spellings of one pair."""
        return parse_tag(self.source), parse_tag(self.target)


def find_route(pairs: Sequence[LanguagePair], source: str, target: str) -> list[LanguagePair]:
    """The pair that fits best, or else the two that meet in a third language, or else none.

    Ties go to English as the pivot, and then to the earlier pair.
    """
    origin, goal = parse_tag(source), parse_tag(target)
    routes: list[tuple[tuple[int, ...], list[LanguagePair]]] = []
    for first in pairs:
        reads, writes = first.tags
        if (start := origin.distance(reads)) is None:
            continue
        if (end := goal.distance(writes)) is not None:
            # Between two regions of one language, only those regions will do.
            if not origin.is_same_language(goal) or max(start, end) <= 1:
                routes.append(((0, start + end), [first]))
        elif not (origin.is_same_language(goal) or origin.is_same_language(writes)):
            for second in pairs:
                middle, end = writes.distance(second.tags[0]), goal.distance(second.tags[1])
                if middle is not None and end is not None:
                    cost = (1, start + end, middle, writes.language != "en")
                    routes.append((cost, [first, second]))
    return min(routes, key=lambda route: route[0])[1] if routes else []
