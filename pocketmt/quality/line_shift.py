"""Detecting line shifts: rows that are misaligned because one side lost or gained a line."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pocketmt.quality.alignment import Aligner

_MAX_OFFSET = 25
_MAX_OFFSETS_FOLLOWED = 8
_PROBE_ROWS = 24
_MAX_PROBES = 100
_SCREENING_STRIDE = 4
_SHORTLIST = 4
_LOOK_BACK = 500
# In the units of `_match_score`: the cost of each shifted row, and of changing offset.
_SHIFT_PENALTY = 1.0
_SWITCH_COST = 15.0


@dataclass(frozen=True)
class LineShift:
    """Rows `start` to `stop` (exclusive), whose targets are shifted against their sources."""

    start: int
    stop: int
    offset: int
    """At `start`, each source's translation is this many rows further down."""


def find_line_shifts(aligner: Aligner, log_odds: np.ndarray, files: np.ndarray) -> list[LineShift]:
    """Find the runs of rows whose sources match the targets a fixed distance away.

    `log_odds` (rows,) is the aligner's score of each row, and `files` (rows,) numbers its file.
    """
    in_place = _match_score(aligner, log_odds)
    offsets = [0, *_likely_offsets(aligner, in_place)]
    if len(offsets) == 1:
        return []
    rows = np.arange(len(log_odds))
    scores = np.column_stack(
        [in_place, *(_score_at_offset(aligner, rows, offset, len(rows)) for offset in offsets[1:])]
    )
    shifts = []
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(files)) + 1), len(rows)]):
        path = _best_path(scores[start:stop])
        _close_gaps(path, scores[start:stop])
        for first, after in _runs(path != 0):
            offset = offsets[path[first]]
            first -= _late_start(
                scores[start + max(first - _LOOK_BACK, 0) : start + first], path[first]
            )
            # Sources whose targets were lost match nothing, and come before the first that matches.
            first = max(first + min(offset, 0), 0)
            shifts.append(LineShift(int(start + first), int(start + after), offset))
    return shifts


def _runs(chosen: np.ndarray) -> np.ndarray:
    """(run, 2): where each run of true values starts and stops."""
    return np.flatnonzero(np.diff(chosen, prepend=0, append=0)).reshape(-1, 2)


def _close_gaps(path: np.ndarray, scores: np.ndarray) -> None:
    """Close gaps in a shift: among similar sentences offset 0 matches too, which proves nothing."""
    for first, after in _runs(path == 0):
        if first > 0:
            gap, shifted = scores[first:after], path[first - 1]
            if (gap[:, 0] - gap[:, shifted] - _SHIFT_PENALTY).sum() < _SWITCH_COST:
                path[first:after] = shifted


def _late_start(before: np.ndarray, shifted: int) -> int:
    """Count the rows by which the penalty delayed a shift's start, among similar sentences."""
    gains = before[::-1, shifted] + _SHIFT_PENALTY - before[::-1, 0]
    return int(np.append(0, gains.cumsum()).argmax())


def _match_score(aligner: Aligner, log_odds: np.ndarray) -> np.ndarray:
    """About 1 for unrelated sentences, and up to 6 for translations."""
    return -np.log(aligner.p_value(log_odds).clip(0.0025))


def _score_at_offset(
    aligner: Aligner, rows: np.ndarray, offset: int | np.ndarray, total: int
) -> np.ndarray:
    return _match_score(aligner, aligner.log_odds(rows, (rows + offset) % total)) - _SHIFT_PENALTY


def _likely_offsets(aligner: Aligner, in_place: np.ndarray) -> list[int]:
    """Try every offset on a few poorly matching windows; only winners are tried on all rows."""
    windows = np.arange(len(in_place) // _PROBE_ROWS * _PROBE_ROWS).reshape(-1, _PROBE_ROWS)
    windows = windows[in_place[windows].mean(axis=1) < 4]
    windows = windows[:: len(windows) // _MAX_PROBES + 1]
    tried = np.setdiff1d(np.arange(-_MAX_OFFSET, _MAX_OFFSET + 1), [0])

    def totals(rows: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """(window, offset), from (window, row) and (window, offset)."""
        rows, offsets = np.broadcast_arrays(rows[:, None, :], offsets[:, :, None])
        scores = _score_at_offset(aligner, rows.ravel(), offsets.ravel(), len(in_place))
        return scores.reshape(rows.shape).sum(axis=2)

    screened = totals(windows[:, ::_SCREENING_STRIDE], tried[None, :])
    shortlist = tried[np.argsort(-screened, axis=1, kind="stable")[:, :_SHORTLIST]]
    gains = totals(windows, shortlist) - in_place[windows].sum(axis=1, keepdims=True)
    best = shortlist[np.arange(len(windows)), gains.argmax(axis=1)]
    winners = Counter(best[gains.max(axis=1) > _SWITCH_COST].tolist())
    return [offset for offset, _ in winners.most_common(_MAX_OFFSETS_FOLLOWED)]


def _best_path(scores: np.ndarray) -> np.ndarray:
    """Run Viterbi over (rows, offsets), starting unshifted, which is column 0."""
    states = np.arange(scores.shape[1])
    totals = np.where(states == 0, 0, -_SWITCH_COST)
    came_from = np.empty(scores.shape, np.int8)
    for row, score in enumerate(scores):
        leader = totals.argmax()
        shifted = totals[leader] - _SWITCH_COST
        came_from[row] = np.where(totals >= shifted, states, leader)
        totals = np.maximum(totals, shifted) + score
    path, state = np.empty(len(scores), int), totals.argmax()
    for row in reversed(range(len(scores))):
        path[row], state = state, came_from[row, state]
    return path
