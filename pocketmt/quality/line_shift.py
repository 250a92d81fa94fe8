"""Where the two sides of a file slip out of step, as when one of them has lost a line."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pocketmt.quality.alignment import Aligner

_MAX_OFFSET = 25
_MAX_OFFSETS_FOLLOWED = 8
_PROBE_ROWS = 24
_MAX_PROBES = 100
_LOOK_BACK = 500
# In the units of `_fit`: what being out of step costs for each row, and what slipping costs.
_HANDICAP = 1.0
_SLIP_COST = 15.0


@dataclass(frozen=True)
class Stretch:
    start: int
    stop: int
    offset: int
    """At `start`, each source's translation stands this many rows further down."""


def out_of_step(aligner: Aligner, log_odds: np.ndarray, files: np.ndarray) -> list[Stretch]:
    """The runs of rows whose sources match the targets a fixed distance away."""
    in_place = _fit(aligner, log_odds)
    offsets = [0, *_likely_offsets(aligner, in_place)]
    if len(offsets) == 1:
        return []
    rows = np.arange(len(log_odds))
    fits = np.column_stack(
        [in_place, *(_fit_at(aligner, rows, offset, len(rows)) for offset in offsets[1:])]
    )
    stretches = []
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(files)) + 1), len(rows)]):
        path = _best_path(fits[start:stop])
        _close_gaps(path, fits[start:stop])
        for first, after in _runs(path != 0):
            offset = offsets[path[first]]
            first -= _late_start(
                fits[start + max(first - _LOOK_BACK, 0) : start + first], path[first]
            )
            # Sources whose targets were lost fit nowhere, and come before the first that fits.
            first = max(first + min(offset, 0), 0)
            stretches.append(Stretch(int(start + first), int(start + after), offset))
    return stretches


def _runs(chosen: np.ndarray) -> np.ndarray:
    """(run, 2): where each run of true values starts and stops."""
    return np.flatnonzero(np.diff(chosen, prepend=0, append=0)).reshape(-1, 2)


def _close_gaps(path: np.ndarray, fits: np.ndarray) -> None:
    """Where neighbours are alike every offset fits, which is no sign that a file has recovered."""
    for first, after in _runs(path == 0):
        if first > 0:
            gap, slipped = fits[first:after], path[first - 1]
            if (gap[:, 0] - gap[:, slipped] - _HANDICAP).sum() < _SLIP_COST:
                path[first:after] = slipped


def _late_start(before: np.ndarray, slipped: int) -> int:
    """The handicap hides a slip among alike neighbours; without it, how many rows earlier is it?"""
    gains = before[::-1, slipped] + _HANDICAP - before[::-1, 0]
    return int(np.append(0, gains.cumsum()).argmax())


def _fit(aligner: Aligner, log_odds: np.ndarray) -> np.ndarray:
    """About 1 for unrelated sentences, and up to 6 for translations."""
    return -np.log(aligner.chance(log_odds).clip(0.0025))


def _fit_at(aligner: Aligner, rows: np.ndarray, offset: int | np.ndarray, total: int) -> np.ndarray:
    return _fit(aligner, aligner.log_odds(rows, (rows + offset) % total)) - _HANDICAP


def _likely_offsets(aligner: Aligner, in_place: np.ndarray) -> list[int]:
    """Try every offset on a few poorly fitting windows; only winners are tried on all rows."""
    windows = np.arange(len(in_place) // _PROBE_ROWS * _PROBE_ROWS).reshape(-1, _PROBE_ROWS)
    windows = windows[in_place[windows].mean(axis=1) < 4]
    windows = windows[:: len(windows) // _MAX_PROBES + 1]
    tried = np.setdiff1d(np.arange(-_MAX_OFFSET, _MAX_OFFSET + 1), [0])
    rows, offsets = np.broadcast_arrays(windows[:, None, :], tried[None, :, None])
    fits = _fit_at(aligner, rows.ravel(), offsets.ravel(), len(in_place)).reshape(rows.shape)
    gains = fits.sum(axis=2) - in_place[windows].sum(axis=1, keepdims=True)  # (window, offset)
    winners = Counter(tried[gains.argmax(axis=1)][gains.max(axis=1) > _SLIP_COST].tolist())
    return [offset for offset, _ in winners.most_common(_MAX_OFFSETS_FOLLOWED)]


def _best_path(fits: np.ndarray) -> np.ndarray:
    """Viterbi over (row, offset), starting in step, which is column 0."""
    states = np.arange(fits.shape[1])
    totals = np.where(states == 0, 0, -_SLIP_COST)
    came_from = np.empty(fits.shape, np.int8)
    for row, fit in enumerate(fits):
        leader = totals.argmax()
        slipped = totals[leader] - _SLIP_COST
        came_from[row] = np.where(totals >= slipped, states, leader)
        totals = np.maximum(totals, slipped) + fit
    path, state = np.empty(len(fits), int), totals.argmax()
    for row in reversed(range(len(fits))):
        path[row], state = state, came_from[row, state]
    return path
