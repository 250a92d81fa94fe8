"""Dividing ingested shards into batches, each of which is checked by one cached job.

A batch learns from its own rows, so its flags do not change when another file does. Only a batch
that is too small for that borrows rows to learn from, and general text never borrows the domain's.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from pocketmt.corpus.results import TRAINING_ROLES

MIN_SENTENCES = 200
"""The fewest different sentences that anything is learned from."""
# Of misaligned reviews, 300 rows find 40% by themselves and 90% with borrowed rows; 1,500 find 75%.
_OWN_BATCH_ROWS = 1_000
_SELF_SUFFICIENT_ROWS = 5_000
_POOL_ROWS = 20_000

GENERAL_ROLES = ("corpus", "general_dev", "general_test")
ROLES = (*GENERAL_ROLES, "dev", "test", "domain")


class Part(NamedTuple):
    """What one ingest job wrote, and where its rows belong."""

    corpus: str
    role: str
    folder: Path


@dataclass(frozen=True)
class Shard:
    """One table of ingested pairs."""

    corpus: str
    role: str
    path: Path
    rows: int
    source_bytes: int


@dataclass(frozen=True)
class Batch:
    """Shards to check together, and others to learn from. Both are positions in `list_shards`."""

    shards: list[int]
    context: list[int]


def in_order(parts: Sequence[Part]) -> list[Part]:
    """Sort by role. With no domain, dev and test are the general sets, and take those roles.

    General rows thus get the same ids and names with a domain as without one.
    """
    has_domain = any(part.role == "domain" for part in parts)

    def standard(part: Part) -> Part:
        if part.role in TRAINING_ROLES:
            return part
        name = part.role.removeprefix("general_")
        return Part(name, part.role if has_domain else f"general_{name}", part.folder)

    return sorted(map(standard, parts), key=lambda part: ROLES.index(part.role))


def list_shards(parts: Sequence[Part]) -> list[Shard]:
    """Every shard of the parts, in the order that gives rows their ids."""
    shards = []
    for part in in_order(parts):
        for path in sorted(part.folder.glob("pairs-*.parquet")):
            footer = pq.read_metadata(path)
            groups = map(footer.row_group, range(footer.num_row_groups))
            size = sum(group.column(0).total_uncompressed_size for group in groups)
            shards.append(Shard(part.corpus, part.role, path, footer.num_rows, size))
    return shards


def plan_batches(shards: Sequence[Shard]) -> list[Batch]:
    """Put each shard in one batch."""
    groups = _group(shards)
    lenders = [group for group in groups if shards[group[0]].role in TRAINING_ROLES]
    lenders.sort(key=lambda group: -sum(shards[at].source_bytes for at in group))
    return [Batch(group, _context(group, lenders, shards)) for group in groups]


def _rows(group: Sequence[int], shards: Sequence[Shard]) -> int:
    return sum(shards[at].rows for at in group)


def _group(shards: Sequence[Shard]) -> list[list[int]]:
    """Large shards stand alone. Small ones are pooled by corpus, and tiny corpora by role."""
    totals: dict[tuple[str, str], int] = {}
    for shard in shards:
        totals[shard.role, shard.corpus] = totals.get((shard.role, shard.corpus), 0) + shard.rows
    groups: list[list[int]] = []
    pools: dict[tuple[str, str | None], list[int]] = {}
    for at, shard in enumerate(shards):
        if shard.rows >= _OWN_BATCH_ROWS:
            groups.append([at])
            continue
        tiny = totals[shard.role, shard.corpus] < MIN_SENTENCES
        key = (shard.role, None if tiny else shard.corpus)
        if key not in pools or _rows(pools[key], shards) >= _POOL_ROWS:
            pools[key] = []
            groups.append(pools[key])
        pools[key].append(at)
    return groups


def _context(group: list[int], lenders: list[list[int]], shards: Sequence[Shard]) -> list[int]:
    """The batch to borrow rows from, if any. `lenders` has those with the most text first."""
    first, rows = shards[group[0]], _rows(group, shards)
    supplied = first.role not in TRAINING_ROLES
    if rows >= _SELF_SUFFICIENT_ROWS and not supplied:
        return []
    home = "corpus" if first.role in GENERAL_ROLES else "domain"
    others = [x for x in lenders if x is not group and shards[x[0]].role in (home, "corpus")]
    others.sort(key=lambda other: shards[other[0]].role != home)
    large = [other for other in others if _rows(other, shards) >= _OWN_BATCH_ROWS]
    choices = [
        other
        for other in large
        if (shards[other[0]].role, shards[other[0]].corpus) == (first.role, first.corpus)
        and _rows(other, shards) >= (_SELF_SUFFICIENT_ROWS if rows >= _OWN_BATCH_ROWS else 0)
    ]
    if supplied or rows < _OWN_BATCH_ROWS:
        choices += large
    if supplied or rows < MIN_SENTENCES:
        choices += others
    return choices[0] if choices else []
