"""Weighs a whole text against a model's two languages. Swift mirrors this."""

from pocketmt.contract.text_contract import TextContract
from pocketmt.text.language import Evidence

_ENOUGH_TEXT = 2000


def language_evidence(contract: TextContract, text: str) -> Evidence:
    """How much `text` speaks for each language. Format 1 has no word lists, and gives 0."""
    if not (contract.words and contract.detector and contract.markup):
        return Evidence(0, 0)
    words, foreign_letters = [], 0
    for run in contract.markup.scan(text[:_ENOUGH_TEXT], False):
        line = contract.normalise(run.text)
        for start, end, kind, _ in contract.protector.find(line, contract.glossary):
            if kind not in ("guess", "term"):
                foreign_letters += (end - start) * (kind == "foreign")
                line = line[:start] + " " * (end - start) + line[end:]
        words += contract.words.words(line)
    return Evidence(*(each - foreign_letters for each in contract.detector.weigh(words)))
