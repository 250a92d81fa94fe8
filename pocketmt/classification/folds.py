"""Folds for cross-validation. Twins share a fold, so no text is tested on a copy of itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pocketmt.cleaning.repairs import repair_encoding, strip_markup
from pocketmt.corpus.twins import digests, twin_key_array
from pocketmt.errors import InputError

Indices = NDArray[np.intp]

FOLDS = 5
_MAX_LABELS = 500


@dataclass(frozen=True, eq=False)
class Folds:
    """The assignment of rows to folds. Each array is (rows,)."""

    names: list[str]
    labels: Indices
    """For each row: its label's index in `names`, its group of twins, and its fold."""
    groups: Indices
    of_row: Indices

    def __iter__(self) -> Iterator[tuple[Indices, Indices]]:
        """The training rows and the test rows of each fold."""
        for fold in range(FOLDS):
            yield np.flatnonzero(self.of_row != fold), np.flatnonzero(self.of_row == fold)


def make_folds(texts: Sequence[str], labels: Sequence[str]) -> Folds:
    """Make stratified folds that keep twins together, whatever the order of the rows."""
    repaired = pa.array((strip_markup(repair_encoding(text)) for text in texts), pa.large_string())
    # Groups are numbered in order of digest, which shuffles them.
    _, groups = np.unique(digests(twin_key_array(repaired)), return_inverse=True)
    names, numbers = np.unique(np.array(labels, object), return_inverse=True)
    of_group = np.full(groups.max() + 1, len(names))
    np.minimum.at(of_group, groups, numbers)
    _require_enough(Counter(names[of_group]), len(names))
    dealt = np.empty_like(of_group)
    dealt[np.argsort(of_group, kind="stable")] = np.arange(len(of_group)) % FOLDS
    return Folds(names.tolist(), numbers, groups, dealt[groups])


def _require_enough(texts_of: Counter[str], labels: int) -> None:
    if labels > _MAX_LABELS or labels > max(texts_of.total() / 2, FOLDS):
        raise InputError(
            f"There are {labels:,} different labels for {texts_of.total():,} different texts. "
            f"Give --label-column a column of categories, {_MAX_LABELS} at most."
        )
    if sum(count >= FOLDS for count in texts_of.values()) < 2:
        found = ", ".join(f"{name[:30]!r} has {n:,}" for name, n in texts_of.most_common(5))
        raise InputError(
            f"Cross-validation needs two labels with {FOLDS} different texts each, and {found}. "
            "Add rows, or check --text-column and --label-column."
        )
