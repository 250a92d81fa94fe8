"""Finds an initial vector for each token, in a vector file or by training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from pocketmt.config.model import Link
from pocketmt.embeddings.ngrams import ngram_vectors
from pocketmt.embeddings.results import VectorFileResult
from pocketmt.embeddings.table import Matrix, WordVectors
from pocketmt.embeddings.trained import Method, train_vectors
from pocketmt.embeddings.vector_file import load_vectors
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.oov import OovChain, learn_links

COMMON_WORDS = 50_000
"""Only a file's first N words can substitute for a missing one, which bounds time and memory."""


@dataclass(frozen=True)
class TokenVector:
    """A token's vector, of shape (dimension,), and where it came from."""

    vector: Matrix
    origin: str
    """`exact`, a link of the chain, or a training method."""
    stand_in: str = ""
    """The word whose vector it is, if that is not the token's own."""


class _FoldedSet:
    def __init__(self, words: Sequence[str]) -> None:
        self._fold = standard_letters().fold
        self._folded = set(map(self._fold, words))

    def __contains__(self, word: object) -> bool:
        return self._fold(str(word)) in self._folded


def load_needed_vectors(path: Path, words: Sequence[str]) -> tuple[WordVectors, VectorFileResult]:
    """Load the vectors of `words`, in any case, and of their possible substitutes.

    Also returns statistics of the whole file.
    """
    vectors, stats = load_vectors(path, _FoldedSet(words), COMMON_WORDS)
    return vectors, stats.result()


def look_up_tokens(
    words: Mapping[int, str], known: WordVectors, path: Path, links: Sequence[Link], language: str
) -> dict[int, TokenVector]:
    """Find a vector for each word, exactly or through `links`.

    `words` and the result are keyed by token id. `known` was read from `path`.
    """
    letters = standard_letters()
    # Nearly every word has n-grams, so no later link would be reached.
    names = takewhile(lambda name: name != "ngrams", links)
    rules = learn_links(names, known.words, known.words, language, letters)
    chain = OovChain(known.words, rules, letters)
    found, missing = {}, {}
    for token, word in words.items():
        if match := chain.find(word):
            row, link = match
            found[token] = TokenVector(
                known.matrix[row], link, known.words[row] * (link != "exact")
            )
        elif letters.is_word(word):
            missing[token] = word
    if "ngrams" in links and missing:
        built = ngram_vectors(missing.values(), known, path)
        found |= {
            at: TokenVector(built[word], "ngrams") for at, word in missing.items() if word in built
        }
    return found


def train_token_vectors(
    sentences: Sequence[Sequence[int]], method: Method, width: int, seed: int
) -> dict[int, TokenVector]:
    """Train vectors on sentences of token ids, which works for every tokenizer."""
    vectors = train_vectors([list(map(str, ids)) for ids in sentences], method, width, seed)
    return {int(token): TokenVector(vectors[token], method) for token in vectors.words}
