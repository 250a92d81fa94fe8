"""What later stages need to know of the training rows, so that none of them reads those again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from pocketmt.corpus.twins import Digests
from pocketmt.evaluation.results import IndexResult
from pocketmt.storage.files import read_table, write_table
from pocketmt.storage.tables import count_rows, read_groups, sample_rows
from pocketmt.text.masking import twin_digests

WORD = re.compile(r"[^\W\d]+")
TWINS = pa.schema([("twin", pa.uint64())])
_TEXTS = pa.schema([("text", pa.string())])
_SAMPLED_TARGETS = 50_000
_DISTINCTIVE_WORDS = 5


def index_training_text(rows: Path, parts: Path, out: Path) -> IndexResult:
    """Read `rows` one group at a time, and write the files of a `TrainingText` to `out`.

    `parts` has the sentences that long rows were split into.
    """
    groups = read_groups(parts, ["source", "target"])
    twins = [np.empty(0, np.uint64), *(distinct(pair_twins(x.to_pandas()).ravel()) for x in groups)]
    write_table(out / "part_twins.parquet", {"twin": distinct(np.concatenate(twins))}, TWINS)
    words = set()
    for group in read_groups(rows, ["source", "target"]):
        pairs = group.to_pandas()
        twins.append(distinct(pair_twins(pairs).ravel()))
        tokens = {token for text in pairs.source for token in text.casefold().split()}
        words.update(WORD.findall(" ".join(tokens)))
    write_table(out / "twins.parquet", {"twin": distinct(np.concatenate(twins))}, TWINS)
    write_table(out / "words.parquet", {"text": sorted(words)}, _TEXTS)
    targets = sample_rows(rows, _SAMPLED_TARGETS, columns=["target"])["target"]
    write_table(out / "targets.parquet", {"text": targets.to_pylist()}, _TEXTS)
    return {"rows": count_rows(rows), "words": len(words)}


@dataclass(frozen=True)
class TrainingText:
    """All that a model trained on: a folder from `index_training_text` for each table of rows."""

    folders: Sequence[Path]

    def twins(self) -> Digests:
        """The twin digests of every source and target."""
        return self._digests("twins.parquet")

    def part_twins(self) -> Digests:
        """Those of the sentences that long rows were split into, which validation never sees."""
        return self._digests("part_twins.parquet")

    def words(self) -> set[str]:
        """The case-folded words of the sources."""
        return set(self._texts("words.parquet"))

    def targets(self) -> list[str]:
        """A seeded sample of each table's targets."""
        return self._texts("targets.parquet")

    def _digests(self, name: str) -> Digests:
        return np.concatenate([read_table(each / name).twin.to_numpy() for each in self.folders])

    def _texts(self, name: str) -> list[str]:
        return [text for folder in self.folders for text in read_table(folder / name).text]


def pair_twins(pairs: pd.DataFrame) -> Digests:
    """Twin digests of the source as written and masked, then of the target: (4, pairs)."""
    return np.concatenate([twin_digests(pairs.source), twin_digests(pairs.target)])


def unseen(pairs: pd.DataFrame, trained: Digests) -> pd.DataFrame:
    """The pairs in which neither side has a twin among `trained`."""
    return pairs[~is_among(pair_twins(pairs), trained).any(axis=0)]


def mostly_seen(paragraphs: Sequence[Sequence[str]], trained: Digests) -> NDArray[np.bool_]:
    """Flag the lists of sentences that are over half made of sentences with a twin in `trained`."""
    # A short sentence such as "Thank you." recurs without being a leak.
    found = [
        (at, sentence)
        for at, sentences in enumerate(paragraphs)
        for sentence in sentences
        if len(sentences) > 1 and len(sentence.split()) >= _DISTINCTIVE_WORDS
    ]
    seen = np.zeros(len(paragraphs))
    matches = is_among(twin_digests(text for _, text in found), trained).any(axis=0)
    for at, sentence in compress(found, np.ravel(matches)):
        seen[at] += len(sentence)
    return 2 * seen > [sum(map(len, sentences)) for sentences in paragraphs]


def is_among(twins: Digests, trained: Digests) -> NDArray[np.bool_]:
    """`np.isin` for a few digests among millions, which it neither sorts nor copies."""
    return np.isin(twins, trained[pd.Index(trained, copy=False).isin(twins.ravel())])


def distinct(digests: Digests) -> Digests:
    """The sorted, distinct digests. `np.unique` builds a hash table several times their size."""
    ordered = np.sort(digests)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
