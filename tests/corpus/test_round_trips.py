import bz2
import gzip
import lzma
import shutil
import tempfile
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.corpus.helpers import PAIRS, WRITERS, read, save, tsv

SEEDED = settings(max_examples=25, derandomize=True, deadline=None, database=None)
AWKWARD = [*"\"',;|\\<>&%#={}", '""', "\u2028", "\x85", "\xa0", "null", "NA", "None", "007", " "]


def sentences(*extra):
    pieces = st.sampled_from([*AWKWARD, *extra]) | st.characters(categories=("L", "N", "P", "S"))
    texts = st.lists(pieces, min_size=1, max_size=8).map("".join)
    return texts.map(lambda text: unicodedata.normalize("NFC", text).strip()).filter(bool)


@pytest.mark.parametrize("kind", WRITERS)
@SEEDED
@given(data=st.data())
def test_written_pairs_come_back_unchanged(kind, data):
    text = sentences() if kind in ("raw-tsv", "aligned") else sentences("\t", "\n")
    pairs = PAIRS + data.draw(st.lists(st.tuples(text, text), max_size=5))
    if kind == "raw-tsv":
        # With no such row, raw text that happens to look quoted cannot be told from quoting.
        pairs += [('Dijo "hola".', 'He said "hello".')] * 20
    with tempfile.TemporaryDirectory() as folder:
        result = read(WRITERS[kind](Path(folder), pairs))
    assert result.pairs == pairs
    assert result.aside == []


@SEEDED
@given(st.lists(st.lists(sentences(), min_size=1, max_size=4), max_size=5))
def test_each_line_is_kept_or_set_aside(rows):
    rows = PAIRS * 2 + rows
    with tempfile.TemporaryDirectory() as folder:
        result = read(save(Path(folder) / "x.tsv", tsv([("es", "en"), *rows])), quoting="none")
    numbered = list(enumerate(rows, start=2))
    assert result.lines == [line for line, row in numbered if len(row) == 2]
    assert [line for line, _ in result.aside] == [line for line, row in numbered if len(row) != 2]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("packing", ["gz", "bz2", "xz", "zip", "gztar", "folder"])
def test_packing_and_paths_do_not_change_the_table(kind, packing, tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    plain = read(WRITERS[kind](folder, PAIRS))
    if module := {"gz": gzip, "bz2": bz2, "xz": lzma}.get(packing):
        for file in [file for file in folder.rglob("*") if file.is_file()]:
            save(Path(f"{file}.{packing}"), module.compress(file.read_bytes()))
            file.unlink()
    save(folder / "README.txt", "Sentences, and their translations.\n")
    if packing in ("zip", "gztar"):
        folder = shutil.make_archive(tmp_path / "packed", packing, folder)
    packed = read(folder)
    assert packed.pairs == PAIRS
    assert (packed.pairs, packed.lines, packed.warnings) == (plain.pairs, plain.lines, "")


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind not in ("xlsx", "parquet")])
@pytest.mark.parametrize(
    ("encoding", "line_end", "form"),
    [
        ("utf-8-sig", "\r\n", "NFC"),
        ("utf-16", "\r\n", "NFC"),
        ("cp1252", "\r", "NFC"),
        ("utf-8", "\n", "NFD"),
    ],
)
def test_how_a_file_was_saved_does_not_matter(kind, encoding, line_end, form, tmp_path):
    path = WRITERS[kind](tmp_path, PAIRS)
    clean = read(path)
    for file in [file for file in tmp_path.rglob("*") if file.is_file()]:
        text = unicodedata.normalize(form, file.read_text("utf-8"))
        save(file, text.replace("\n", line_end), encoding)
    resaved = read(path)
    assert (resaved.pairs, resaved.lines) == (PAIRS, clean.lines)


@pytest.mark.parametrize("kind", WRITERS)
def test_the_other_direction_needs_only_the_languages(kind, tmp_path):
    result = read(WRITERS[kind](tmp_path, PAIRS), source="en", target="es")
    assert result.pairs == [(en, es) for es, en in PAIRS]
    assert not result.warnings
