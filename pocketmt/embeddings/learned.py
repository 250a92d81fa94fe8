"""A trained model's embedding table, as word vectors."""

import numpy as np
from numpy.typing import ArrayLike

from pocketmt.contract.text_contract import TextContract
from pocketmt.embeddings.table import WordVectors


def extract_word_vectors(contract: TextContract, table: ArrayLike) -> WordVectors:
    """Extract the single-token words' rows from a (vocabulary, width) embedding table."""
    spellings = [contract.word_of(id_) for id_ in range(len(contract.tokens))]
    # The placeholders of protected items are unprintable.
    words = [word for word in dict.fromkeys(spellings) if word and word.isprintable()]
    rows: dict[str, int] = {}
    for encode in (contract.encode_sources, contract.encode_targets):
        for word, ids in zip(words, encode(words), strict=True):
            if len(ids) == 1 and spellings[ids[0]] == word:
                rows.setdefault(word, ids[0])
    return WordVectors(list(rows), np.asarray(table)[list(rows.values())])
