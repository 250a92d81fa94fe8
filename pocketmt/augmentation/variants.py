"""Variants of training pairs, typed as people type. Targets stay well written."""

import re
from collections.abc import Callable, Sequence
from random import Random

import pandas as pd

from pocketmt.augmentation.planting import MarkPlanter, with_another_name
from pocketmt.config.model import AugmentationSettings
from pocketmt.text.normalise import Replacer
from pocketmt.text.rewrites import REWRITES

ROUNDS = 4
"""Epochs take the rounds of variants in turn."""

Pair = tuple[str, str]
_Change = Callable[[Pair, Random], Pair]

_OPENING_MARKS = re.compile("[¿¡]")
_END_MARKS = re.compile(r"[¿¡。？！]|[.?!]+(?!\w)")
_PLAIN_STOP = re.compile(r"(?<![.\w])\w{2,}[.。]$")  # not that of U.S. or of an ellipsis
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")


def variants_of(rows: pd.DataFrame, settings: AugmentationSettings) -> pd.DataFrame:
    """For each round, the rows that it changes: `round`, `id`, `source` and `target`."""
    found: list[tuple[int, int, str, str]] = []
    pairs = list(zip(rows.source.tolist(), rows.target.tolist(), strict=True))
    changes = _changes(pairs, settings) if settings.enabled else []
    random = Random(settings.seed)
    for number in range(ROUNDS if changes else 0):
        for row, original in zip(rows.id.tolist(), pairs, strict=True):
            pair = original
            for share, change in changes:
                if random.random() < share:
                    pair = change(pair, random)
            if pair != original and pair[0].strip() and pair[1].strip():
                found.append((number, row, *pair))
    return pd.DataFrame(found, columns=["round", "id", "source", "target"])


def _changes(pairs: Sequence[Pair], settings: AugmentationSettings) -> list[tuple[float, _Change]]:
    unaccented = Replacer(REWRITES["strip_accents"].table)

    texts = [text for pair in pairs for text in pair]

    def on_a_phone(pair: Pair, random: Random) -> Pair:
        return unaccented(_END_MARKS.sub("", pair[0]).lower()), pair[1]

    changes: list[tuple[float, _Change]] = [
        (settings.protected, MarkPlanter(pairs if settings.protected else []).plant),
        (settings.names, lambda pair, random: with_another_name(pair, texts, random)),
        (settings.typos, _with_typo),
        (settings.end_marks, _without_end_marks),
        (settings.accents, lambda pair, random: (unaccented(pair[0]), pair[1])),
        (settings.capitals, _recased),
        (settings.phone, on_a_phone),
    ]
    return [(share, change) for share, change in changes if share]


def _with_typo(pair: Pair, random: Random) -> Pair:
    source, target = pair
    # A name is copied, so a slip in it would teach the model to alter names.
    words = [word for word in _LONG_WORD.finditer(source) if word[0] not in target]
    if not words:
        return pair
    word = random.choice(words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    this, following = source[at], source[at + 1]
    stray = random.choice(random.choice(words)[0][1:])
    slips = (following, this + this + following, following + this, stray + following)
    return source[:at] + random.choice(slips) + source[at + 2 :], target


def _without_end_marks(pair: Pair, random: Random) -> Pair:
    source, target = pair
    if _OPENING_MARKS.search(source):
        return _OPENING_MARKS.sub("", source), target
    # A well-written source with no stop is a title or a label, and so is its translation.
    return (source[:-1], target[:-1]) if all(map(_PLAIN_STOP.search, pair)) else pair


def _recased(pair: Pair, random: Random) -> Pair:
    source, target = pair
    words = source.split(" ")
    at = random.randrange(len(words))
    stressed = " ".join([*words[:at], words[at].upper(), *words[at + 1 :]])
    # Small letters count twice, since a sentence in capitals reaches the model in them.
    return random.choice((source.lower(), source.lower(), source.title(), stressed)), target
