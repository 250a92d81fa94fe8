"""Files are read in blocks: where a block ends changes nothing, and memory stays level."""

import gzip
import lzma
import shutil
import tracemalloc
from collections import deque

import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import documents
from pocketmt.corpus.reading import read_files
from tests.corpus.helpers import PAIRS, WRITERS, read, save, tsv, write_aligned, write_csv


@pytest.fixture
def small_blocks(monkeypatch):
    return lambda size: monkeypatch.setattr(documents, "CHUNK_BYTES", size)


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_reads_the_same_in_small_blocks(tmp_path, small_blocks, kind):
    path = WRITERS[kind](tmp_path, PAIRS * 10)
    whole = read(path)
    small_blocks(499)
    assert read(path).shards == whole.shards


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_quoted_line_breaks_letters_and_line_ends_may_straddle_blocks(
    tmp_path, small_blocks, encoding, line_end
):
    pairs = [(f'{es}\n"Sí", añadió.', f"{en}\nYes.") for es, en in PAIRS] * 30
    text = write_csv(tmp_path, pairs).read_text("utf-8-sig").replace("\n", line_end)
    small_blocks(601)
    result = read(save(tmp_path / "x.csv", text, encoding))
    assert (result.pairs, result.lines) == (pairs, list(range(2, 3 * len(pairs), 3)))


def test_the_encoding_and_the_quoting_may_show_only_late(tmp_path, small_blocks):
    plain = [PAIRS[3]] * 40
    text = tsv([("es", "en"), *plain, ('"Sí, ""tú""."', "Yes, you.")])
    small_blocks(300)
    assert read(save(tmp_path / "x.tsv", text, "cp1252")).pairs[-1][0] == 'Sí, "tú".'


def test_a_late_damaged_byte_costs_only_its_row(tmp_path, small_blocks):
    small_blocks(300)
    result = read(save(tmp_path / "x.tsv", tsv(PAIRS * 5).encode() + b"Adi\xf3s.\tBye.\n"))
    assert (result.pairs, result.aside) == (PAIRS * 5, [(31, "bytes that are not text")])


def write_large(folder, kind, pairs):
    if kind in ("zip", "gztar"):
        write_aligned(folder / "in", pairs)
        return folder / shutil.make_archive(folder / "x", kind, folder / "in")
    pack = {"": bytes, ".gz": gzip.compress, ".xz": lambda x: lzma.compress(x, preset=0)}[kind]
    return save(folder / f"x.tsv{kind}", pack(tsv([("es", "en"), *pairs]).encode()))


@pytest.mark.parametrize("kind", ["", ".gz", ".xz", "zip", "gztar"])
def test_memory_does_not_grow_with_the_file(tmp_path, small_blocks, monkeypatch, kind):
    small_blocks(2**13)
    monkeypatch.setattr("pocketmt.corpus.reading._CHECKED_ROWS", 5)
    monkeypatch.setattr("pocketmt.corpus.readers.table.SAMPLE_ROWS", 5)
    pairs = [(f"{es} " * 20, f"{en} " * 20) for es, en in PAIRS]

    def peak(copies):
        path = write_large(tmp_path / str(copies), kind, pairs * copies)
        tracemalloc.start()
        try:
            for reading in read_files([path], CorpusSettings()):
                deque(reading.rows, maxlen=0)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    read(write_large(tmp_path, kind, pairs))  # Loads the language model.
    added = 250 * len(tsv(pairs))
    assert peak(300) - peak(50) < added / 5
