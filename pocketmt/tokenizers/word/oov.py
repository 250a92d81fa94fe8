"""The unknown-word chain: finding a known word that can stand in for one that is not.

Every link is data and a few lines of code, so that the phone runs the same chain. A lemmatiser or
a stemmer cannot run there, so what it does to the training words is compiled into tables.

No link changes a word's first letter: slips seldom do, and a prefix can reverse a meaning.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pydantic import BaseModel

from pocketmt.config.model import Link
from pocketmt.tokenizers.word.letters import Letters

# One edit turns most shorter words into several others.
_GUESSED_LENGTHS = range(5, 41)
_SHORTEST_ROOT = 3
_FEWEST_EXAMPLES = 3


class LinkRules(BaseModel):
    name: Link
    endings: list[tuple[str, str]] = []
    """For `lemma` and `stem`: an ending and what replaces it, in the order to try them."""
    roots: list[tuple[str, int]] = []
    """Each lemma or stem, and the index of its commonest known word."""


class Chain:
    def __init__(self, words: Sequence[str], links: Sequence[LinkRules], letters: Letters) -> None:
        """`words` are the known ones, commonest first. Of several that fit, the commonest wins."""
        self._words, self._letters = words, letters
        self.exact = _first_indices(enumerate(words))
        self._links = [(link.name, self._finder(link)) for link in links]

    def find(self, word: str) -> tuple[int, str] | None:
        """A known word's index, and the link that found it."""
        if word in self.exact:
            return self.exact[word], "exact"
        folded = self._letters.fold(word)
        # A guess at a name or a number would be another name, word or number.
        may_guess = len(folded) in _GUESSED_LENGTHS and self._letters.is_plain(word)
        for name, find in self._links:
            if (may_guess or name == "case") and (index := find(folded)) is not None:
                return index, name
        return None

    def _finder(self, link: LinkRules) -> Callable[[str], int | None]:
        if link.name == "case":
            return _first_indices(enumerate(map(self._letters.fold, self._words))).get
        if link.name == "spelling":
            return self._one_edit_away
        if link.name == "ngrams":
            return self._nearest_by_trigrams
        roots = dict(link.roots)

        def by_root(word: str) -> int | None:
            for ending, replacement in link.endings:
                if word.endswith(ending):
                    root = word.removesuffix(ending) + replacement
                    if root in roots:
                        return roots[root]
            return None

        return by_root

    @cached_property
    def _guessable(self) -> dict[str, int]:
        return _first_indices(
            (index, self._letters.fold(word))
            for index, word in enumerate(self._words)
            if len(word) <= _GUESSED_LENGTHS[-1] and self._letters.is_plain(word)
        )

    @cached_property
    def _by_shortening(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for word in self._guessable:
            for shortened in _shortenings(word):
                groups[shortened].append(word)
        return groups

    def _one_edit_away(self, word: str) -> int | None:
        near = (known for each in _shortenings(word) for known in self._by_shortening.get(each, ()))
        fitting = (each for each in near if each[0] == word[0] and _within_one_edit(word, each))
        return min(map(self._guessable.__getitem__, fitting), default=None)

    @cached_property
    def _by_trigram(self) -> dict[tuple[str, str], list[tuple[int, int]]]:
        """By first letter and trigram: each word's index, and how many trigrams it has in all."""
        holders = defaultdict(list)
        for word, index in self._guessable.items():
            for trigram in (held := _trigrams(word)):
                holders[word[0], trigram].append((index, len(held)))
        return holders

    def _nearest_by_trigrams(self, word: str) -> int | None:
        """By the cosine of vectors of character trigrams, if its square is at least a half."""
        own = _trigrams(word)
        holders = (self._by_trigram.get((word[0], trigram), ()) for trigram in own)
        shared = Counter(holder for each in holders for holder in each)
        near = [
            (-(count**2) / size, index)
            for (index, size), count in shared.items()
            if 2 * count**2 >= size * len(own)
        ]
        return min(near)[1] if near else None


def _within_one_edit(first: str, second: str) -> bool:
    """One letter added, dropped or changed, or two neighbours swapped."""
    same = _shared_start(first, second)
    first, second = first[same:], second[same:]
    is_swap = first[:2] == second[1::-1] and first[2:] == second[2:]
    return first[1:] in (second, second[1:]) or first == second[1:] or is_swap


def learn_links(
    names: Iterable[Link],
    words: Sequence[str],
    examples: Iterable[str],
    language: str,
    letters: Letters,
) -> list[LinkRules]:
    """`examples` show how the language inflects. A link that it has no tool for is left out."""
    plain = sorted(filter(letters.is_plain, examples))
    links = []
    for name in dict.fromkeys(names):
        if name not in ("lemma", "stem"):
            links.append(LinkRules(name=name))
        elif language and (root_of := _root_finder(name, language)):
            links.append(_compiled(name, root_of, words, plain, letters))
    return links


def _root_finder(name: Link, language: str) -> Callable[[str], str] | None:
    if name == "lemma":
        from pocketmt.text.morphology import word_lemmatiser

        return word_lemmatiser(language)
    from pocketmt.text.morphology import word_stemmer

    return word_stemmer(language)


def _compiled(
    name: Link,
    root_of: Callable[[str], str],
    words: Sequence[str],
    examples: Sequence[str],
    letters: Letters,
) -> LinkRules:
    changes: Counter[tuple[str, str]] = Counter()
    for example in examples:
        word, root = letters.fold(example), letters.fold(root_of(example))
        if (same := _shared_start(word, root)) >= 2:
            changes[word[same:], root[same:]] += 1
    usual = [change for change, count in changes.items() if count >= _FEWEST_EXAMPLES]
    # A word that is a root already comes first, and then the ending that says the most.
    usual.sort(key=lambda each: (each != ("", ""), -len(each[0]), -changes[each], each))
    roots = _first_indices(
        (index, letters.fold(root_of(word)))
        for index, word in enumerate(words)
        if letters.is_plain(word)
    )
    long_enough = [(root, index) for root, index in roots.items() if len(root) >= _SHORTEST_ROOT]
    return LinkRules(name=name, endings=usual, roots=long_enough)


def _shared_start(first: str, second: str) -> int:
    shortest = min(len(first), len(second))
    return next((at for at in range(shortest) if first[at] != second[at]), shortest)


def _first_indices(words: Iterable[tuple[int, str]]) -> dict[str, int]:
    indices: dict[str, int] = {}
    for index, word in words:
        indices.setdefault(word, index)
    return indices


def _trigrams(word: str) -> set[str]:
    marked = f" {word} "
    return {marked[start : start + 3] for start in range(len(word))}


def _shortenings(word: str) -> set[str]:
    """The word, and it without each letter. Words within one edit have one of these in common."""
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}
