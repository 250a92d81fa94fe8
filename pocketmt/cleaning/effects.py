"""What cleaning steps do to some texts, for reports. `asdict` makes an effect JSON-able."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from pocketmt.cleaning.registry import (
    clean_texts,
    filter_rows,
    repair_rows,
    repair_texts,
    source_change,
    steps_of,
)
from pocketmt.cleaning.steps import Change, Repair, WordRewrite
from pocketmt.cleaning.stop_words import negations
from pocketmt.cleaning.tokenized import Tokenized
from pocketmt.cleaning.word_tokenizers import find_words
from pocketmt.text.morphology import word_lemmatiser

_EXAMPLES = 3
_EXAMPLE_TOKENS = 18
_EXAMPLE_CHARACTERS = 300
_MERGES = 6
_MERGES_CONSIDERED = 400
_WORDS_OF_A_MERGE = 4


@dataclass(frozen=True)
class Example:
    """A text before and after cleaning."""

    before: str
    after: str | None
    """None for a row that was dropped."""


@dataclass(frozen=True)
class Merge:
    """Different words that cleaning turned into the same form."""

    form: str
    words: list[str]
    """The commonest of the words that all became `form`."""


@dataclass(frozen=True)
class Effect:
    """How much some steps change a set of texts, with examples."""

    rows: int
    rows_touched: int
    tokens: int
    """Before cleaning."""
    tokens_touched: int
    examples: list[Example]
    negations_deleted: dict[str, int]
    words_merged: int
    """How many different words can no longer be told from some other."""
    merges: list[Merge]


def effect_on_texts(
    texts: Sequence[str], steps: Sequence[str], language: str, tokenized: Tokenized | None = None
) -> Effect:
    """Measure the steps on texts. Changes to spacing alone do not count.

    Tokens are split at whitespace, unless the texts come `tokenized`.
    """
    tokenized = tokenized or Tokenized.at_whitespace(texts)
    change = source_change(steps, language)
    touched = _touched_tokens(texts, tokenized, steps, change)
    words = _word_counts(tokenized)
    forms = {word: change(word) for word in words}
    deleted: Counter[str] = Counter()
    for word, form in forms.items():
        if not form and word.lower() in negations(language):
            deleted[word.lower()] += words[word]
    groups = _find_merges(forms, words)
    shown = _sample_evenly([texts[row] for row in np.flatnonzero(touched).tolist()])
    return Effect(
        rows=len(texts),
        rows_touched=int(np.count_nonzero(touched)),
        tokens=len(tokenized.ids),
        tokens_touched=int(touched.sum()),
        examples=[_example(text, steps, language) for text in shown],
        negations_deleted=dict(deleted.most_common()),
        words_merged=sum(len(group.words) for group in groups),
        merges=_pick_merges(groups, words, steps, language),
    )


def effect_on_pairs(rows: pd.DataFrame, steps: Sequence[str], language: str) -> Effect:
    """Measure the steps on both sides of rows. All tokens of a dropped row count as touched."""
    rows = rows.reset_index(drop=True)
    kept = filter_rows(repair_rows(rows, steps), steps)
    dropped, original = rows.drop(kept.index), rows.loc[kept.index]
    sources = original.source.tolist()
    tokenized = Tokenized.at_whitespace(sources)
    touched = _touched_tokens(sources, tokenized, steps, source_change(steps, language))
    targets = list(zip(original.target, kept.target, strict=True))
    touched += np.array([_lost_tokens(old, new) for old, new in targets], int)

    of_sources = effect_on_texts(sources, steps, language, tokenized)
    gone = [f"{pair.source} → {pair.target}" for pair in dropped.itertuples()]
    repaired_text = [old for old, new in targets if old != new]
    repairs = [step.name for step in steps_of(Repair, steps)]
    examples = [
        *(Example(_shorten(row), None) for row in _sample_evenly(gone)),
        *(
            of_sources.examples
            or [_example(text, repairs, language) for text in _sample_evenly(repaired_text)]
        ),
    ]
    return replace(
        of_sources,
        rows=len(rows),
        rows_touched=int(np.count_nonzero(touched)) + len(dropped),
        tokens=_token_count(rows),
        tokens_touched=int(touched.sum()) + _token_count(dropped),
        examples=examples,
    )


def _token_count(rows: pd.DataFrame) -> int:
    return sum(len(text.split()) for side in (rows.source, rows.target) for text in side)


def _touched_tokens(
    texts: Sequence[str], tokenized: Tokenized, steps: Sequence[str], change: Change
) -> np.ndarray:
    """The number of changed tokens in each text, (texts,)."""
    differs = np.array([change(token) != token for token in tokenized.vocabulary], bool)
    so_far = np.concatenate([[0], np.cumsum(differs[tokenized.ids])])
    touched = np.diff(so_far[tokenized.starts])
    for row, repaired_text in enumerate(repair_texts(texts, steps)):
        if repaired_text != texts[row]:
            touched[row] = _lost_tokens(texts[row], change(repaired_text))
    return touched


def _lost_tokens(before: str, after: str) -> int:
    if before == after:
        return 0
    kept = set(after.split())
    return max(1, sum(token not in kept for token in before.split()))


@lru_cache(maxsize=2)  # Arms are compared on the same texts.
def _word_counts(tokenized: Tokenized) -> Counter[str]:
    words: Counter[str] = Counter()
    for token, count in zip(tokenized.vocabulary, tokenized.counts.tolist(), strict=True):
        for word in [token] if token.isalpha() else find_words(token):
            words[word] += count
    return words


def _find_merges(forms: dict[str, str], words: Counter[str]) -> list[Merge]:
    groups = defaultdict(list)
    for word, _ in words.most_common():
        groups[forms[word]].append(word)
    return [Merge(form, group) for form, group in groups.items() if form and len(group) > 1]


def _pick_merges(
    groups: list[Merge], words: Counter[str], steps: Sequence[str], language: str
) -> list[Merge]:
    """The merges to show: words of different meaning first, then variants of one word."""
    lemma = word_lemmatiser(language) if steps_of(WordRewrite, steps) else None

    def one_per_sense(group: Merge, sense: Change) -> Merge:
        commonest: dict[str, str] = {}
        for word in group.words:
            commonest.setdefault(sense(word.lower()), word)
        return Merge(group.form, list(commonest.values()))

    def by_weight(merges: list[Merge]) -> list[Merge]:
        return sorted((m for m in merges if len(m.words) > 1), key=lambda m: -words[m.words[1]])

    spellings = by_weight([one_per_sense(group, str) for group in groups])[:_MERGES_CONSIDERED]
    meanings = by_weight([one_per_sense(group, lemma) for group in spellings]) if lemma else []
    best: dict[str, Merge] = {}
    for merge in (*meanings, *spellings, *by_weight(groups)):
        best.setdefault(merge.form, merge)
    return [Merge(m.form, m.words[:_WORDS_OF_A_MERGE]) for m in list(best.values())[:_MERGES]]


def _sample_evenly(texts: Sequence[str]) -> list[str]:
    """A few from different parts of the corpus, which is often sorted."""
    parts = np.array_split(np.arange(len(texts)), _EXAMPLES)
    return list(dict.fromkeys(texts[part[len(part) // 2]] for part in parts if len(part)))


def _example(text: str, steps: Sequence[str], language: str) -> Example:
    """A long text is shown from just before its first change."""
    old, new = text.split(), clean_texts([text], steps, language)[0].split()
    same = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(new))
    start = max(0, same - 3) if len(old) > _EXAMPLE_TOKENS else 0
    if len(old) > _EXAMPLE_TOKENS:
        text = " ".join(old[start : start + _EXAMPLE_TOKENS])
    opening, ending = "… " if start else "", " …" if len(old) > start + _EXAMPLE_TOKENS else ""
    both = text, clean_texts([text], steps, language)[0]
    return Example(*(_shorten(opening + each + ending) for each in both))


def _shorten(text: str) -> str:
    return text if len(text) <= _EXAMPLE_CHARACTERS else f"{text[:_EXAMPLE_CHARACTERS]} …"
