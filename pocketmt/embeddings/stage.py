"""The embeddings stage: the matrix that training starts from, and where each row came from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pocketmt.embeddings.vector_file import read_vectors
from pocketmt.errors import InputError
from pocketmt.store import Summary, read_table, write_table
from pocketmt.text.contract import TextContract
from pocketmt.text.special import PAD

MATRIX = pa.schema([("id", pa.int32()), ("vector", pa.list_(pa.float32()))])
COVERAGE = pa.schema(
    [("id", pa.int32()), ("token", pa.string()), ("count", pa.int64()), ("origin", pa.string())]
)
# Shorter tokens are mostly fragments, whose stems mean nothing.
_SHORTEST_STEMMED = 5
_BEGINNING = 3


def embeddings(
    text_file: Path,
    vocabulary: Path,
    vectors: Path | None,
    width: int,
    seed: int,
    out: Path,
    languages: Sequence[str] = (),
) -> Summary:
    coverage = read_table(vocabulary)
    random = np.random.default_rng(seed)
    scale = width**-0.5
    matrix = random.normal(0, scale, (len(coverage), width)).astype(np.float32)
    origins = np.full(len(coverage), "random", object)
    if vectors:
        found = _look_up(TextContract.load(text_file), vectors, languages)
        rows = list(found)
        fitted = _fit_width(np.stack([vector for vector, _ in found.values()]), width, random)
        # The recipe needs this scale, and it puts real and drawn rows on a par.
        matrix[rows] = fitted * scale / np.sqrt(np.mean(fitted**2))
        origins[rows] = [origin for _, origin in found.values()]
    matrix[PAD], origins[PAD] = 0, "padding"

    coverage["origin"] = origins
    write_table(out / "matrix.parquet", {"id": coverage.id, "vector": list(matrix)}, MATRIX)
    write_table(out / "coverage.parquet", coverage, COVERAGE)
    by_origin = coverage.groupby("origin")["count"]
    return {
        "width": width,
        "coverage": {
            origin: {"types": len(counts), "tokens": int(counts.sum())}
            for origin, counts in by_origin
        },
    }


def _look_up(
    contract: TextContract, path: Path, languages: Sequence[str]
) -> dict[int, tuple[NDArray[np.float32], str]]:
    """Each token's own vector, else its lower case's, else that of a word with the same stem."""
    from pocketmt.text.stemming import word_stemmer

    stemmers = list(filter(None, map(word_stemmer, languages)))

    def keys(word: str) -> list[tuple[str, str]]:
        stems = [(f"{index} {stem(word)}", "stem") for index, stem in enumerate(stemmers)]
        long_enough = len(word) >= _SHORTEST_STEMMED
        return [(word, "exact"), (word.lower(), "lower case"), *(stems if long_enough else [])]

    words = {id_: word for id_ in range(len(contract.tokens)) if (word := contract.word_of(id_))}
    wanted = {key for word in words.values() for key, _ in keys(word)}
    beginnings = {word[:_BEGINNING].lower() for word in words.values()}

    def offers(word: str) -> list[str]:
        # Stemming every word of a large file would take minutes, and stems share a beginning.
        if word[:_BEGINNING].lower() not in beginnings:
            return []
        return [key for key, origin in keys(word) if origin != "lower case" and key in wanted]

    # Files list the commonest words first, so a stem gets its commonest form.
    vectors: dict[str, NDArray[np.float32]] = {}
    for word, vector in read_vectors(
        path, lambda word: any(k not in vectors for k in offers(word))
    ):
        for key in offers(word) if vector.any() else []:
            vectors.setdefault(key, vector)
    found = {}
    for id_, word in words.items():
        if matches := [(vectors[key], origin) for key, origin in keys(word) if key in vectors]:
            found[id_] = matches[0]
    if not found:
        raise InputError(
            f"{path} has a vector for no token of this corpus. "
            "Check its language, or unset embeddings.vectors."
        )
    return found


def _fit_width(
    vectors: NDArray[np.float32], width: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Shrink by principal components, or widen by a rotation, which keeps every angle."""
    if vectors.shape[1] > width:
        from sklearn.decomposition import PCA

        if len(vectors) > width:
            return PCA(width, svd_solver="full").fit_transform(vectors)
        # So few vectors span no more than the width, and lose nothing in their own basis.
        vectors = vectors @ np.linalg.svd(vectors, full_matrices=False).Vh.T
    if vectors.shape[1] < width:
        rotation = np.linalg.qr(random.normal(size=(width, vectors.shape[1]))).Q
        return vectors @ rotation.T
    return vectors
