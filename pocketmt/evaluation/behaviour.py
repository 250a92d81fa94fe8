"""Checks of what a translator must do whatever its BLEU, made from held-out sentences."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from pocketmt.corpus.languages import base_code, language_name
from pocketmt.evaluation.metrics import chrf
from pocketmt.evaluation.planting import ITEMS, Planted, plant
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import Summary

PLANTED_CASES = 60
TYPED_SENTENCES = 300
_FAILURES_SHOWN = 3

NEGATIONS = {
    "de": r"\b(nicht|nichts|nie|niemals|niemand\w*|kein\w*|weder|nirgend\w+|ohne)\b",
    "en": r"\b(not|no|never|nothing|nobody|none|neither|nor|nowhere|cannot|without)\b|n['’]t\b",
    "es": r"\b(no|nunca|jamás|nada|nadie|ningún|ningun[oa]s?|ni|tampoco|sin)\b",
    "fr": r"\b(ne|pas|jamais|rien|aucune?|ni|non|sans)\b|\bn['’]",
    "it": r"\b(non|no|mai|niente|nulla|nessun\w*|né|neanche|nemmeno|senza)\b",
    "nl": r"\b(niet|niets|niks|nooit|niemand|geen|nergens|noch|zonder)\b",
    "pt": r"\b(não|nunca|jamais|nada|ninguém|nenhuma?|nem|sem)\b",
    "ru": r"\b(не|нет|ни|никогда|ничего|никто|нельзя|без)\b",
    "zh": r"[不没沒别別无無未]",
}
# Anything three times running, or a phrase twice.
_LOOP = re.compile(r"([^\W\d].{1,40}?)\1{2}|([^\W\d].{9,60}?)\2")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")


@dataclass(frozen=True)
class Case:
    source: str
    translation: str
    passed: bool


def check_behaviour(
    translator: Translator, rows: pd.DataFrame, languages: Sequence[str]
) -> dict[str, Summary]:
    """`rows` are translated already. A check that has no cases says why, under `skipped`."""
    rows = rows.drop_duplicates("source")
    planted = {kind: plant(kind, rows, PLANTED_CASES) for kind in ITEMS}
    some = [each.source for cases in planted.values() for each in cases[: PLANTED_CASES // 2]]
    return {kind: _survival(translator, cases) for kind, cases in planted.items()} | {
        "placement": check_placement(translator, some),
        "negation": _negation(rows, languages),
        "no_loops": _each_row(rows, does_not_loop),
        "no_empty_output": _each_row(rows, _says_something),
    }


def check_placement(translator: Translator, texts: Iterable[str]) -> Summary:
    """Whether the model itself writes the mark of every protected item of a sentence.

    An item whose mark it drops still survives, but only by being put at the end.
    """
    splitter, contract = translator.splitter, translator.contract
    lines = (line for text in texts for line in splitter.split(text))
    sentences = [each for line in lines for each in line.sentences if each.items and each.parts]
    found = iter(translator.search([part for each in sentences for part in each.parts]))

    def marks(text: str) -> Counter[str]:
        return Counter(each for each in text if each in contract.protector.marks)

    cases = []
    for sentence in sentences:
        outputs = [contract.decode(next(found)[0].ids) for _ in sentence.parts]
        placed = marks("".join(outputs)) >= marks(contract.protector.hide(sentence.text)[0])
        cases.append(Case(sentence.text, splitter.finish(sentence, outputs), placed))
    return _tallied(cases, "No sentence has a protected item.")


def check_typing(translator: Translator, rows: pd.DataFrame) -> dict[str, Summary]:
    """The share of chrF, ignoring case, that is kept when the sources are typed in other ways."""
    rows = rows.sample(min(TYPED_SENTENCES, len(rows)), random_state=0)
    references = [text.casefold() for text in rows.target]
    clean = chrf([text.casefold() for text in rows.translation], references)
    found = {}
    for style, retype in (("capitals", str.upper), ("phone", as_on_a_phone)):
        results = translator.translate_many(map(retype, rows.source))
        typed = chrf([each.text.casefold() for each in results], references)
        found[style] = {
            "sentences": len(rows),
            "clean_chrf": round(clean, 2),
            "chrf": round(typed, 2),
            "kept": round(typed / clean, 4) if clean else None,
        }
    return found


def as_on_a_phone(text: str) -> str:
    """Lower case, with no accents on Latin letters and no marks round the sentence."""
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))
    return re.sub(r"[¿¡?!。？！]|\.(?!\d)", "", unicodedata.normalize("NFC", plain))


def _survival(translator: Translator, planted: Sequence[Planted]) -> Summary:
    results = translator.translate_many(each.source for each in planted)
    cases = [
        Case(each.source, result.text, each.survives_in(result.text))
        for each, result in zip(planted, results, strict=True)
    ]
    return _tallied(cases, "No sentence shares one with its reference.")


def _negation(rows: pd.DataFrame, languages: Sequence[str]) -> Summary:
    source, target = (NEGATIONS.get(base_code(each), "") for each in languages)
    if not target:
        return _tallied([], f"The negations of {language_name(languages[1])} are not known.")

    def negated(text: str, words: str) -> bool:
        return bool(re.search(words, text, re.IGNORECASE))

    # Where the source's language is not known, the reference alone says what is negated.
    cases = [
        Case(row.source, row.translation, negated(row.translation, target))
        for row in rows.itertuples()
        if negated(row.source, source) and negated(row.target, target)
    ]
    return _tallied(cases, "No sentence is negated.")


def does_not_loop(source: str, translation: str, reference: str) -> bool:
    def loops(text: str) -> bool:
        return bool(_LOOP.search(re.sub(r"\W+", " ", f"{text.casefold()} ")))

    return not loops(translation) or loops(source) or loops(reference)


def _says_something(source: str, translation: str, reference: str) -> bool:
    """A translator that gets nothing from its model hands the source back, so that fails too."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    return letters(translation) == letters(reference) or letters(translation) not in (
        "",
        letters(source),
    )


def _each_row(rows: pd.DataFrame, passes: Callable[[str, str, str], bool]) -> Summary:
    cases = [
        Case(row.source, row.translation, passes(row.source, row.translation, row.target))
        for row in rows.itertuples()
    ]
    return _tallied(cases, "There are no sentences.")


def _tallied(cases: Sequence[Case], why_none: str) -> Summary:
    failed = [each for each in cases if not each.passed]
    return {
        "cases": len(cases),
        "passed": len(cases) - len(failed),
        "pass_rate": round(1 - len(failed) / len(cases), 4) if cases else None,
        "skipped": None if cases else why_none,
        "failures": [
            {"source": each.source, "translation": each.translation}
            for each in failed[:_FAILURES_SHOWN]
        ],
    }
