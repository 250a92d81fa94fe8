"""A significance test for the accuracy of two classifiers on the same folds.

Folds share most of their training rows, so a plain paired test gives false positives. This applies
the correction of Nadeau and Bengio (2003). Five folds estimate their own variance poorly, so the
variance from sampling the texts is used as a floor.
"""

import numpy as np
from numpy.typing import NDArray

from pocketmt.classification.folds import FOLDS, Folds
from pocketmt.evaluation.significance import Comparison, Noise, judge

_OVERLAP = 1 + FOLDS / (FOLDS - 1)


def accuracy_gain(
    right: NDArray[np.bool_], reference_right: NDArray[np.bool_], folds: Folds, comparisons: int
) -> Comparison:
    """Compare accuracy in points, from (rows,) masks of what each classifier got right."""
    gains = 100 * (right.astype(float) - reference_right)
    mean = float(gains.mean())
    of_folds = np.bincount(folds.of_row, gains) / np.bincount(folds.of_row)
    # Twins are right or wrong together, so each group counts as one draw.
    of_groups = np.bincount(folds.groups, gains - mean)
    variance = max(of_folds.var(ddof=1) / FOLDS, (of_groups**2).sum() / len(gains) ** 2)
    return judge(mean, [Noise(_OVERLAP * float(variance), len(of_groups) - 1)], comparisons)
