"""Translators side by side, on dev sentences that none of them trained on."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from pocketmt.corpus.twins import Digests
from pocketmt.errors import Damaged, NewerFormat, PocketMTError
from pocketmt.evaluation.metrics import chrf_difference, sentence_chrf
from pocketmt.release.record import Comparison, Release
from pocketmt.runtime.translator import Translator
from pocketmt.storage.files import read_table, write_table
from pocketmt.text.masking import twin_digests

TRAINED_ON = pa.schema([("twin", pa.uint64())])
FEWEST_SENTENCES = 10
"""No comparison is made on fewer."""


class System:
    """A bundle, its translations of its own dev set, and the twin digests of what it trained on."""

    def __init__(self, bundle: Path, dev: pd.DataFrame, trained_on: Digests) -> None:
        self.bundle, self.dev, self.trained_on = bundle, dev, trained_on
        self._translations = dict(zip(dev.source, dev.translation, strict=True))

    @classmethod
    def of(cls, release: Release) -> "System":
        """Load a release's tables. Its packages are loaded only if they are needed."""
        return cls(release.bundle, release.read_dev(), release.read_trained_on())

    def translate(self, sources: Iterable[str]) -> list[str]:
        """The saved packages' translations. They run only for sentences that are new to them."""
        sources = list(sources)
        if new := [each for each in dict.fromkeys(sources) if each not in self._translations]:
            texts = (result.text for result in self._translator.translate_many(new))
            self._translations.update(zip(new, texts, strict=True))
        return [self._translations[source] for source in sources]

    @cached_property
    def _translator(self) -> Translator:
        try:
            return Translator.load(self.bundle)
        except NewerFormat:
            raise
        except PocketMTError as error:
            raise Damaged(
                f"{self.bundle} is missing or damaged, so it cannot be compared with. "
                "Restore it from the zip beside it."
            ) from error


def trained_twins(train: Path, warm_start: Release | None) -> Digests:
    """The digests of each sentence that a model saw, in this training or the one it began from."""
    inherited = [warm_start.read_trained_on()] if warm_start else []
    own = pair_twins(read_table(train, ["source", "target"])).ravel()
    return np.unique(np.concatenate([own, *inherited]))


def write_twins(path: Path, twins: Digests) -> None:
    """Save the digests from `trained_twins` as a Parquet table."""
    write_table(path, {"twin": twins}, TRAINED_ON)


def pair_twins(pairs: pd.DataFrame) -> Digests:
    """Twin digests of the source as written and masked, then of the target: (4, pairs)."""
    return np.concatenate([twin_digests(pairs.source), twin_digests(pairs.target)])


def is_unseen(twins: Digests, trained: Digests) -> NDArray[np.bool_]:
    """For each pair of `pair_twins`, whether neither side has a twin among `trained`."""
    return ~np.logical_or.reduce(np.isin(twins, trained))


def unseen(pairs: pd.DataFrame, *trained: Digests) -> pd.DataFrame:
    """The pairs in which neither side has a twin among any of `trained`."""
    return pairs[is_unseen(pair_twins(pairs), np.concatenate(trained))]


def side_by_side(pairs: pd.DataFrame, system: System, other: System) -> pd.DataFrame:
    """The pairs that are fair to both, with their translations as `translation` and `other`."""
    trained, twins = np.concatenate([system.trained_on, other.trained_on]), pair_twins(pairs)
    rows = pairs[is_unseen(twins, trained)]
    if len(rows) < FEWEST_SENTENCES:
        # Sets that were split without masking items can be all twins of that kind, for both alike.
        rows = pairs[is_unseen(twins[::2], trained)]
    return rows.assign(
        translation=system.translate(rows.source), other=other.translate(rows.source)
    )


def compare(rows: pd.DataFrame, other: int, dev_set: int | None = None) -> Comparison:
    """The chrF of `side_by_side`'s `translation` minus that of release `other`."""
    gain = chrf_difference(rows.translation.tolist(), rows.other.tolist(), rows.target.tolist())
    interval = {"gain": gain.value, "low": gain.low, "high": gain.high}
    return Comparison(version=other, dev_set=dev_set, sentences=len(rows), **interval)


def most_changed(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """The rows whose chrF moved furthest, either way."""
    changed = rows[rows.translation != rows.other]
    gains = [
        round(sentence_chrf(row.translation, row.target) - sentence_chrf(row.other, row.target), 1)
        for row in changed.itertuples()
    ]
    return changed.assign(gain=gains).sort_values("gain", key=abs, ascending=False).head(count)
