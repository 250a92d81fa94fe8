"""The embeddings stage: the matrix that training starts from, and where each row came from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.config.model import Link
from pocketmt.contract.text_contract import TextContract
from pocketmt.embeddings.lookup import (
    TokenVector,
    load_needed_vectors,
    look_up_tokens,
    train_token_vectors,
)
from pocketmt.embeddings.pca import reduce_dimension
from pocketmt.embeddings.results import EmbeddingsResult, SideResult, VectorFileResult
from pocketmt.embeddings.table import Matrix, unit_length
from pocketmt.embeddings.tokenization_fit import check_tokenization_fit
from pocketmt.embeddings.trained import Method
from pocketmt.errors import InputError
from pocketmt.storage.files import read_table, write_table
from pocketmt.storage.tables import sample_rows
from pocketmt.tokenizers.special import PAD
from pocketmt.tokenizers.word.letters import standard_letters
from pocketmt.tokenizers.word.tagger import build_tagger
from pocketmt.tokenizers.word.tagger_training import suffix_rules
from pocketmt.tokenizers.word.tokenizer import WordRules, tag_in
from pocketmt.vocabulary.results import LinkUsage

log = logging.getLogger(__name__)

MATRIX = pa.schema(
    [
        ("id", pa.int32()),
        ("vector", pa.list_(pa.float32())),
        ("output", pa.bool_()),
        ("pretrained", pa.bool_()),
    ]
)
COVERAGE = pa.schema(
    [
        ("id", pa.int32()),
        ("token", pa.string()),
        ("side", pa.string()),
        ("count", pa.int64()),
        ("origin", pa.string()),
        ("stand_in", pa.string()),
    ]
)
# Most subwords are fragments, which have no spelling to correct and no lemma.
_SUBWORD_LINKS: tuple[Link, ...] = ("case", "stem")
_EXAMPLES = 5
_TRAINING_ROWS = 300_000
_FIT_ROWS = 20_000

Vectors = Path | Method | None


@dataclass(frozen=True)
class _Side:
    name: str
    language: str
    vectors: Path | Method
    tokens: list[int]


def embeddings(
    text_file: Path,
    vocabulary: Path,
    vectors: Vectors,
    width: int,
    seed: int,
    out: Path,
    languages: Sequence[str] = ("", ""),
    target_vectors: Vectors = None,
    unknown: str = "random",
    train: Path | None = None,
    train_ids: Path | None = None,
) -> EmbeddingsResult:
    """Write the initial (vocabulary, `width`) matrix and each row's origin to `out`.

    `vectors` and `target_vectors` are each a file, a training method (which needs `train_ids`), or
    None for random rows. With `train`, a file's match to the tokenization is checked.
    """
    contract = TextContract.load(text_file)
    coverage = read_table(vocabulary).assign(origin="random", stand_in="")
    random = np.random.default_rng(seed)
    matrix = random.normal(0, width**-0.5, (len(coverage), width)).astype(np.float32)
    pretrained = np.zeros(len(coverage), bool)
    sides: dict[str, SideResult] = {}
    choices = zip(("source", "target"), languages, (vectors, target_vectors), strict=True)
    for name, language, chosen in choices:
        if not chosen:
            continue
        side = _Side(name, language, chosen, coverage.id[coverage.side == name].tolist())
        found, file, warning = _find_vectors(side, contract, width, seed, train, train_ids)
        rows = list(found)
        matrix[rows], kept = _resize(np.stack([x.vector for x in found.values()]), width, random)
        pretrained[_freezable(found, coverage, contract.output_size)] = True
        coverage.loc[rows, "origin"] = [each.origin for each in found.values()]
        coverage.loc[rows, "stand_in"] = [each.stand_in for each in found.values()]
        if unknown != "random":
            missing = [token for token in side.tokens if token not in found]
            tags = _tag_tokens(side, contract) if unknown == "part_of_speech" else {}
            matrix[missing] = _mean_vectors(matrix, rows, missing, tags)
            coverage.loc[missing, "origin"] = unknown
        sides[name] = {"variance_kept": kept, "origins": _count_origins(coverage.loc[side.tokens])}
        if file:
            sides[name] = {"file": file, "warning": warning, **sides[name]}
    matrix[PAD], coverage.loc[PAD, "origin"] = 0, "padding"

    columns = {"id": coverage.id, "vector": list(matrix), "pretrained": pretrained}
    columns["output"] = coverage.id < contract.output_size
    write_table(out / "matrix.parquet", columns, MATRIX)
    write_table(out / "coverage.parquet", coverage, COVERAGE)
    return {"width": width, "sides": sides}


def _find_vectors(
    side: _Side,
    contract: TextContract,
    width: int,
    seed: int,
    train: Path | None,
    train_ids: Path | None,
) -> tuple[dict[int, TokenVector], VectorFileResult | None, str | None]:
    """Return a side's vectors by token id, and for a file its statistics and any warning."""
    if not isinstance(side.vectors, Path):
        assert train_ids
        sentences = sample_rows(train_ids, _TRAINING_ROWS, seed, [side.name])[0].to_pylist()
        every = train_token_vectors(sentences, side.vectors, width, seed)
        own = {token: every[token] for token in side.tokens if token in every}
        # With characters or bytes, every token may belong to the other side.
        return own or every, None, None

    words = {token: word for token in side.tokens if (word := contract.word_of(token))}
    links = contract.links if contract.writes_unknown else _SUBWORD_LINKS
    known, stats = load_needed_vectors(side.vectors, list(words.values()))
    found = look_up_tokens(words, known, side.vectors, links, side.language)
    if all(each.origin == "ngrams" for each in found.values()):
        raise InputError(
            f"{side.vectors} has a vector for no token of this corpus's {side.name} side. Check "
            "its language: embeddings.vectors is for the source, and target_vectors for the target."
        )
    texts = sample_rows(train, _FIT_ROWS, columns=[side.name])[0].to_pylist() if train else []
    if warning := check_tokenization_fit(contract, side.name, texts, known.words):
        log.warning(warning)
    return found, stats, warning


def _resize(vectors: Matrix, width: int, random: np.random.Generator) -> tuple[Matrix, float]:
    """Map (N, D) vectors to (N, `width`), and return the share of variance kept.

    Rows get unit length: that is a random row's average, and what the training recipe expects.
    """
    vectors, kept = unit_length(vectors), 1.0
    if vectors.shape[1] > width and len(vectors) > width:
        vectors, kept = reduce_dimension(vectors, width)
    elif vectors.shape[1] > width:
        # Their rank is at most `width`, so an uncentred change of basis is lossless.
        vectors = vectors @ np.linalg.svd(vectors, full_matrices=False).Vh.T
    if vectors.shape[1] < width:  # A rotation keeps every angle.
        vectors = vectors @ np.linalg.qr(random.normal(size=(width, vectors.shape[1]))).Q.T
    return unit_length(vectors), round(kept, 4)


def _freezable(
    found: dict[int, TokenVector], coverage: pd.DataFrame, output_size: int
) -> list[int]:
    """Choose the rows that may be frozen.

    Of output tokens that share a vector only the most frequent is, or their logits would stay tied.
    """
    owners: dict[bytes, int] = {}
    for token in coverage["count"][list(found)].sort_values(ascending=False, kind="stable").index:
        if token < output_size:
            owners.setdefault(found[token].vector.tobytes(), token)
    return [*owners.values(), *(token for token in found if token >= output_size)]


def _tag_tokens(side: _Side, contract: TextContract) -> dict[int, str | None]:
    """The part of speech of each token, taken out of any sentence."""
    rules = contract.rules.tokenizer
    own = rules.tagger if isinstance(rules, WordRules) and side.name == "source" else None
    tagger = build_tagger(own or suffix_rules(side.language), standard_letters())
    return {
        token: tagger.tag([word])[0]
        if (word := contract.word_of(token))
        else tag_in(contract.tokens[token])
        for token in side.tokens
    }


def _mean_vectors(
    matrix: Matrix, real: list[int], missing: list[int], tags: dict[int, str | None]
) -> Matrix:
    """Give each missing row the mean of the found rows with its tag, or else of them all."""
    rows = pd.DataFrame(matrix[real])
    by_tag = rows.groupby([tags.get(token) for token in real]).mean() if tags else rows[:0]
    means = by_tag.reindex([tags.get(token) for token in missing]).fillna(rows.mean())
    return means.to_numpy(np.float32)


def _count_origins(coverage: pd.DataFrame) -> list[LinkUsage]:
    by_frequency = coverage.sort_values("count", ascending=False, kind="stable")
    return [
        {
            "link": origin,
            "types": len(rows),
            "tokens": int(rows["count"].sum()),
            "examples": rows[["token", "stand_in"]][:_EXAMPLES].to_numpy().tolist(),
        }
        for origin, rows in by_frequency.groupby("origin", sort=False)
    ]
