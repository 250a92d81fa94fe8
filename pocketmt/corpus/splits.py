"""Train, dev and test, with no twins across them, today or in any earlier accepted corpus.

Rows that share a sentence, on either side, form a group, and a group is held out whole. Groups are
chosen by their digests, so the order of the rows plays no part.

A sentence has two digests: as written, and with its protected items masked. A place recorded for
the first outranks one for the second, so projects that placed masked twins apart keep their sets.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pocketmt.corpus.placements import Placements, Split, Splits

MIN_TRAIN_ROWS = 50
MIN_HELD_OUT_ROWS = 10
MAX_HELD_OUT_SHARE = 0.1
# A group that has grown around a stock phrase would swamp a held-out set.
MAX_GROUP_ROWS = 20

_HELD_OUT = {"dev": Split.DEV, "test": Split.TEST}
_DIGESTS = ("source_twin", "target_twin", "source_masked", "target_masked")


@dataclass(frozen=True)
class SplitResult:
    """The set of each row, and what the project must record to keep it there."""

    places: Splits
    """For each row. NOWHERE is for a twin of a held-out sentence that cannot join it."""
    placements: Placements
    """What to remember if this corpus is accepted."""
    problem: str | None
    """Why these sets cannot be trained and scored on."""
    warnings: list[str]


def split_rows(
    rows: pd.DataFrame, earlier: Placements, dev_size: int, test_size: int
) -> SplitResult:
    """Place each row.

    `rows` has `role`; the digests `source_twin`, `target_twin`, `source_masked`, `target_masked`
    and `pair` (of the exact text); and the booleans `flagged` and `repeat` (an exact copy of an
    earlier row).
    """
    earlier = _with_masked_twins(earlier, rows)
    places = rows["role"].map(_HELD_OUT).fillna(Split.NOWHERE).to_numpy(np.int8, copy=True)
    in_corpus = places == Split.NOWHERE
    corpus, supplied = rows[in_corpus], rows[~in_corpus]
    most = max(MIN_HELD_OUT_ROWS, int(MAX_HELD_OUT_SHARE * (~corpus["repeat"]).sum()))
    quotas = {
        place: min(size, most)
        for place, size in ((Split.DEV, dev_size), (Split.TEST, test_size))
        if place not in places
    }
    places[in_corpus] = _place_corpus(corpus, _sentences(supplied), earlier, quotas)

    warnings = _supplied_set_warnings(supplied, earlier)
    if problem := _problem(places, quotas, corpus, earlier):
        # Nothing can be trained, so nothing is held out or remembered.
        places[in_corpus] = _place_corpus(corpus, _sentences(supplied), earlier, {})
        return SplitResult(places, earlier, problem, warnings)

    placed, held_out = places != Split.NOWHERE, places >= Split.DEV
    placements = earlier.including(_sentences(rows[placed]), np.tile(places[placed], 4))
    placements = placements.including(rows["pair"].to_numpy()[held_out], places[held_out])
    return SplitResult(places, placements, None, warnings)


def _sentences(rows: pd.DataFrame) -> np.ndarray:
    """Sources and targets as written, then masked. In one space, a swapped row is a twin too."""
    return np.concatenate([rows[name].to_numpy() for name in _DIGESTS])


def _with_masked_twins(earlier: Placements, rows: pd.DataFrame) -> Placements:
    """Give each placed sentence's masked digest a place. If twins lie apart, held out wins."""
    written, masked = _sentences(rows).reshape(2, -1)
    places = earlier.place_of(written)
    order = np.argsort(-places, kind="stable")[: np.count_nonzero(places)]
    return earlier.including(masked[order], places[order])


def _known_places(rows: pd.DataFrame, earlier: Placements) -> Splits:
    """Where each sentence or a twin of it was placed before: (side, row)."""
    written, masked = earlier.place_of(_sentences(rows)).reshape(2, 2, -1)
    return np.where(written != Split.NOWHERE, written, masked)


def _place_corpus(
    rows: pd.DataFrame, supplied: np.ndarray, earlier: Placements, quotas: dict[Split, int]
) -> Splits:
    sentences = _sentences(rows)
    known = _known_places(rows, earlier)
    twins_supplied = _any_digest(pd.Index(sentences).isin(supplied))
    flagged, repeat = rows["flagged"].to_numpy(), rows["repeat"].to_numpy()
    held_as = earlier.place_of(rows["pair"].to_numpy())
    group = _twin_groups(sentences)

    def in_group(chosen: np.ndarray) -> np.ndarray:
        """For each row, how many rows of its group are among `chosen`."""
        return np.bincount(group[chosen], minlength=len(rows))[group]

    places = np.where((known >= Split.DEV).any(axis=0) | twins_supplied, Split.NOWHERE, Split.TRAIN)
    # A template that is filled in many ways is held out only if nothing else can be.
    large = in_group(~repeat) > MAX_GROUP_ROWS
    templates = in_group(~rows.duplicated(["source_masked", "target_masked"]).to_numpy())
    fits = (templates <= MAX_GROUP_ROWS) & (in_group(~repeat) <= min(quotas.values(), default=0))
    movable = (~large | fits) & (in_group(twins_supplied) == 0)
    known_sentences = in_group((known != Split.NOWHERE).any(axis=0))
    fresh = movable & (known_sentences == 0)
    # Groups with no flagged row go first: holding one out sets nothing aside.
    candidates = pd.DataFrame(
        {
            "large": large,
            "doubted": in_group(flagged) > 0,
            "digest": rows["pair"].to_numpy(),
            "group": group,
        }
    )[fresh & ~flagged]
    queue = (
        candidates.groupby("group")
        .agg(
            large=("large", "any"),
            doubted=("doubted", "any"),
            digest=("digest", "min"),
            rows=("digest", "size"),
        )
        .sort_values(["large", "doubted", "digest"])["rows"]
    )

    new_rows = rows["pair"].to_numpy()[fresh & ~repeat]
    new_share = len(new_rows) / max(int((~repeat).sum()), 1)
    # Rounding at random lets a corpus that gains a few rows a week add to its sets too.
    rounding = int(new_rows.sum()) / 2**64

    for place, quota in quotas.items():
        elsewhere = ((known != place) & (known != Split.NOWHERE)).any(axis=0)
        # A pair that was held out stays, whatever the checks now make of it.
        staying = (held_as == place) & ~elsewhere & ~repeat & ~twins_supplied
        members = movable & (known_sentences > 0) & (in_group(elsewhere) == 0)
        missing = quota - (staying | (members & ~flagged)).sum()
        # Even a full set takes its share of the new rows, so that a new kind of text is judged.
        taken = queue.cumsum() - queue < max(missing, int(quota * new_share + rounding))
        members |= np.isin(group, queue.index[taken])
        queue = queue[~taken]
        places[members] = Split.NOWHERE
        places[staying | (members & ~flagged)] = place
    return places.astype(np.int8)


def _twin_groups(sentences: np.ndarray) -> np.ndarray:
    """Number the rows so that those linked by any chain of twins share a number."""
    nodes, distinct = pd.factorize(sentences)
    sources = nodes.reshape(len(_DIGESTS), -1)[0]
    ends = (np.tile(sources, len(_DIGESTS)), nodes)
    links = coo_array((np.ones(len(nodes), bool), ends), (len(distinct),) * 2)
    return connected_components(links, directed=False)[1][sources]


def _problem(
    places: Splits, quotas: dict[Split, int], corpus: pd.DataFrame, earlier: Placements
) -> str | None:
    counts = np.bincount(places, minlength=len(Split))
    short = [place.name.lower() for place in quotas if counts[place] < MIN_HELD_OUT_ROWS]
    if not short and counts[Split.TRAIN] >= MIN_TRAIN_ROWS:
        return None
    distinct = int((~corpus["repeat"]).sum())
    needed = MIN_TRAIN_ROWS + MIN_HELD_OUT_ROWS * len(quotas)
    if distinct < needed:
        return (
            f"The corpus is too small to split: it has {distinct:,} different usable rows, and "
            f"at least {needed} are needed. Add more pairs."
        )
    if not short:
        return (
            f"Only {counts[Split.TRAIN]:,} rows are left to train on once the held-out sentences "
            f"and their twins are taken out, and at least {MIN_TRAIN_ROWS} are needed. Add more "
            "pairs, and check that the dev and test sets are not copies of the corpus."
        )
    cause = "flagged, or tied to many others by repeated sentences"
    cure = "Add more pairs, or supply " + " and ".join(f"--{name}" for name in short)
    if (earlier.place_of(_sentences(corpus)) == Split.TRAIN).any():
        cause = f"already trained on in this project, {cause}"
        cure += ", or start afresh with another --project"
    return f"Too few rows can be held out for {' and '.join(short)}: the rest are {cause}. {cure}."


def _supplied_set_warnings(supplied: pd.DataFrame, earlier: Placements) -> list[str]:
    dev, test = (_sentences(supplied[supplied["role"] == name]) for name in _HELD_OUT)
    warnings = []
    for name, sentences in (("dev", dev), ("test", test)):
        if seen := _rows_among(earlier.place_of(sentences) == Split.TRAIN):
            warnings.append(
                f"This project has trained on {seen:,} rows of your {name} set before, so its "
                "earlier releases will score too well there. For a fair comparison, use another "
                "--project."
            )
    for name, sentences, other in (("dev", dev, Split.TEST), ("test", test, Split.DEV)):
        if crossed := _rows_among(earlier.place_of(sentences) == other):
            warnings.append(
                f"{crossed:,} rows of your {name} set were in this project's {other.name.lower()} "
                "set before. Choices are made on dev, so test scores on them may be too high. "
                "Remove them, or use another --project."
            )
    if shared := _rows_among(np.isin(test, dev)):
        warnings.append(
            f"{shared:,} rows of your test set have a twin in your dev set, on which choices are "
            "made, so test scores may be too high. Remove them from one of the two."
        )
    return warnings


def _rows_among(sentences: np.ndarray) -> int:
    return int(_any_digest(sentences).sum())


def _any_digest(found: np.ndarray) -> np.ndarray:
    """From a truth for each of `_sentences` to one for each row."""
    return np.logical_or.reduce(found.reshape(len(_DIGESTS), -1))
