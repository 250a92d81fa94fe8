"""The unknown-word chain, which maps an out-of-vocabulary word to a similar known one.

Each link (one lookup method) is data plus a little code, so that Swift can run the same chain.
Lemmatisers and stemmers are not available there, so their effect on the training words is compiled
into suffix tables.

No link changes a word's first letter: typos seldom do, and a prefix can reverse a meaning.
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
_MIN_EXAMPLES = 3


class LinkRules(BaseModel):
    """One link of the chain, as stored in text.json."""

    name: Link
    endings: list[tuple[str, str]] = []
    """For `lemma` and `stem`: an ending and what replaces it, in the order to try them."""
    roots: list[tuple[str, int]] = []
    """Each lemma or stem, and the index of its commonest known word."""


class OovChain:
    """Looks a word up exactly, and then by each link in turn."""

    def __init__(self, words: Sequence[str], links: Sequence[LinkRules], letters: Letters) -> None:
        """`words` is the vocabulary, most frequent first. Ties go to the more frequent word."""
        self._words, self._letters = words, letters
        self.exact = _first_indices(enumerate(words))
        self._links = [(link.name, self._finder(link)) for link in links]

    def find(self, word: str) -> tuple[int, str] | None:
        """Return the matching word's index and the link that found it, or None."""
        if word in self.exact:
            return self.exact[word], "exact"
        folded = self._letters.fold(word)
        # Never guess at a name or a number: a near match is a different one.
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
    def _by_deletion(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for word in self._guessable:
            for deletion in _deletions(word):
                groups[deletion].append(word)
        return groups

    def _one_edit_away(self, word: str) -> int | None:
        near = (known for each in _deletions(word) for known in self._by_deletion.get(each, ()))
        fitting = (each for each in near if each[0] == word[0] and _within_one_edit(word, each))
        return min(map(self._guessable.__getitem__, fitting), default=None)

    @cached_property
    def _by_trigram(self) -> dict[tuple[str, str], list[tuple[int, int]]]:
        """By first letter and trigram: each word's index, and how many trigrams it has in all."""
        postings = defaultdict(list)
        for word, index in self._guessable.items():
            for trigram in (held := _trigrams(word)):
                postings[word[0], trigram].append((index, len(held)))
        return postings

    def _nearest_by_trigrams(self, word: str) -> int | None:
        """Find the nearest word by character-trigram cosine, if its square is at least 0.5."""
        own = _trigrams(word)
        postings = (self._by_trigram.get((word[0], trigram), ()) for trigram in own)
        shared = Counter(posting for each in postings for posting in each)
        near = [
            (-(count**2) / size, index)
            for (index, size), count in shared.items()
            if 2 * count**2 >= size * len(own)
        ]
        return min(near)[1] if near else None


def _within_one_edit(first: str, second: str) -> bool:
    """One letter added, dropped or changed, or two neighbours swapped."""
    same = _common_prefix_length(first, second)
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
    """Build the named links for the vocabulary `words`.

    Suffix rules are learned from the word forms in `examples`. `lemma` and `stem` are skipped for a
    language that has no lemmatiser or stemmer.
    """
    plain = sorted(filter(letters.is_plain, examples))
    links = []
    for name in dict.fromkeys(names):
        if name not in ("lemma", "stem"):
            links.append(LinkRules(name=name))
        elif language and (root_of := _root_finder(name, language)):
            links.append(_compile_link(name, root_of, words, plain, letters))
    return links


def _root_finder(name: Link, language: str) -> Callable[[str], str] | None:
    if name == "lemma":
        from pocketmt.text.morphology import word_lemmatiser

        return word_lemmatiser(language)
    from pocketmt.text.morphology import word_stemmer

    return word_stemmer(language)


def _compile_link(
    name: Link,
    root_of: Callable[[str], str],
    words: Sequence[str],
    examples: Sequence[str],
    letters: Letters,
) -> LinkRules:
    changes: Counter[tuple[str, str]] = Counter()
    for example in examples:
        word, root = letters.fold(example), letters.fold(root_of(example))
        if (same := _common_prefix_length(word, root)) >= 2:
            changes[word[same:], root[same:]] += 1
    usual = [change for change, count in changes.items() if count >= _MIN_EXAMPLES]
    # Try the unchanged word first, and then the longest ending.
    usual.sort(key=lambda each: (each != ("", ""), -len(each[0]), -changes[each], each))
    roots = _first_indices(
        (index, letters.fold(root_of(word)))
        for index, word in enumerate(words)
        if letters.is_plain(word)
    )
    long_enough = [(root, index) for root, index in roots.items() if len(root) >= _SHORTEST_ROOT]
    return LinkRules(name=name, endings=usual, roots=long_enough)


def _common_prefix_length(first: str, second: str) -> int:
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


def _deletions(word: str) -> set[str]:
    """Return the word and its one-letter deletions. Words one edit apart share one of these."""
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}
