"""Behavioural tests on dev sentences, for failures that BLEU does not show."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from pocketmt.corpus.languages import base_code, language_name
from pocketmt.evaluation.metrics import chrf
from pocketmt.evaluation.planting import Planted, Planter
from pocketmt.evaluation.results import CheckResult, TypingResult
from pocketmt.runtime.translator import Translator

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
# Any text three times in a row, or a longer phrase twice.
_LOOP = re.compile(r"([^\W\d].{1,40}?)\1{2}|([^\W\d].{9,60}?)\2")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")


@dataclass(frozen=True)
class Case:
    """One sentence of a check, and whether its translation passed."""

    source: str
    translation: str
    passed: bool


def check_behaviour(
    translator: Translator, rows: pd.DataFrame, languages: Sequence[str]
) -> dict[str, CheckResult]:
    """Run every check on `rows`, which must already have a `translation` column."""
    rows = rows.drop_duplicates("source")
    planted = Planter(rows, languages).cases(PLANTED_CASES)
    return {name: _check_planted(translator, cases) for name, cases in planted.items()} | {
        "language": _check_language(translator, rows),
        "negation": _check_negation(rows, languages),
        "no_loops": _check_rows(rows, does_not_loop),
        "no_empty_output": _check_rows(rows, _is_translated),
    }


def check_typing(translator: Translator, rows: pd.DataFrame) -> dict[str, TypingResult]:
    """Measure how much chrF drops when the sources are in capitals, or typed as on a phone."""
    rows = rows.sample(min(TYPED_SENTENCES, len(rows)), random_state=0)
    references = [text.casefold() for text in rows.target]
    clean = chrf([text.casefold() for text in rows.translation], references)
    found: dict[str, TypingResult] = {}
    for style, retype in (("capitals", str.upper), ("phone", retype_as_on_phone)):
        results = translator.translate_many(map(retype, rows.source))
        typed = chrf([each.text.casefold() for each in results], references)
        found[style] = {
            "sentences": len(rows),
            "clean_chrf": round(clean, 2),
            "chrf": round(typed, 2),
            "kept": round(typed / clean, 4) if clean else None,
        }
    return found


def retype_as_on_phone(text: str) -> str:
    """Lower-case `text`, and strip its Latin accents and sentence punctuation."""
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))
    return re.sub(r"[¿¡?!。？！]|\.(?!\d)", "", unicodedata.normalize("NFC", plain))


def _check_planted(translator: Translator, planted: Sequence[Planted]) -> CheckResult:
    glossary = {term: text for each in planted for term, text in each.glossary.items()}
    results = translator.with_glossary(glossary).translate_many(each.source for each in planted)
    cases = [
        Case(each.source, result.text, each.passes(result.text))
        for each, result in zip(planted, results, strict=True)
    ]
    return _summarise(cases, "No sentence shares enough names or numbers with its reference.")


def _check_language(translator: Translator, rows: pd.DataFrame) -> CheckResult:
    """A reference is already in the target language, so it must be marked."""
    texts = rows.target[rows.target != rows.source].head(PLANTED_CASES).tolist()
    cases = [
        Case(text, result.text, "target_language" in result.warnings)
        for text, result in zip(texts, translator.translate_many(texts), strict=True)
    ]
    return _summarise(cases, "There are no sentences.")


def _check_negation(rows: pd.DataFrame, languages: Sequence[str]) -> CheckResult:
    source, target = (NEGATIONS.get(base_code(each), "") for each in languages)
    if not target:
        return _summarise([], f"No negation words are listed for {language_name(languages[1])}.")

    def negated(text: str, words: str) -> bool:
        return bool(re.search(words, text, re.IGNORECASE))

    # Without a pattern for the source language, only the reference is checked for a negation.
    cases = [
        Case(row.source, row.translation, negated(row.translation, target))
        for row in rows.itertuples()
        if negated(row.source, source) and negated(row.target, target)
    ]
    return _summarise(cases, "No sentence is negated.")


def does_not_loop(source: str, translation: str, reference: str) -> bool:
    """Whether the translation is free of repetition that its source and reference lack."""

    def loops(text: str) -> bool:
        return bool(_LOOP.search(re.sub(r"\W+", " ", f"{text.casefold()} ")))

    return not loops(translation) or loops(source) or loops(reference)


def _is_translated(source: str, translation: str, reference: str) -> bool:
    """Reject empty output, and a copy of the source, which is the fallback for empty output."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, text.casefold()))

    return letters(translation) == letters(reference) or letters(translation) not in (
        "",
        letters(source),
    )


def _check_rows(rows: pd.DataFrame, passes: Callable[[str, str, str], bool]) -> CheckResult:
    cases = [
        Case(row.source, row.translation, passes(row.source, row.translation, row.target))
        for row in rows.itertuples()
    ]
    return _summarise(cases, "There are no sentences.")


def _summarise(cases: Sequence[Case], skip_reason: str) -> CheckResult:
    failed = [each for each in cases if not each.passed]
    return {
        "cases": len(cases),
        "passed": len(cases) - len(failed),
        "pass_rate": round(1 - len(failed) / len(cases), 4) if cases else None,
        "skipped": None if cases else skip_reason,
        "failures": [
            {"source": each.source, "translation": each.translation}
            for each in failed[:_FAILURES_SHOWN]
        ],
    }
