"""Translating through a third language. Swift's `Pivot` mirrors this: keep the two in step."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pocketmt.contract.language_evidence import language_evidence
from pocketmt.runtime.pairs import parse_tag
from pocketmt.runtime.translation import Draft, Translation, TranslationWarning, combine
from pocketmt.runtime.translator import BaseTranslator, Translator

# Related languages share words, so one or two of them must not decide.
_CLEAR_LEAD = 6


@dataclass(frozen=True)
class PivotTranslator(BaseTranslator):
    """Two models in a row. Only the first one's best translation is passed on."""

    first: Translator
    second: Translator
    pivot_tags: tuple[str, str]
    """The language that the first writes, and the one that the second reads."""
    final_terms: frozenset[str] = frozenset()
    """The targets of the caller's glossary, which are already in the final language."""

    def with_glossary(self, entries: Mapping[str, str]) -> "PivotTranslator":
        """Return a translator that also writes these terms, from the source to the target."""
        terms = self.final_terms.union(entries.values())
        return replace(self, first=self.first.with_glossary(entries), final_terms=terms)

    def n_best_many(self, texts: Iterable[str], count: int) -> list[list[Translation]]:
        """Run `n_best` on several texts in one batch. The alternatives are the second model's."""
        texts = list(texts)
        middles = [best for [best] in self.first.leaving(self._is_final).drafts(texts, 1)]
        # Texts that ask the same of the second step share a batch.
        batches = defaultdict(list)
        for at, (text, middle) in enumerate(zip(texts, middles, strict=True)):
            batches[self._foreign(middle), self._kept(text, middle)].append(at)
        results = {}
        for (foreign, kept), batch in batches.items():
            second = self.second.leaving(foreign.__contains__, kept)
            found = second.drafts([middles[at].text for at in batch], count)
            for at, drafts in zip(batch, found, strict=True):
                results[at] = [self._combine(middles[at], each, foreign) for each in drafts]
        return [results[at] for at in range(len(texts))]

    def _is_final(self, sentence: str) -> bool:
        """Only the second model knows the final language's words."""
        lead = language_evidence(self.second.contract, sentence).target - _CLEAR_LEAD
        return lead > 0 and lead > language_evidence(self.first.contract, sentence).source

    def _foreign(self, middle: Draft) -> frozenset[str]:
        """What the first step left, unless it is in the pivot language."""
        left = (each.text for each, _ in middle.sentences if each.language == "other")
        return frozenset(x for x in left if language_evidence(self.second.contract, x).source <= 0)

    def _kept(self, text: str, middle: Draft) -> tuple[str, ...]:
        """The names and terms that the second step must copy, since it may take them for words."""
        contract, capitals = self.first.contract, self.first.contract.capitals
        items = (item for each, _ in middle.sentences for item in each.items)
        kept = [item.source for item in items if item.kind in ("name", "guess")]
        entries = (
            contract.glossary.entries_in(contract.normalise(text)) if contract.glossary else {}
        )
        for source, term in sorted(entries.items(), key=lambda entry: entry[1]):
            if term in self.final_terms or capitals.lower(term) == source:
                kept += [term, capitals.upper(term[0]) + term[1:]]
        return tuple(kept)

    def _combine(self, middle: Draft, last: Draft, foreign: frozenset[str]) -> Translation:
        """Both steps must be good, so their confidences multiply."""
        unseen = foreign - {each.text for each, _ in last.sentences}
        counted = [
            (x, y) for x, y in middle.sentences if x.language == "source" or x.text in unseen
        ]
        before, after = middle._replace(sentences=counted).translation, last.translation
        confidence = before.confidence * after.confidence
        warnings: list[TranslationWarning] = []
        models = (each.contract.rules.confidence for each in (self.first, self.second))
        if 0 < confidence < min((each.threshold for each in models if each), default=0):
            warnings.append("low_confidence")
        # A date that is written for en-GB would be misread by a model for en-US.
        if len({parse_tag(tag).likely_region for tag in self.pivot_tags}) > 1:
            items = (item for each, _ in counted for item in each.items)
            if any(x.kind == "quantity" and set(x.pieces[0]) & set(".,/-") for x in items):
                warnings.append("number_changed")
        both = Translation("", 0, confidence=confidence, warnings=tuple(warnings))
        whole = combine(last.text, before.score + after.score, [before, after, both])
        return replace(whole, pivot_language=self.pivot_tags[0])
