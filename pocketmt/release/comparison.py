"""Translators side by side, on dev sentences that none of them trained on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pocketmt.corpus.twins import Digests
from pocketmt.evaluation.baselines import FEWEST_SENTENCES
from pocketmt.evaluation.metrics import chrf_difference, sentence_chrf
from pocketmt.evaluation.training_text import TWINS, TrainingText, distinct, is_among, pair_twins
from pocketmt.release.record import Comparison, Release
from pocketmt.release.translation_cache import CachedTranslator
from pocketmt.storage.files import write_table


@dataclass(frozen=True)
class System:
    """What translates with a bundle, and the twin digests of what that trained on."""

    translate: Callable[[Iterable[str]], list[str]]
    trained_on: Digests

    @classmethod
    def of(cls, release: Release) -> "System":
        """Load a release's tables. Its packages are loaded only if they are needed."""
        return cls(CachedTranslator.of(release).translate, release.read_trained_on())


def trained_twins(trained: TrainingText, warm_start: Release | None) -> Digests:
    """The digests of each sentence that a model saw, in this training or the one it began from."""
    own = trained.twins()
    return np.concatenate([own, warm_start.read_trained_on()]) if warm_start else own


def write_twins(path: Path, twins: Digests) -> None:
    """Save the digests from `trained_twins` as a Parquet table."""
    write_table(path, {"twin": distinct(twins)}, TWINS)


def is_fair(
    twins: Digests, *trained: Digests, fewest: float = FEWEST_SENTENCES
) -> NDArray[np.bool_]:
    """For each pair of `pair_twins`, whether neither side has a twin among any of `trained`.

    Sets that were split without masking items can be all twins of that kind. So if fewer than
    `fewest` pairs are left, only twins as written count.
    """
    seen = np.logical_or.reduce([is_among(twins, each) for each in trained])
    fair = ~seen.any(axis=0)
    return fair if fair.sum() >= fewest else ~seen[::2].any(axis=0)


def side_by_side(pairs: pd.DataFrame, system: System, other: System) -> pd.DataFrame:
    """The pairs that are fair to both, with their translations as `translation` and `other`."""
    rows = pairs[is_fair(pair_twins(pairs), system.trained_on, other.trained_on)]
    return rows.assign(
        translation=system.translate(rows.source), other=other.translate(rows.source)
    )


def compare(rows: pd.DataFrame, other: int | None, dev_set: int | None = None) -> Comparison:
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
