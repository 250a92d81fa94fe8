"""The table of short inputs, such as "Yes" and "Cancel", which a model of sentences gets wrong.

An entry needs several sentences that agree on it, so the table reveals no single row.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pocketmt.text.final_stops import FinalStopRules
from pocketmt.tokenizers.rarity import MIN_SENTENCES

Pair = tuple[str, str]

_OPENING = re.compile(r"[¿¡]?([^\W\d_]+(?:[ '’][^\W\d_]+){0,2})(?:[,.!。，！]|$)")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_LONGEST_PHRASE = 24
_LONGEST_SENTENCE = 12
_MOST_ROWS = 150_000
_MOST_WORDS = 3000
_AGREEMENT, _PHRASE_AGREEMENT = 0.7, 0.55
_MIN_DICE = 0.5


def learn_short_inputs(
    pairs: Sequence[Pair], stops: FinalStopRules, min_sentences: int = MIN_SENTENCES
) -> dict[str, str]:
    """Map lower-case words, and phrases that open sentences, to their usual translations."""
    distinct = list({re.sub(r"[\W\d_]+", "", pair[0].casefold()): pair for pair in pairs}.values())
    table = _words(distinct, min_sentences)
    for phrase, translation in _opening_phrases(distinct, min_sentences).items():
        table[phrase] = translation
        table |= {phrase + stop: translation + stops.target[:1] for stop in stops.source}
    return table


def updated_short_inputs(
    table: Iterable[Pair], pairs: Sequence[Pair], stops: FinalStopRules
) -> list[Pair]:
    """Add the entries of `pairs` to a table, and drop those that whole rows contradict.

    So a domain's own translation of "Save" is left to the model that was adapted to it. A row in
    lower case is a dictionary's, which may give any rare sense.
    """
    merged = dict(table) | learn_short_inputs(pairs, stops)
    rows = defaultdict(set)
    for source, target in pairs:
        if not source.islower() and (key := source.lower()) in merged:
            rows[key].add(target.lower())
    return [(x, text) for x, text in merged.items() if x not in rows or text.lower() in rows[x]]


def _opening_phrases(pairs: Sequence[Pair], minimum: int) -> dict[str, str]:
    """Those before a first comma, as in "Yes, please", or that are the whole sentence."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, target in pairs:
        if (left := _OPENING.match(source)) and len(left[1]) <= _LONGEST_PHRASE:
            right = _OPENING.match(target)
            found[left[1].lower()][right[1] if right else ""] += 1
    return {
        phrase: _uncapitalised(translation)
        for phrase, counts in found.items()
        for translation, count in counts.most_common(1)
        if translation and count >= minimum and _agrees(counts)
    }


def _agrees(counts: Counter[str]) -> bool:
    """The two commonest translations count together, since they are mostly like Hi and Hello."""
    return (
        sum(count for text, count in counts.most_common(2) if text)
        >= _PHRASE_AGREEMENT * counts.total()
    )


def _uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def _words(pairs: Sequence[Pair], minimum: int) -> dict[str, str]:
    """Those whose sentences nearly always have the same word in their translations."""
    short = [pair for pair in pairs if pair[0].count(" ") < _LONGEST_SENTENCE]
    rows = [
        (set(_WORD.findall(source.lower())), _WORD.findall(target))
        for source, target in short[:: 1 + len(short) // _MOST_ROWS]
    ]
    sources = Counter(word for words, _ in rows for word in words)
    targets = Counter(word for _, words in rows for word in set(map(str.lower, words)))
    spellings = Counter(word for _, words in rows for word in words[1:])
    together: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for words, others in rows:
        lower = set(map(str.lower, others))
        for word in words:
            if sources[word] >= minimum:
                together[word].update(lower)
    table: dict[str, str] = {}
    for word in sorted(together, key=lambda word: (-sources[word], word)):
        dice = {
            other: 2 * count / (sources[word] + targets[other])
            for other, count in together[word].items()
            if count >= max(minimum, _AGREEMENT * sources[word])
        }
        # With two such words, it is translated by a phrase, or is a part of one.
        clear = [other for other, score in dice.items() if score >= _MIN_DICE]
        if len(clear) == 1 and len(table) < _MOST_WORDS:
            table[word] = max((clear[0], clear[0].capitalize()), key=spellings.__getitem__)
    return table
