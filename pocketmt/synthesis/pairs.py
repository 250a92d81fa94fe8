"""A teacher's translations of each shard, and the pairs that they make."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from pocketmt.corpus.ingest import write_part
from pocketmt.corpus.reading import Reading
from pocketmt.corpus.results import PartResult
from pocketmt.corpus.rows import Pair, Row, Unreadable
from pocketmt.storage.files import read_table, write_table
from pocketmt.synthesis.results import TaughtResult

TRANSLATIONS_FILE = "translations.parquet"
_TRANSLATIONS = pa.schema([("translation", pa.string())])


def teach(sentences: Path, translate: Callable[[list[str]], list[str]], out: Path) -> TaughtResult:
    """Translate one shard into `out`."""
    texts = read_table(sentences, ["text"]).text.tolist()
    found = [unicodedata.normalize("NFC", " ".join(each.split())) for each in translate(texts)]
    write_table(out / TRANSLATIONS_FILE, {"translation": found}, _TRANSLATIONS)
    return {"sentences": len(found)}


def pair_up(
    name: str,
    shards: Sequence[Sequence[Path]],
    unreadable: Path,
    backwards: bool,
    notes: Sequence[str],
    out: Path,
) -> PartResult:
    """Write what ingest would for a file of pairs. Each shard is its sentences and translations.

    With `backwards`, the sentences are the targets.
    """

    def rows() -> Iterator[Row]:
        for sentences, translations in shards:
            found = read_table(translations).translation
            for row, text in zip(read_table(sentences).itertuples(), found, strict=True):
                if not text:
                    yield Unreadable(row.line, "not translated by the teacher", row.text, row.file)
                elif backwards:
                    yield Pair(row.line, text, row.text, row.file)
                else:
                    yield Pair(row.line, row.text, text, row.file)
        for row in read_table(unreadable).itertuples():
            yield Unreadable(row.line, row.reason, row.text, row.file)

    return write_part([Reading(name, "monolingual", rows(), list(notes))], name, out)
