"""What vector files tell a word vocabulary: how they cut words, and which words are common."""

from itertools import islice
from pathlib import Path

from pocketmt.embeddings.vector_file import list_words
from pocketmt.tokenizers.word.learning import WordAids

_LISTED = 100_000


def word_aids(
    source_language: str,
    treebank: Path | None,
    source_vectors: Path | None,
    target_vectors: Path | None,
    extra_words: int,
) -> WordAids:
    # Names and numbers, which are never added, are about half of a file.
    source, target = (
        list(islice(list_words(path), _LISTED + 3 * extra_words)) if path else []
        for path in (source_vectors, target_vectors)
    )
    return WordAids(source_language, treebank, source, target, extra_words)
