"""Two translators side by side, on dev sentences that neither trained on."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pocketmt.corpus.twins import Digests, digests, twin_key_array
from pocketmt.evaluation.metrics import chrf_difference, sentence_chrf
from pocketmt.release.record import Comparison, Release
from pocketmt.runtime.translator import Translator
from pocketmt.store import read_table, write_table

TRAINED_ON = pa.schema([("twin", pa.uint64())])


def trained_twins(train: Path, warm_start: Release | None) -> Digests:
    """A number for each sentence that a model saw, in this training or the one it started from."""
    rows = read_table(train, ["source", "target"])
    inherited = [twins_of(warm_start)] if warm_start else []
    return np.unique(np.concatenate([_twins(rows.source), _twins(rows.target), *inherited]))


def write_twins(path: Path, twins: Digests) -> None:
    write_table(path, {"twin": twins}, TRAINED_ON)


def twins_of(release: Release) -> Digests:
    return read_table(release.trained_on).twin.to_numpy()


def unseen(pairs: pd.DataFrame, *trained: Digests) -> pd.DataFrame:
    seen = np.concatenate(trained)
    return pairs[~(np.isin(_twins(pairs.source), seen) | np.isin(_twins(pairs.target), seen))]


def side_by_side(translated: pd.DataFrame, trained: Digests, other: Release) -> pd.DataFrame:
    """The rows of `translated` that are fair to both, with the other's translations as `other`."""
    rows = unseen(translated, trained, twins_of(other))
    stored = read_table(other.dev)
    known = dict(zip(stored.source, stored.translation, strict=True))
    if missing := [source for source in rows.source if source not in known]:
        results = Translator.load(other.bundle).translate_many(missing)
        known |= {source: result.text for source, result in zip(missing, results, strict=True)}
    return rows.assign(other=[known[source] for source in rows.source])


def compare(rows: pd.DataFrame, other: Release) -> Comparison:
    gain = chrf_difference(rows.translation.tolist(), rows.other.tolist(), rows.target.tolist())
    return Comparison(
        version=other.version, sentences=len(rows), gain=gain.value, low=gain.low, high=gain.high
    )


def most_changed(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """The rows whose chrF moved furthest, either way."""
    changed = rows[rows.translation != rows.other]
    gains = [
        round(sentence_chrf(row.translation, row.target) - sentence_chrf(row.other, row.target), 1)
        for row in changed.itertuples()
    ]
    return changed.assign(gain=gains).sort_values("gain", key=abs, ascending=False).head(count)


def _twins(texts: Iterable[str]) -> Digests:
    return digests(twin_key_array(pa.array(list(texts), pa.large_string())))
