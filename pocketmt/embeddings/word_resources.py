"""Reads what a word vocabulary needs from vector files: their most frequent words."""

from itertools import islice
from pathlib import Path

from pocketmt.embeddings.vector_file import list_words
from pocketmt.tokenizers.word.learning import WordResources

_LISTED = 100_000


def load_word_resources(
    source_language: str,
    treebank: Path | None,
    source_vectors: Path | None,
    target_vectors: Path | None,
    extra_words: int,
) -> WordResources:
    """Gather a word tokenizer's resources, with the first words of each side's vector file."""
    # Names and numbers, which are never added, are about half of a file.
    source, target = (
        list(islice(list_words(path), _LISTED + 3 * extra_words)) if path else []
        for path in (source_vectors, target_vectors)
    )
    return WordResources(source_language, treebank, source, target, extra_words)
