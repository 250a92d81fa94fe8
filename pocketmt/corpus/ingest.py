"""The ingest stage: read each part of a corpus into Parquet shards, and add up the results."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pocketmt.config.data import CorpusSettings, NamedCorpus
from pocketmt.corpus.reading import Reading, no_pairs, read_files
from pocketmt.corpus.results import CorpusResult, FileResult, IngestResult, PartResult, ReadResult
from pocketmt.corpus.rows import WARNING, NotACorpus, NothingToRead, Pair, Unreadable
from pocketmt.corpus.sources import Part, resolve
from pocketmt.corpus.tables import PAIRS, UNREADABLE
from pocketmt.errors import InputError
from pocketmt.storage.files import file_digest
from pocketmt.storage.tables import TableWriter

log = logging.getLogger(__name__)

_BATCH_ROWS = 2_000
_SHARD_ROWS = 100_000
_SHARD_BYTES = 32 * 2**20
_UNREADABLE_GROUP_ROWS = 10_000
_MAX_LOGGED_FILES = 5


def ingest_part(files: Sequence[Path], settings: CorpusSettings, out: Path) -> PartResult:
    """Read one part into `out`, as pairs-00000.parquet and so on, and unreadable.parquet."""
    return write_part(read_files(files, settings), files[0].name, out)


def write_part(readings: Iterable[Reading], name: str, out: Path) -> PartResult:
    """Write the rows of the part `name` as `ingest_part` does."""
    result: PartResult = {
        "files": [],
        "shards": [],
        "reasons": {},
        "notes": [],
        "nothing_to_read": None,
        "not_a_corpus": False,
        "first_unreadable": None,
    }
    shards = _Shards(out)
    with TableWriter(out / "unreadable.parquet", UNREADABLE, _UNREADABLE_GROUP_ROWS) as aside:
        try:
            for reading in readings:
                counts = _write_rows(reading, shards, aside, result)
                if reading.format:
                    result["files"].append(counts)
                result["notes"] += [f"{Path(reading.name).name}: {x}" for x in reading.notes]
        except NothingToRead as error:
            result["nothing_to_read"] = str(error)
            result["not_a_corpus"] = isinstance(error, NotACorpus)
            result["notes"] = [f"{name}: {WARNING}skipped. {error}"]
    result["shards"] = shards.close()
    return result


class _Shards:
    """Writes pairs to numbered files, each limited in rows and in bytes of text."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._names: list[str] = []
        self._buffer = PAIRS.empty_table()

    def add(self, rows: pa.Table) -> None:
        self._buffer = pa.concat_tables([self._buffer, rows])
        while len(self._buffer) >= _SHARD_ROWS or self._buffer.nbytes >= _SHARD_BYTES:
            self._write()

    def close(self) -> list[str]:
        if len(self._buffer):
            self._write()
        return self._names

    def _write(self) -> None:
        self._names.append(f"pairs-{len(self._names):05d}.parquet")
        rows, self._buffer = self._buffer[:_SHARD_ROWS], self._buffer[_SHARD_ROWS:]
        pq.write_table(rows.combine_chunks(), self._out / self._names[-1], compression="zstd")


def _write_rows(
    reading: Reading, shards: _Shards, aside: TableWriter, result: PartResult
) -> ReadResult:
    pairs = unreadable = 0
    while batch := list(islice(reading.rows, _BATCH_ROWS)):
        if kept := [row for row in batch if isinstance(row, Pair)]:
            lines, sources, targets, files = zip(*kept, strict=True)
            names = [file or reading.name for file in files]
            shards.add(pa.table([sources, targets, names, lines], schema=PAIRS))
        if lost := [row for row in batch if isinstance(row, Unreadable)]:
            lines, reasons, texts, files = zip(*lost, strict=True)
            names = [file or reading.name for file in files]
            aside.add({"file": names, "line": lines, "reason": reasons, "text": texts})
            result["reasons"] = dict(Counter(result["reasons"]) + Counter(reasons))
            result["first_unreadable"] = result["first_unreadable"] or lost[0].describe()
        pairs, unreadable = pairs + len(kept), unreadable + len(lost)
    if unreadable > pairs:
        reading.notes.append(f"{WARNING}{unreadable:,} rows are set aside, and {pairs:,} kept.")
    return {
        "name": reading.name,
        "format": reading.format,
        "rows_read": pairs + unreadable,
        "pairs": pairs,
        "unreadable": unreadable,
    }


def summarise(
    read: Sequence[tuple[Part, PartResult]], settings: CorpusSettings, digests: Mapping[Path, str]
) -> IngestResult:
    """Add up the parts, and log what was read. Raise if one of the roles has no pairs."""
    for part, result in read:
        if part.is_named and result["not_a_corpus"]:
            raise InputError(str(result["nothing_to_read"]))
    for role in dict.fromkeys(part.role for part, _ in read):
        _require_pairs([(part, result) for part, result in read if part.role == role])
    files: list[FileResult] = [
        {**file, "role": part.role, "corpus": part.corpus}
        for part, result in read
        for file in result["files"]
    ]
    reasons = sum((Counter(result["reasons"]) for _, result in read), Counter[str]())
    notes = [note for _, result in read for note in result["notes"]]
    summary: IngestResult = {
        "rows_read": sum(file["rows_read"] for file in files),
        "pairs": sum(file["pairs"] for file in files),
        "unreadable": sum(file["unreadable"] for file in files),
        "reasons": dict(reasons.most_common()),
        "files": files,
        "corpora": _corpora(read, settings, digests),
        "notes": notes,
        "warnings": [note for note in notes if WARNING in note],
    }
    _log(summary)
    return summary


def _require_pairs(read: Sequence[tuple[Part, PartResult]]) -> None:
    results = [result for _, result in read]
    if any(result["shards"] for result in results):
        return
    if all(result["nothing_to_read"] for result in results):
        # The files of a pair say more about what is wrong than a stray file does.
        _, fullest = max(read, key=lambda each: len(each[0].files))
        raise NothingToRead(fullest["nothing_to_read"])
    raise no_pairs(
        ", ".join(str(path) for part, _ in read for path in part.files),
        sum(file["unreadable"] for result in results for file in result["files"]),
        next(filter(None, (result["first_unreadable"] for result in results)), None),
    )


def _corpora(
    read: Sequence[tuple[Part, PartResult]], settings: CorpusSettings, digests: Mapping[Path, str]
) -> list[CorpusResult]:
    by_name: dict[str, list[tuple[Part, PartResult]]] = {}
    for part, result in read:
        by_name.setdefault(part.corpus, []).append((part, result))

    def corpus(name: str, parts: Sequence[Part], results: Sequence[PartResult]) -> CorpusResult:
        def found(field: str) -> str | None:
            return (
                "; ".join(dict.fromkeys(filter(None, (getattr(x, field) for x in parts)))) or None
            )

        stated = settings.named.get(name, NamedCorpus())
        described: CorpusResult = {
            "name": name,
            "role": parts[0].role,
            "pairs": sum(file["pairs"] for result in results for file in result["files"]),
            "credit": stated.credit or found("credit"),
            "licence": stated.licence or found("licence"),
            "version": found("version"),
            "digests": {str(path): digests[path] for part in parts for path in part.files},
        }
        if teacher := found("teacher"):
            described["teacher"] = teacher
        return described

    return [corpus(name, *zip(*members, strict=True)) for name, members in by_name.items()]


def _log(summary: IngestResult) -> None:
    """With many files, what the readers detected is left to the quality report."""
    for note in summary["notes"]:
        if WARNING in note:
            log.warning("%s", note)
        elif len(summary["files"]) <= _MAX_LOGGED_FILES:
            log.info("%s", note)
    pairs, unreadable = f"{summary['pairs']:,}", f"{summary['unreadable']:,}"
    log.info("Read %s pairs; %s rows were unreadable.", pairs, unreadable)
    if len(summary["corpora"]) > 1:
        sizes = (f"{each['name']} {each['pairs']:,}" for each in summary["corpora"])
        log.info("Pairs by corpus: %s.", ", ".join(sizes))
    for each in summary["corpora"]:
        if each["version"]:
            digests = ", ".join(digest[:12] for digest in each["digests"].values())
            facts = each["name"], each["version"], digests, each["licence"] or "not stated"
            log.info("%s is version %s (SHA-256 %s). Licence: %s", *facts)


def ingest(
    settings: CorpusSettings, raw_folder: Path, out: Path
) -> tuple[list[tuple[Part, Path]], IngestResult]:
    """Read every part into a folder of its own in `out`, in this process and with no cache."""
    parts = [part for part in resolve(settings, raw_folder) if not part.is_monolingual]
    folders = [out / f"part-{index}" for index in range(len(parts))]
    read = []
    for part, folder in zip(parts, folders, strict=True):
        folder.mkdir(parents=True)
        read.append((part, ingest_part(part.files, part.reading(settings), folder)))
    digests = {path: file_digest(path) for part in parts for path in part.files}
    return list(zip(parts, folders, strict=True)), summarise(read, settings, digests)


def shard_paths(folder: Path) -> list[Path]:
    """The tables of pairs in a part's folder, in order."""
    return sorted(folder.glob("pairs-*.parquet"))


def read_pairs(settings: CorpusSettings, raw_folder: Path) -> tuple[pd.DataFrame, int]:
    """Read a small corpus into memory, such as a test set.

    Returns the pairs with text on both sides, and the number of rows left out.
    """
    with TemporaryDirectory() as scratch:
        parts, summary = ingest(settings, raw_folder, Path(scratch))
        shards = [pq.read_table(path) for _, folder in parts for path in shard_paths(folder)]
    rows = pa.concat_tables(shards).select(["source", "target"]).to_pandas()
    rows.insert(0, "id", rows.index)
    pairs = rows[(rows.source.str.strip() != "") & (rows.target.str.strip() != "")]
    if pairs.empty:
        name = summary["files"][0]["name"]
        raise InputError(f"No row of {name} has text on both sides. See `pocketmt preview`.")
    return pairs, summary["rows_read"] - len(pairs)
