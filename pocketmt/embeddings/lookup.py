"""Finding a vector for each of a side's tokens, in a file or by training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from pocketmt.config.model import Link
from pocketmt.embeddings.ngrams import ngram_vectors
from pocketmt.embeddings.table import Matrix, WordVectors
from pocketmt.embeddings.trained import Method, train_vectors
from pocketmt.embeddings.vector_file import load_vectors
from pocketmt.storage.files import Summary
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.oov import Chain, learn_links

COMMON_WORDS = 50_000
"""Only so many of a file's first words may stand in for another, which bounds time and memory."""


@dataclass(frozen=True)
class Found:
    vector: Matrix
    origin: str
    """`exact`, a link of the chain, or a training method."""
    stand_in: str = ""
    """The word whose vector it is, if that is not the token's own."""


class _AnySpellingOf:
    def __init__(self, words: Sequence[str]) -> None:
        self._fold = standard_letters().fold
        self._folded = set(map(self._fold, words))

    def __contains__(self, word: object) -> bool:
        return self._fold(str(word)) in self._folded


def load_for(path: Path, words: Sequence[str]) -> tuple[WordVectors, Summary]:
    """As much of the file as the chain needs for these words, and facts of all of it."""
    vectors, facts = load_vectors(path, _AnySpellingOf(words), COMMON_WORDS)
    return vectors, facts.summary()


def look_up(
    words: Mapping[int, str], known: WordVectors, path: Path, links: Sequence[Link], language: str
) -> dict[int, Found]:
    """`words` are by token id, and `known` was read from `path`."""
    letters = standard_letters()
    # Nearly every word has n-grams, so no later link would be reached.
    names = takewhile(lambda name: name != "ngrams", links)
    rules = learn_links(names, known.words, known.words, language, letters)
    chain = Chain(known.words, rules, letters)
    found, missing = {}, {}
    for token, word in words.items():
        if match := chain.find(word):
            row, link = match
            found[token] = Found(known.matrix[row], link, known.words[row] * (link != "exact"))
        elif letters.is_word(word):
            missing[token] = word
    if "ngrams" in links and missing:
        built = ngram_vectors(missing.values(), known, path)
        found |= {at: Found(built[word], "ngrams") for at, word in missing.items() if word in built}
    return found


def trained(
    sentences: Sequence[Sequence[int]], method: Method, width: int, seed: int
) -> dict[int, Found]:
    """From the token ids themselves, so that it serves every tokenizer."""
    vectors = train_vectors([list(map(str, ids)) for ids in sentences], method, width, seed)
    return {int(token): Found(vectors[token], method) for token in vectors.words}
