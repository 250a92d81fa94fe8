"""Train, dev and test, with no twins across them, today or in any earlier accepted corpus.

Rows that share a sentence, on either side, form a group, and a group is held out whole. Groups are
chosen by their digests, so the order of the rows plays no part.

A sentence has two digests: as written, and with its protected items masked. A place recorded for
the first outranks one for the second, so projects that placed masked twins apart keep their sets.

The tables of rows here have the digests `source_twin`, `target_twin`, `source_masked`,
`target_masked` and `pair` (of the exact text), and the booleans `faulty`, `repeat` (an exact copy
of an earlier row) and `listed` (in a word list). They can have tens of millions of rows, so
the work goes column by column.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pocketmt.corpus.placements import Placements, Split, Splits
from pocketmt.corpus.twins import Digests, pair_digests

MIN_TRAIN_ROWS = 50
MIN_HELD_OUT_ROWS = 10
MAX_HELD_OUT_SHARE = 0.1
# A group that has grown around a stock phrase would swamp a held-out set.
MAX_GROUP_ROWS = 20
# Domain pairs are scarce, but a score on few rows is noise: each set gets 15% of the rows until it
# has 100, and grows again when that is under 5%.
_DOMAIN_SHARES, _DOMAIN_ROWS = (0.05, 0.15), 100

DIGESTS = ("source_twin", "target_twin", "source_masked", "target_masked")
_SORT_PASSES = 8

Supplied = Mapping[Split, pd.DataFrame]
"""The dev and test sets that the user gave, if any. They are kept whole."""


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


def split_general(
    rows: pd.DataFrame,
    supplied: Supplied,
    earlier: Placements,
    sizes: Mapping[Split, int],
    domain_supplied: Supplied | None = None,
) -> SplitResult:
    """Place each general row. Of the domain, only the sets that the user gave play a part.

    `domain_supplied` is None if there is no domain.
    """
    others = list((domain_supplied or {}).values())
    earlier = _with_masked_twins(earlier, [rows, *supplied.values()])
    barred = _has_digest(rows, _digests([*supplied.values(), *others]))
    most = int(MAX_HELD_OUT_SHARE * np.count_nonzero(_eligible(rows) & ~rows["repeat"]))
    quotas = _quotas(sizes, most, supplied)
    option = "--" if domain_supplied is None else "corpus.general_"
    return _split(rows, supplied, earlier, barred, quotas, "corpus", option)


def with_former_domain(
    general: Placements,
    domain: Placements,
    rows: pd.DataFrame,
    domain_tables: Sequence[pd.DataFrame],
) -> Placements:
    """The general record, with the places of the general `rows` that were once the domain's.

    What is still in the domain is left out, since the domain must not move a general row.
    """
    current = np.concatenate([_digests(domain_tables), *(x["pair"] for x in domain_tables)])
    former = np.setdiff1d(domain.digests, current)
    if not len(former):
        return general
    moved = np.concatenate([rows[x][rows[x].isin(former)] for x in (*DIGESTS, "pair")])
    return general.including(moved, domain.place_of(moved))


def split_domain(
    rows: pd.DataFrame,
    supplied: Supplied,
    earlier: Placements,
    sizes: Mapping[Split, int],
    general_rows: pd.DataFrame,
    general_supplied: Supplied,
    general: SplitResult,
) -> SplitResult:
    """Place each domain row, around the general rows as they were placed.

    `earlier` is the domain's own record. A sentence that is new to it starts with the place that it
    has in the general record, so a corpus that becomes a project's domain keeps its sets.
    """
    tables = [rows, *supplied.values()]
    own = _digests(tables)
    trained = _shared_digests(general_rows, general.places == Split.TRAIN, own)
    earlier = _with_masked_twins(earlier, tables)
    leaked = trained[earlier.place_of(trained) >= Split.DEV]
    earlier = earlier.including(trained, np.full(len(trained), Split.TRAIN, np.int8))
    earlier = earlier.including(own, general.placements.place_of(own))

    held_out = _digests([*supplied.values(), *general_supplied.values()])
    held_out = np.append(held_out, _shared_digests(general_rows, general.places >= Split.DEV, own))
    barred = _has_digest(rows, np.append(held_out, leaked))
    size = np.count_nonzero(_eligible(rows) & ~rows["repeat"])
    least, most = (int(share * size) for share in _DOMAIN_SHARES)
    quotas = _quotas(sizes, min(most, max(least, _DOMAIN_ROWS)), supplied)
    result = _split(rows, supplied, earlier, barred, quotas, "domain", "--")
    if lost := np.count_nonzero(_has_digest(rows, leaked)):
        warning = (
            f"{lost:,} held-out rows of the domain now have a twin in the general training text, "
            "so they are set aside. To score on them again, take the twins out of the general text."
        )
        return replace(result, warnings=[*result.warnings, warning])
    return result


def _quotas(sizes: Mapping[Split, int], most: int, supplied: Supplied) -> dict[Split, int]:
    limit = max(MIN_HELD_OUT_ROWS, most)
    return {place: min(size, limit) for place, size in sizes.items() if place not in supplied}


def _split(
    rows: pd.DataFrame,
    supplied: Supplied,
    earlier: Placements,
    barred: np.ndarray,
    quotas: dict[Split, int],
    subject: str,
    option: str,
) -> SplitResult:
    """Rows that are `barred` go nowhere.

    Messages call the rows `subject`, and put `option` before "dev" to say how to supply that set.
    """
    known = _known_places(rows, earlier)
    places = np.full(len(rows), Split.TRAIN, np.int8)
    places[(known >= Split.DEV).any(axis=0) | barred] = Split.NOWHERE
    unsplit = places.copy()
    if quotas:
        _hold_out(places, rows, known, earlier.place_of(rows["pair"].to_numpy()), barred, quotas)

    warnings = _supplied_set_warnings(supplied, earlier)
    if problem := _problem(places, quotas, rows, known, subject, option):
        # Nothing can be trained, so nothing is held out or remembered.
        return SplitResult(unsplit, earlier, problem, warnings)

    placed = [(rows, places)]
    placed += [(table, np.full(len(table), place, np.int8)) for place, table in supplied.items()]
    for table, where in placed:
        for name in DIGESTS:
            earlier = earlier.including(table[name].to_numpy(), where)
        held_out = where >= Split.DEV
        earlier = earlier.including(table["pair"].to_numpy()[held_out], where[held_out])
    return SplitResult(places, earlier, None, warnings)


def _digests(tables: Iterable[pd.DataFrame]) -> Digests:
    """Sources and targets, as written and masked. In one space, a swapped row is a twin too."""
    columns = [table[name].to_numpy() for table in tables for name in DIGESTS]
    return np.concatenate([np.empty(0, np.uint64), *columns])


def _has_digest(rows: pd.DataFrame, digests: Digests) -> np.ndarray:
    """For each row, whether either of its sentences has one of these digests."""
    return np.logical_or.reduce([rows[name].isin(digests).to_numpy() for name in DIGESTS])


def _shared_digests(rows: pd.DataFrame, chosen: np.ndarray, digests: Digests) -> Digests:
    """Those of `digests` that a chosen row has."""
    return np.concatenate([rows[name][chosen & rows[name].isin(digests)] for name in DIGESTS])


def _sides(rows: pd.DataFrame) -> list[tuple[Digests, Digests]]:
    """For the source and the target: the digests as written, and masked."""
    columns = [rows[name].to_numpy() for name in DIGESTS]
    return list(zip(columns[:2], columns[2:], strict=True))


def _with_masked_twins(earlier: Placements, tables: Sequence[pd.DataFrame]) -> Placements:
    """Give each placed sentence's masked digest a place. If twins lie apart, held out wins."""
    found = []
    for written, masked in (side for table in tables for side in _sides(table)):
        differs = written != masked
        places = earlier.place_of(written[differs])
        found.append((masked[differs][places != Split.NOWHERE], places[places != Split.NOWHERE]))
    digests, places = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-places, kind="stable")
    return earlier.including(digests[order], places[order])


def _known_places(rows: pd.DataFrame, earlier: Placements) -> Splits:
    """Where each sentence or a twin of it was placed before: (side, row)."""
    known = np.empty((2, len(rows)), np.int8)
    for side, (written, masked) in enumerate(_sides(rows)):
        known[side] = earlier.place_of(written)
        new = (known[side] == Split.NOWHERE) & (written != masked)
        known[side, new] = earlier.place_of(masked[new])
    return known


def _eligible(rows: pd.DataFrame) -> np.ndarray:
    """A score on single words says little, so they are held out only if there is little else."""
    sentences = ~rows["listed"].to_numpy()
    enough = np.count_nonzero(sentences & ~rows["repeat"]) >= MIN_TRAIN_ROWS + 2 * MIN_HELD_OUT_ROWS
    return sentences if enough else np.ones(len(rows), bool)


def _hold_out(
    places: Splits,
    rows: pd.DataFrame,
    known: Splits,
    held_as: Splits,
    barred: np.ndarray,
    quotas: dict[Split, int],
) -> None:
    """Move rows of `places` into the sets that have a quota."""
    faulty, repeat, pairs = (rows[name].to_numpy() for name in ("faulty", "repeat", "pair"))
    group = _twin_groups(rows)

    def count(chosen: np.ndarray) -> np.ndarray:
        """For each group, how many of its rows are among `chosen`."""
        return np.bincount(group[chosen], minlength=len(rows)).astype(np.int32)

    def any_in_group(chosen: np.ndarray) -> np.ndarray:
        return (count(chosen) > 0)[group]

    # A template that is filled in many ways is held out only if nothing else can be.
    sizes = count(~repeat)
    large = (sizes > MAX_GROUP_ROWS)[group]
    templates = large & (sizes <= min(quotas.values()))[group]
    masked = pair_digests(*(side[templates] for _, side in _sides(rows)))
    templates[templates.copy()] = ~pd.Index(masked).duplicated()
    fits = any_in_group(templates) & (count(templates) <= MAX_GROUP_ROWS)[group]
    movable = (~large | fits) & ~any_in_group(barred)
    has_known = any_in_group((known != Split.NOWHERE).any(axis=0))
    eligible = _eligible(rows)
    fresh = movable & ~has_known & any_in_group(eligible)

    # Groups with no faulty row go first: holding one out sets nothing aside.
    rank = (2 * large.astype(np.uint8) + any_in_group(faulty)).astype(np.uint64) << np.uint64(62)
    rank |= pairs >> np.uint64(2)
    candidates = fresh & ~faulty
    first = _lowest_groups(group[candidates], rank[candidates], sum(quotas.values()))
    queue = pd.Series(count(candidates)[first], first)

    new_rows = fresh & eligible & ~repeat
    new_share = int(new_rows.sum()) / max(int((eligible & ~repeat).sum()), 1)
    # Rounding at random lets a corpus that gains a few rows a week add to its sets too.
    rounding = int(pairs.sum(where=new_rows)) / 2**64

    for place, quota in quotas.items():
        elsewhere = ((known != place) & (known != Split.NOWHERE)).any(axis=0)
        # A pair that was held out stays, whatever the checks now make of it.
        staying = (held_as == place) & ~elsewhere & ~repeat & ~barred
        members = movable & has_known & ~any_in_group(elsewhere)
        missing = quota - np.count_nonzero(staying | (members & ~faulty))
        # Even a full set takes its share of the new rows, so that a new kind of text is judged.
        taken = queue.cumsum() - queue < max(missing, int(quota * new_share + rounding))
        members |= np.isin(group, queue.index[taken])
        queue = queue[~taken]
        places[members] = Split.NOWHERE
        places[staying | (members & ~faulty)] = place


def _lowest_groups(groups: np.ndarray, ranks: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` groups, in the order of the lowest rank among their rows."""
    return pd.unique(groups[np.argsort(ranks)])[:most]


def _twin_groups(rows: pd.DataFrame) -> np.ndarray:
    """Number the rows so that those linked by any chain of twins share a number."""
    columns = [(written, np.True_) for written, _ in _sides(rows)]
    columns += [(masked, masked != written) for written, masked in _sides(rows)]
    links = []
    # Equal digests have equal remainders, so each pass needs to sort only a part of them.
    for remainder in range(_SORT_PASSES):
        owners = [
            np.flatnonzero(wanted & (digests.astype(np.uint8) % _SORT_PASSES == remainder))
            for digests, wanted in columns
        ]
        found = np.concatenate([each[at] for (each, _), at in zip(columns, owners, strict=True)])
        order = np.argsort(found)
        owner, equal = np.concatenate(owners).astype(np.int32)[order], np.diff(found[order]) == 0
        links.append(np.stack([owner[:-1][equal], owner[1:][equal]]))
    ends = np.hstack(links)
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (len(rows),) * 2)
    return connected_components(graph, directed=False)[1]


def _problem(
    places: Splits,
    quotas: dict[Split, int],
    rows: pd.DataFrame,
    known: Splits,
    subject: str,
    option: str,
) -> str | None:
    counts = np.bincount(places, minlength=len(Split))
    short = [place.name.lower() for place in quotas if counts[place] < MIN_HELD_OUT_ROWS]
    if not short and counts[Split.TRAIN] >= MIN_TRAIN_ROWS:
        return None
    distinct = int((~rows["repeat"]).sum())
    needed = MIN_TRAIN_ROWS + MIN_HELD_OUT_ROWS * len(quotas)
    if distinct < needed:
        return (
            f"The {subject} is too small to split: it has {distinct:,} different usable rows, and "
            f"at least {needed} are needed. Add more pairs."
        )
    if not short:
        return (
            f"Only {counts[Split.TRAIN]:,} rows of the {subject} are left to train on once the "
            f"held-out sentences and their twins are taken out, and at least {MIN_TRAIN_ROWS} are "
            f"needed. Add more pairs, and check that the dev and test sets are not copies of the "
            f"{subject}."
        )
    cause = "flagged, or tied to many others by repeated sentences"
    cure = "Add more pairs, or supply " + " and ".join(option + name for name in short)
    if (known == Split.TRAIN).any():
        where = "in the general text or " if subject == "domain" else ""
        cause = f"{where}already trained on in this project, {cause}"
        cure += ", or start afresh with another --project"
    return (
        f"Too few rows of the {subject} can be held out for {' and '.join(short)}: the rest are "
        f"{cause}. {cure}."
    )


def _supplied_set_warnings(supplied: Supplied, earlier: Placements) -> list[str]:
    def rows_placed(rows: pd.DataFrame, place: Split) -> int:
        places = earlier.place_of(_digests([rows])).reshape(len(DIGESTS), -1)
        return int((places == place).any(axis=0).sum())

    warnings = []
    for place, rows in supplied.items():
        name, other = place.name.lower(), Split.DEV if place == Split.TEST else Split.TEST
        if seen := rows_placed(rows, Split.TRAIN):
            warnings.append(
                f"This project has trained on {seen:,} rows of your {name} set before, so its "
                "earlier releases will score too well there. For a fair comparison, use another "
                "--project."
            )
        if crossed := rows_placed(rows, other):
            warnings.append(
                f"{crossed:,} rows of your {name} set were in this project's {other.name.lower()} "
                "set before. Choices are made on dev, so test scores on them may be too high. "
                "Remove them, or use another --project."
            )
    if len(supplied) == 2 and (
        shared := int(_has_digest(supplied[Split.TEST], _digests([supplied[Split.DEV]])).sum())
    ):
        warnings.append(
            f"{shared:,} rows of your test set have a twin in your dev set, on which choices are "
            "made, so test scores may be too high. Remove them from one of the two."
        )
    return warnings
