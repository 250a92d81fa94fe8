import gzip
import zipfile

import pytest

from pocketmt.corpus import ingest
from pocketmt.errors import InputError
from tests.corpus.helpers import PAIRS, WRITERS, read, save, tsv, write_aligned

SPANISH, ENGLISH = ("".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1))


@pytest.mark.parametrize(
    "names",
    [
        ("x.spa", "x.eng"),
        ("train.es-en.es", "train.es-en.en"),
        ("news.en-es.es.txt", "news.en-es.en.txt"),
        ("spa_Latn.devtest", "eng_Latn.devtest"),
        ("train_es.txt", "train_en.txt"),
        ("es/train.txt", "en/train.txt"),
        ("Spanish.txt", "English.txt"),
        ("x.src", "x.tgt"),
        ("x.es-MX", "x.en"),
    ],
)
def test_either_half_of_a_pair_finds_the_other(tmp_path, names):
    source, target = save(tmp_path / names[0], SPANISH), save(tmp_path / names[1], ENGLISH)
    for paths in ([source], [target], [target, source], [tmp_path]):
        assert read(*paths).pairs == PAIRS


def test_files_with_any_names_pair_in_the_order_given(tmp_path):
    paths = save(tmp_path / "b.txt", SPANISH), save(tmp_path / "a.txt", ENGLISH)
    assert read(*paths, format="aligned").pairs == PAIRS


def test_pairs_of_different_lengths_are_refused_with_both_counts(tmp_path):
    path = write_aligned(tmp_path, PAIRS)
    assert read(save(path, SPANISH + "\n\n")).pairs == PAIRS
    with pytest.raises(InputError, match=r"x\.es has 7 lines and .*x\.en has 6"):
        read(save(path, SPANISH + "Una más.\n"))


def test_blank_lines_keep_a_pair_in_step(tmp_path):
    result = read(write_aligned(tmp_path, [("", ""), ("Hola.", ""), *PAIRS]))
    assert (result.pairs[:2], result.lines[:2]) == ([("Hola.", ""), PAIRS[0]], [2, 3])


def test_half_a_pair_is_refused_even_beside_a_whole_one(tmp_path):
    write_aligned(tmp_path / "a", PAIRS)
    save(tmp_path / "b/x.es", SPANISH)
    with pytest.raises(InputError, match="other half was not found"):
        read(tmp_path)


def test_several_corpora_keep_their_origins_and_roles(tmp_path):
    for name, rows in (("b", PAIRS[1:3]), ("a", PAIRS[:1]), ("dev", PAIRS[3:5])):
        save(tmp_path / f"{name}.tsv", tsv([("es", "en"), *rows]))
    test = write_aligned(tmp_path / "held", PAIRS[5:])
    result = read(
        tmp_path / "*.tsv", tmp_path / "a.tsv", dev=str(tmp_path / "dev.tsv"), test=str(test)
    )
    assert result.pairs == PAIRS
    assert result.files == ["a.tsv", "b.tsv", "b.tsv", "dev.tsv", "dev.tsv", "x.es"]
    assert result.roles == ["corpus"] * 3 + ["dev"] * 2 + ["test"]


def test_shards_are_limited_in_rows_and_in_bytes(tmp_path, monkeypatch):
    path = save(tmp_path / "x.tsv", tsv(PAIRS * 3))
    monkeypatch.setattr(ingest, "_SHARD_ROWS", 4)
    whole = read(path)
    assert (whole.pairs, len(whole.shards)) == (PAIRS * 3, 5)
    monkeypatch.setattr(ingest, "_BATCH_ROWS", 3)
    assert read(path).shards == whole.shards
    monkeypatch.setattr(ingest, "_SHARD_BYTES", 10)
    assert (read(path).pairs, len(read(path).shards)) == (PAIRS * 3, 6)


def test_the_starter_corpus_is_read_without_doubt():
    result = read("starter")
    assert len(result.pairs) > 10_000
    assert not result.warnings


def test_a_missing_file_suggests_its_neighbour(tmp_path):
    save(tmp_path / "pairs.tsv", tsv(PAIRS))
    with pytest.raises(InputError, match=r"was not found.*Did you mean pairs\.tsv"):
        read(tmp_path / "pair.tsv")


def test_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="holds no corpus files"):
        read(tmp_path)


@pytest.mark.parametrize("kind", WRITERS)
def test_empty_and_truncated_files_get_a_message(kind, tmp_path):
    with pytest.raises(InputError, match=r"x\."):
        read(WRITERS[kind](tmp_path, []))
    path = WRITERS[kind](tmp_path, PAIRS)
    for content in (gzip.compress(path.read_bytes())[:-20], b"", bytes(range(256)) * 4):
        with pytest.raises(InputError, match=r"x\."):
            read(save(path, content))


def test_a_saved_login_page_is_named(tmp_path):
    with pytest.raises(InputError, match="is a web page"):
        read(save(tmp_path / "x.tsv", "<!DOCTYPE html>\n<title>Sign in</title>"))


def test_an_archive_inside_another_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as archive:
        archive.writestr("inner.zip", b"PK\x03\x04")
    with pytest.raises(InputError, match=r"inner\.zip is an archive inside another"):
        read(tmp_path / "outer.zip")


def test_archives_that_expand_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr("pocketmt.corpus.rows.FREE_EXPANSION_BYTES", 2**20)
    content = b"a\tb\n" * 2**20
    with zipfile.ZipFile(tmp_path / "x.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.tsv", content)
    for path in (tmp_path / "x.zip", save(tmp_path / "x.tsv.gz", gzip.compress(content))):
        with pytest.raises(InputError, match="expands to more than"):
            read(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.tsv", tsv(PAIRS) + "a" * 1_000_001, "line 7, is over the limit"),
        ("x.tsv", "a\t" * 2000, "1,000 columns"),
        ("x.tmx", "<tmx>" + "<hi>" * 300, "256 nested"),
        ("x.tmx", '<!DOCTYPE tmx [<!ENTITY a "aaaa">]><tmx>&a;</tmx>', "entities"),
        ("x.tmx", '<!DOCTYPE tmx SYSTEM "t.dtd"><tmx><tu>&nbsp;</tu></tmx>', "nbsp"),
    ],
    ids=["line", "columns", "nesting", "entities", "undefined-entity"],
)
def test_limits(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(tmp_path / name, content))


def test_a_language_in_its_name_does_not_make_a_file_a_corpus(tmp_path):
    save(tmp_path / "Opus.en-es.es", SPANISH)
    save(tmp_path / "Opus.en-es.en", ENGLISH)
    beside = "Opus.en-es.ids Opus.en-es.scores x.es.sha256 x.en.sha256 es.yml en.yml guide_en.pdf"
    for name in beside.split():
        save(tmp_path / name, "1.25\n" * len(PAIRS))
    assert read(tmp_path).pairs == PAIRS


def test_lines_with_ids_are_joined_by_id_and_other_columns_are_refused(tmp_path):
    rows = [(f"{n}\t{es}", f"{n}\t{en}") for n, (es, en) in enumerate(PAIRS)]
    path = write_aligned(tmp_path, rows)
    assert read(save(path, tsv(row[:1] for row in rows[::-1]))).pairs == PAIRS[::-1]
    assert not read(write_aligned(tmp_path, [*rows[:1], *PAIRS])).warnings
    write_aligned(tmp_path, [(f"{es}\tana", f"{en}\tana") for es, en in rows])
    with pytest.raises(InputError, match="is a table, so its lines are not paired"):
        read(path)
    assert "hold tabs" in read(path, format="aligned").warnings
