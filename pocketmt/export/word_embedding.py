"""The model's word vectors for Apple's `MLWordEmbedding`, with distances to check it against."""

import json
import logging
import shutil
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from typing_extensions import TypedDict

from pocketmt.contract.text_contract import TextContract
from pocketmt.embeddings.learned import extract_word_vectors
from pocketmt.embeddings.table import WordVectors, unit_length
from pocketmt.storage.files import write_json

log = logging.getLogger(__name__)

FOLDER = "WordEmbedding"
FORMAT_VERSION = 1
_SCRIPT = Path(__file__).with_name("word_embedding.swift")
_WORDS_CHECKED = 40


class _Distance(TypedDict):
    word: str
    other: str
    distance: float


def write_word_embedding(bundle: Path, contract: TextContract, table: ArrayLike | None) -> None:
    """Add the (vocabulary, width) embedding `table` to a bundle. A one-hot model has none."""
    vectors = None if table is None else extract_word_vectors(contract, table).without_zeros()
    if vectors is None or len(vectors) < 2:
        log.warning("This model has no word vectors, so export.word_embedding is ignored.")
    else:
        write_dictionary(vectors, bundle / FOLDER)


def write_dictionary(vectors: WordVectors, folder: Path) -> None:
    """Write the vectors, reference distances and the Swift script that compiles them."""
    rounded = vectors.matrix.astype(np.float64).round(5)
    dictionary = dict(zip(vectors.words, rounded.tolist(), strict=True))
    distances = _reference_distances(WordVectors(vectors.words, rounded))
    write_json(folder / "reference.json", {"format_version": FORMAT_VERSION, "pairs": distances})
    (folder / "dictionary.json").write_text(
        json.dumps(dictionary, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8"
    )
    shutil.copyfile(_SCRIPT, folder / "compile.swift")


def _reference_distances(vectors: WordVectors) -> list[_Distance]:
    """1 − cosine from words across the table to their nearest, a middling and the farthest word."""
    units, words = unit_length(vectors.matrix), vectors.words
    pairs: list[_Distance] = []
    for row in range(0, len(words), max(1, len(words) // _WORDS_CHECKED)):
        distances = np.clip(1 - units @ units[row], 0, 2)
        others = [other for other in np.argsort(distances, kind="stable") if other != row]
        for other in dict.fromkeys((others[0], others[len(others) // 2], others[-1])):
            distance = round(float(distances[other]), 5)
            pairs.append({"word": words[row], "other": words[other], "distance": distance})
    return pairs
