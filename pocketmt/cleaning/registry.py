"""Every cleaning step, and how any combination of them is applied.

Steps run in a fixed order, whatever order they were listed in. A plug-in's step runs after
the built-in ones of its class. Slow libraries load when a step is used.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from pocketmt.cleaning import repairs, word_tokenizers
from pocketmt.cleaning.steps import (
    Change,
    CharacterRewrite,
    Repair,
    RowFilter,
    SourceStep,
    Step,
    Tokenizer,
    WordRewrite,
)
from pocketmt.cleaning.stop_words import negations, stop_words
from pocketmt.corpus.languages import language_name
from pocketmt.errors import InputError
from pocketmt.plugins import STEP_GROUP, Registry
from pocketmt.text.rewrites import REWRITES

if TYPE_CHECKING:
    import pandas as pd

SomeStep = TypeVar("SomeStep", bound=Step)

_FLAGGED_ROWS = {
    "misaligned": "whose sides do not say the same thing",
    "untranslated": "with one side a copy of the other",
    "swapped": "with each side in the other's language",
    "wrong_language": "with a side in another language",
    "garbled": "with garbled encoding",
    "markup": "with tags or character entities",
    "control_characters": "with control characters",
    "numbers": "whose numbers differ",
    "urls": "whose web addresses differ",
    "placeholders": "whose placeholders differ",
    "length_ratio": "with one side far longer than the other",
    "cut_short": "with a side that is cut short",
    "too_long": "with a side that is too long",
    "duplicate": "that repeat an earlier row",
    "near_duplicate": "that repeat another but for case, spacing or punctuation",
}


def _stop_word_remover(language: str, keep_negations: bool = False) -> Change | None:
    unwanted = stop_words(language) - (negations(language) if keep_negations else set())
    return (lambda word: "" if word.lower() in unwanted else word) if unwanted else None


def _lemmatiser(language: str) -> Change | None:
    from pocketmt.text.morphology import word_lemmatiser

    return word_lemmatiser(language)


def _snowball(language: str) -> Change | None:
    from pocketmt.text.morphology import word_stemmer

    return word_stemmer(language)


def _porter(language: str) -> Change | None:
    from pocketmt.text.morphology import porter_stemmer

    return porter_stemmer(language)


_IN_ORDER = (
    # Repairs come first, so that filters spare the rows that were repaired.
    Repair(
        "repair_encoding",
        "Repair garbled encoding, so that Ã© is é.",
        repairs.repair_encoding,
        "garbled",
    ),
    Repair(
        "strip_markup",
        "Remove tags, and decode character entities.",
        repairs.strip_markup,
        "markup",
    ),
    RowFilter(
        "drop_flagged",
        "Drop the rows that validation flagged, but for long ones, which can be split.",
        frozenset(_FLAGGED_ROWS) - {"too_long"},
    ),
    *(
        RowFilter(f"drop_{flag}", f"Drop rows {which}.", frozenset([flag]))
        for flag, which in _FLAGGED_ROWS.items()
    ),
    Tokenizer("tokenize_whitespace", "Cut at spaces only.", word_tokenizers.split_whitespace),
    Tokenizer(
        "tokenize_words",
        "Keep contractions whole, and set punctuation apart.",
        word_tokenizers.split_words,
    ),
    Tokenizer(
        "tokenize_letters",
        "Keep runs of letters only, in lower case.",
        word_tokenizers.split_letters,
    ),
    Tokenizer(
        "tokenize_treebank",
        "Cut by Penn Treebank rules, so that don't is do n't.",
        word_tokenizers.treebank,
    ),
    # Word lists and dictionaries need the accents and apostrophes that later steps remove.
    WordRewrite(
        "remove_stop_words", "Remove stop words, negations among them.", _stop_word_remover
    ),
    WordRewrite(
        "remove_stop_words_keep_negations",
        "Remove stop words, but keep negations.",
        partial(_stop_word_remover, keep_negations=True),
    ),
    WordRewrite("lemmatise", "Turn words into their dictionary forms.", _lemmatiser),
    WordRewrite("stem", "Cut words to their Snowball stems, in lower case.", _snowball),
    WordRewrite("stem_porter", "Cut English words to their Porter stems, in lower case.", _porter),
    *(CharacterRewrite(name, each.description, each.change) for name, each in REWRITES.items()),
)
_CLASSES = (Repair, RowFilter, Tokenizer, WordRewrite, CharacterRewrite)


def _find_fault(name: str, found: Any) -> str | None:
    if not isinstance(found, _CLASSES):
        return f"an instance of {' or '.join(each.__name__ for each in _CLASSES)}"
    if isinstance(found, RowFilter) and not set(found.flags) <= _FLAGGED_ROWS.keys():
        return f"a RowFilter whose flags are among {', '.join(_FLAGGED_ROWS)}"
    return None if found.name == name else f"a step named {name}, like its entry point"


def _class_rank(step: Step) -> int:
    return [isinstance(step, each) for each in _CLASSES].index(True)


STEPS: Registry[Step] = Registry(
    "cleaning step", STEP_GROUP, {step.name: step for step in _IN_ORDER}, _find_fault
)
_ORDERED = {step.name: step for step in sorted(STEPS.working().values(), key=_class_rank)}
RELEASABLE = tuple(name for name, step in _ORDERED.items() if step.releasable)
FILTERS = tuple(name for name, step in _ORDERED.items() if isinstance(step, RowFilter))
REPAIRS = tuple(name for name, step in _ORDERED.items() if isinstance(step, Repair))


def check_steps(names: Iterable[str], language: str, given_as: str = "The list of steps") -> None:
    """Refuse an unknown step, a broken plug-in, and a step that does not support the language."""
    for name in names:
        STEPS.check(name, f"{given_as} cannot hold {name}")
        if not STEPS[name].knows(language):
            raise InputError(
                f"{given_as} cannot hold {name}, which does not know {language_name(language)}. "
                "Take it out, or check --source."
            )


def in_order(names: Iterable[str]) -> list[str]:
    """Each step once, in the order in which they are applied."""
    return sorted(set(names), key=list(_ORDERED).index)


def steps_of(kind: type[SomeStep], names: Iterable[str]) -> list[SomeStep]:
    """The named steps of one class, in the order in which they are applied."""
    return [step for name in in_order(names) if isinstance(step := STEPS[name], kind)]


def rewrites_among(names: Iterable[str]) -> list[str]:
    """The steps that the text contract applies, in training and on the phone."""
    return [step.name for step in steps_of(CharacterRewrite, names)]


def source_change(names: Sequence[str], language: str) -> Change:
    """One function that applies the tokenizers and rewrites, and collapses whitespace."""
    # Only to explain a bad name. A plug-in that took a built-in's name must not stop that step.
    check_steps([x for x in names if x not in _ORDERED or not STEPS[x].knows(language)], language)
    changes = [cache(step.change(language)) for step in steps_of(SourceStep, names)]

    def apply(text: str) -> str:
        for change in changes:
            text = " ".join(" ".join(map(change, text.split())).split())
        return text

    return apply


def clean_texts(texts: Iterable[str], names: Sequence[str], language: str) -> list[str]:
    """Apply every repair, rewrite and tokenizer among the steps to each text."""
    return list(map(source_change(names, language), repair_texts(texts, names)))


def repair_texts(texts: Iterable[str], names: Sequence[str]) -> list[str]:
    """Apply the repairs among the steps to each text."""
    for repair in steps_of(Repair, names):
        texts = map(repair.change, texts)
    return list(texts)


def clean_pairs(rows: pd.DataFrame, names: Sequence[str], language: str) -> pd.DataFrame:
    """Apply the steps to training rows, except those that the text contract applies."""
    return apply_trial_steps(filter_rows(repair_rows(rows, names), names), names, language)


def apply_trial_steps(rows: pd.DataFrame, names: Sequence[str], language: str) -> pd.DataFrame:
    """Apply the steps that cannot be released to the sources. Held-out rows get only these."""
    trials = [name for name in names if name not in RELEASABLE]
    return rows.assign(source=rows.source.map(source_change(trials, language))) if trials else rows


def filter_rows(rows: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Drop the rows that the filters among the steps reject."""
    unwanted = {flag for step in steps_of(RowFilter, names) for flag in step.flags}
    return rows.loc[[unwanted.isdisjoint(flags) for flags in rows["flags"]]] if unwanted else rows


def repair_rows(rows: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Apply the repairs among the steps to both sides, and drop rows that are left empty.

    A repaired row loses its flag, unless it still holds a replacement character.
    """
    for repair in steps_of(Repair, names):
        source, target = rows.source.map(repair.change), rows.target.map(repair.change)
        changed = (source != rows.source) | (target != rows.target)
        mended = changed & ~(source + target).map(lambda text: "\ufffd" in text).astype(bool)
        flags = [
            [flag for flag in own if not (cured and flag == repair.cures)]
            for own, cured in zip(rows["flags"], mended, strict=True)
        ]
        rows = rows.assign(source=source, target=target, flags=flags)
        rows = rows[(source != "") & (target != "")]
    return rows
