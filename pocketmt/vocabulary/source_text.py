"""What is learned about the source text before its tokenizer: scripts, words and names."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pocketmt.text.capitals import Capitals, standard_capitals
from pocketmt.text.language import LanguageDetector, LanguageRules
from pocketmt.text.names import NameFinder, NameRules
from pocketmt.text.normalise import any_of, assigned_characters
from pocketmt.text.protection import ProtectionRules, Protector, standard_protection
from pocketmt.text.word_list import WordList, WordListRules, standard_folder
from pocketmt.tokenizers.rarity import MIN_SENTENCES

Pair = tuple[str, str]
DEFAULT_LANGUAGES = ("es", "en")

ANY_SCRIPT = ("COMBINING", "MODIFIER", "FEMININE", "MASCULINE", "MICRO", "VARIATION")
_ONE_SCRIPT = {"KATAKANA-HIRAGANA": "KATAKANA", "IDEOGRAPHIC": "CJK"}
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA")
_RAREST_SCRIPT = 0.002
_SCRIPT_SAMPLE_ROWS = 20_000
_MOST_WORDS = 40_000
_MOST_TARGET_WORDS = 3000
_TARGET_RATIO = 10
_FEWEST_WORDS_TO_DETECT = 2000
_FALSE_ALARMS = 0.001
_HIGHEST_THRESHOLD = -6
# The model learns a name that it sees this often, and the pronouns that go with it.
_LEARNED_NAME = 100
_MOSTLY_COPIED, _SOMETIMES_COPIED, _HARDLY_COPIED = 0.6, 0.15, 0.1
_MOSTLY_CAPITAL = 0.8
_FEWEST_TRANSLATIONS = 2
_FEWEST_TO_JUDGE = 20
_ENDING, _COMPOUND_ENDING = 3, 30


class SourceRules(NamedTuple):
    """The parts of a contract that hide items, and that tell the source language."""

    protection: ProtectionRules
    words: WordListRules
    names: NameRules | None
    language: LanguageRules

    def protector(self) -> Protector:
        """What hides items by these rules."""
        words, capitals = WordList(self.words, standard_folder()), Capitals(standard_capitals())
        names = NameFinder(self.names, words, capitals) if self.names else None
        return Protector(self.protection, names)


def learn_source_rules(
    pairs: Sequence[Pair],
    languages: Sequence[str],
    min_sentences: int = MIN_SENTENCES,
    pieces: tuple[Sequence[str], Sequence[str]] | None = None,
) -> SourceRules:
    """Learn from normalised pairs. No word of fewer than `min_sentences` sentences is stored.

    `pieces` are the words of each side that a pretrained model has tokens for, commonest first.
    """
    native = native_scripts(source for source, _ in _sample(pairs))
    letters = _letters_by_script()
    spaced, unspaced, foreign = (
        [point for script in scripts for point in letters[script]]
        for scripts in (
            native.difference(_UNSPACED).union(ANY_SCRIPT),
            native.intersection(_UNSPACED),
            letters.keys() - native - {*ANY_SCRIPT},
        )
    )
    pattern = "|".join([f"{any_of(spaced)}+", *([any_of(unspaced)] if unspaced else [])])
    reader = WordList(WordListRules(pattern=pattern, known=""), standard_folder())
    sources, targets = (_count_sentences(reader, side) for side in zip(*pairs, strict=True))
    known = _most_frequent(sources, min_sentences)[:_MOST_WORDS]
    words = WordListRules(pattern=pattern, known=" ".join(known))
    reader = WordList(words, standard_folder())
    names = _learn_names(pairs, reader, sources, [letters[script] for script in sorted(native)])
    if pieces:
        known = list(dict.fromkeys([*reader.words(" ".join(pieces[0])), *known]))
        words = WordListRules(pattern=pattern, known=" ".join(known))
        reader = WordList(words, standard_folder())
        names = names and _with_pretrained_names(names, reader, *pieces)
    return SourceRules(
        standard_protection(languages[0], languages[1], any_of(foreign)),
        words,
        names,
        _learn_language(pairs, reader, sources, targets, min_sentences),
    )


def _with_pretrained_names(
    names: NameRules, reader: WordList, source: Sequence[str], target: Sequence[str]
) -> NameRules:
    """A word with a capital that only the source has a token for, like Londres, is translated."""
    own = {word for word in set(source) - set(target) if word.istitle()}
    added = set(reader.words(" ".join(own))) - set(names.copied.split())
    translated = " ".join(sorted(added.union(names.translated.split())))
    return names.model_copy(update={"translated": translated, "keeps_guesses": False})


def _sample(pairs: Sequence[Pair]) -> Sequence[Pair]:
    return pairs[:: 1 + len(pairs) // _SCRIPT_SAMPLE_ROWS]


@cache
def _letters_by_script() -> dict[str, list[int]]:
    """`re` is slow with many ranges above U+FFFF, so rarer letters belong to no script."""
    found = defaultdict(list)
    for each in assigned_characters():
        if each <= "\uffff" and (script := script_of(each)):
            found[script].append(ord(each))
    return dict(found)


def script_of(character: str) -> str:
    """The script of a letter, such as LATIN. It is empty for other characters."""
    if unicodedata.category(character)[0] not in "LM":
        return ""
    first = unicodedata.name(character, "").partition(" ")[0]
    return _ONE_SCRIPT.get(first, first)


def native_scripts(texts: Iterable[str]) -> set[str]:
    """The scripts that are more than a trace in `texts`."""
    counts: Counter[str] = Counter()
    for character, count in Counter("".join(texts)).items():
        counts[script_of(character)] += count
    del counts[""]
    common = {name for name, count in counts.items() if count >= _RAREST_SCRIPT * counts.total()}
    return common & _letters_by_script().keys()


def _count_sentences(reader: WordList, texts: Iterable[str]) -> Counter[str]:
    """In how many sentences each word stands. Those with the same words count as one."""
    seen, counts = set(), Counter[str]()
    for text in texts:
        words = reader.words(text)
        if (key := hash(tuple(words))) not in seen:
            seen.add(key)
            counts.update(set(words))
    return counts


def _most_frequent(counts: Counter[str], minimum: int) -> list[str]:
    common = (word for word, count in counts.items() if count >= minimum)
    return sorted(common, key=lambda word: (-counts[word], word))


class _Capitalised:
    """Counts what references do with the capitalised words of their sources."""

    def __init__(self, pairs: Sequence[Pair], pattern: str, reader: WordList) -> None:
        self.copied, self.translated = Counter[str](), Counter[str]()
        self.copied_inside, self.translated_inside = Counter[str](), Counter[str]()
        find = re.compile(pattern).finditer
        for source, target in pairs:
            for match in find(source):
                word, start = match[0], match.start()
                at = target.find(word)
                is_copied = at >= 0 and not target[at + len(word) : at + len(word) + 1].isalpha()
                key = reader.fold(word)
                (self.copied if is_copied else self.translated)[key] += 1
                before = source[max(0, start - 2) : start]
                if before[1:] == " " and (before[0].isalpha() or before[0] == ","):
                    (self.copied_inside if is_copied else self.translated_inside)[key] += 1

    def copied_share(self, word: str) -> float:
        return self.copied[word] / max(1, self.copied[word] + self.translated[word])


def _name_pattern(points: Iterable[int]) -> str | None:
    cased = [each for each in map(chr, points) if each.lower() != each.upper()]
    capitals, small = ([ord(x) for x in cased if x.isupper() == upper] for upper in (True, False))
    if not capitals:
        return None
    letter, capital = any_of(capitals + small), any_of(capitals)
    word = f"{capital}{letter}*"
    return rf"(?<!{letter}){any_of(small)}*{word}(?:['’\-]{word})*"


def _learn_names(
    pairs: Sequence[Pair], reader: WordList, sources: Counter[str], scripts: list[list[int]]
) -> NameRules | None:
    # Names in a script that the target lacks are transliterated, which is the model's work.
    sample = _sample(pairs)
    copyable = [
        point
        for points in scripts
        if (own := _name_pattern(points))
        and _rare_copied_share(_Capitalised(sample, own, reader), reader) > _HARDLY_COPIED
        for point in points
    ]
    if not (pattern := _name_pattern(copyable)):
        return None
    seen = _Capitalised(pairs, pattern, reader)
    translated, copied, ambiguous = [], [], []
    for word in sorted(reader.ranks):
        share = seen.copied_share(word)
        is_translated = seen.translated_inside[word] >= max(
            _FEWEST_TRANSLATIONS, seen.copied_inside[word]
        )
        if is_translated or (seen.copied[word] >= _LEARNED_NAME and share >= _MOSTLY_COPIED):
            translated.append(word)
        elif share >= _MOSTLY_COPIED:
            copied.append(word)
            continue
        # Juan is John on its own, but not in Juan Pérez.
        is_proper = seen.translated[word] >= _MOSTLY_CAPITAL * sources[word]
        if share >= _SOMETIMES_COPIED or (is_translated and is_proper):
            ambiguous.append(word)
    are_names = _rare_copied_share(seen, reader) >= 0.5
    return NameRules(
        pattern=pattern,
        capitals_mark_names=are_names,
        longest_ending=_ENDING if are_names else _COMPOUND_ENDING,
        translated=" ".join(translated),
        copied=" ".join(copied),
        ambiguous=" ".join(ambiguous),
    )


def _rare_copied_share(seen: _Capitalised, reader: WordList) -> float:
    """How often a rare word with a capital in mid-sentence is copied. With few, assume always."""
    copied, translated = (
        sum(count for word, count in each.items() if word not in reader.ranks)
        for each in (seen.copied_inside, seen.translated_inside)
    )
    if copied + translated < _FEWEST_TO_JUDGE:
        copied, translated = seen.copied_inside.total(), seen.translated_inside.total()
    return copied / (copied + translated) if copied + translated >= _FEWEST_TO_JUDGE else 1.0


def _learn_language(
    pairs: Sequence[Pair],
    reader: WordList,
    sources: Counter[str],
    targets: Counter[str],
    min_sentences: int,
) -> LanguageRules:
    common = _most_frequent(targets, min_sentences)[:_MOST_TARGET_WORDS]
    own = [word for word in common if targets[word] >= _TARGET_RATIO * sources[word]]
    shared = [x for x in common if sources[x] / 2 <= targets[x] < _TARGET_RATIO * sources[x]]
    rules = LanguageRules(target_words=" ".join(own), shared_words=" ".join(shared), threshold=None)
    if len(reader.ranks) >= _FEWEST_WORDS_TO_DETECT:
        weigh = LanguageDetector(rules, reader).evidence
        sample = _sample(pairs)
        lowest = np.quantile([weigh(reader.words(source)) for source, _ in sample], _FALSE_ALARMS)
        rules.threshold = min(_HIGHEST_THRESHOLD, int(lowest) - 1)
    return rules
