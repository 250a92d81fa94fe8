"""Noisy variants of training pairs: typos, casing, and missing accents or punctuation.

The noise goes on the source side; targets stay well written.
"""

import re
from collections.abc import Callable, Sequence
from random import Random

import pandas as pd

from pocketmt.augmentation.substitution import Lexicon, PlaceholderInserter, replace_name
from pocketmt.config.model import AugmentationSettings
from pocketmt.text.normalise import Replacer
from pocketmt.text.protection import Protector
from pocketmt.text.rewrites import REWRITES

Pair = tuple[str, str]
_Change = Callable[[Pair, Random], Pair]

_OPENING_MARKS = re.compile("[¿¡]")
_END_MARKS = re.compile(r"[¿¡。？！]|[.?!]+(?!\w)")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_NUMERAL_BOOST = 5


def rounds_for(rows: int, characters: int) -> int:
    """How many sets of variants to make. Epochs cycle through them, and a large corpus has few."""
    if rows >= 1_500_000 or characters >= 300_000_000:
        return 1
    return 2 if characters >= 30_000_000 else 4


def make_variants(
    rows: pd.DataFrame,
    settings: AugmentationSettings,
    rounds: int,
    lexicon: Lexicon,
    batch: str = "",
    protector: Protector | None = None,
) -> pd.DataFrame:
    """Return the rows that each round changes, as columns `round`, `id`, `source` and `target`.

    `lexicon` is from `learn_lexicon`. Each `batch` name gets random choices of its own.
    `protector` gives the marks, if they are not those of a new contract.
    """
    found: list[tuple[int, int, str, str]] = []
    pairs = list(zip(rows.source.tolist(), rows.target.tolist(), strict=True))
    inserter = PlaceholderInserter(lexicon, protector)
    changes = _build_changes(pairs, settings, inserter) if settings.enabled else []
    random = Random(f"{settings.seed} {batch}")
    for number in range(rounds if changes else 0):
        for row, original in zip(rows.id.tolist(), pairs, strict=True):
            pair = original
            for share, change in changes:
                if random.random() < share:
                    pair = change(pair, random)
            if pair != original and pair[0].strip() and pair[1].strip():
                found.append((number, row, *pair))
    return pd.DataFrame(found, columns=["round", "id", "source", "target"])


def _build_changes(
    pairs: Sequence[Pair], settings: AugmentationSettings, inserter: PlaceholderInserter
) -> list[tuple[float, _Change]]:
    unaccented = Replacer(REWRITES["strip_accents"].table)

    texts = [text for pair in pairs for text in pair]

    def type_on_phone(pair: Pair, random: Random) -> Pair:
        return unaccented(_END_MARKS.sub("", pair[0]).lower()), pair[1]

    changes: list[tuple[float, _Change]] = [
        (settings.protected, inserter.insert),
        (min(1.0, _NUMERAL_BOOST * settings.protected), inserter.add_numbers),
        (settings.names, lambda pair, random: replace_name(pair, texts, random)),
        (settings.typos, _add_typo),
        (settings.end_marks, lambda pair, random: (_OPENING_MARKS.sub("", pair[0]), pair[1])),
        (settings.accents, lambda pair, random: (unaccented(pair[0]), pair[1])),
        (settings.capitals, _change_case),
        (settings.phone, type_on_phone),
    ]
    return [(share, change) for share, change in changes if share]


def _add_typo(pair: Pair, random: Random) -> Pair:
    source, target = pair
    # A name is copied, so a typo in it would teach the model to alter names.
    words = [word for word in _LONG_WORD.finditer(source) if word[0] not in target]
    if not words:
        return pair
    word = random.choice(words)
    at = random.randrange(word.start() + 1, word.end() - 1)
    this, following = source[at], source[at + 1]
    stray = random.choice(random.choice(words)[0][1:])
    typos = (following, this + this + following, following + this, stray + following)
    return source[:at] + random.choice(typos) + source[at + 2 :], target


def _change_case(pair: Pair, random: Random) -> Pair:
    source, target = pair
    words = source.split(" ")
    at = random.randrange(len(words))
    stressed = " ".join([*words[:at], words[at].upper(), *words[at + 1 :]])
    # Lowercase has double weight, since all-caps input also reaches the model lowercased.
    return random.choice((source.lower(), source.lower(), source.title(), stressed)), target
