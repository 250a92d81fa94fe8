"""Which corpus each file belongs to, and what it is called."""

import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus.sources import resolve
from pocketmt.errors import InputError
from tests.corpus.helpers import FLIPPED, PAIRS, read, save, tsv


@pytest.fixture
def names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def names(files, paths=("data",), **settings):
        for file in files.split():
            save(tmp_path / file, "")
        parts = resolve(CorpusSettings(paths=paths, **settings), tmp_path / "data/raw")
        return " ".join(part.corpus for part in parts)

    return names


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("dict-wiktionary.tsv.xz", "dict-wiktionary"),
        ("python-docs.en-es.tsv tico19.en-es-LA.tmx.gz", "python-docs tico19"),
        ("wmt-news-2008-2013.tsv wmt14.tsv wmt19.tsv", "wmt-news-2008-2013 wmt14 wmt19"),
        ("week-01.tsv week-02.csv week3.tsv week_4.tsv", "week week week week"),
        ("2025-01-06_tickets.csv tickets-2025-W02.csv tickets_jan_2025.csv", "tickets " * 3),
        ("export-2025-01-06T10-00-00Z.csv export(1).csv", "export export"),
        ("web/part-0003.tsv web/train-00001-of-00004.parquet", "web web"),
        ("web/part-00000-1a2b3c4d-ab12-c000.snappy.parquet web/part-00001.parquet", "web web"),
        ("chat/2025-01.tsv chat/2025-02.tsv", "chat chat"),
        ("2025/news.tsv year=2026/news.tsv", "news news"),
        ("a/news.tsv b/news.tsv", "a-news b-news"),
        ("news.csv news.tsv", "news-csv news-tsv"),
        ("english-news.tsv spanish-news.tsv", "english-news spanish-news"),
        ("Books.en-es.en Books.en-es.es talks_en.txt talks_es.txt", "Books talks"),
        ("en.lproj/Main.strings es.lproj/Main.strings", "Main"),
        ("Reseñas_de_cine.xlsx", "Reseñas_de_cine"),
        ("train.tsv", "train"),
    ],
)
def test_names_from_files(names, files, expected):
    assert names(" ".join(f"data/{file}" for file in files.split())) == expected.strip()


def test_a_file_named_as_general_text_is_left_out_of_the_domains_folder(names, tmp_path):
    names("data/news.tsv data/reviews.tsv")
    settings = CorpusSettings(paths=("data/news.tsv",), domain=("data",))
    parts = resolve(settings, tmp_path / "raw")
    assert {part.corpus: part.role for part in parts} == {"news": "corpus", "reviews": "domain"}


def test_new_files_and_a_domain_rename_nothing(names):
    assert names("data/m/news.tsv data/week-02.tsv") == "m-news week"
    assert names("data/a/news.tsv data/week-01.tsv") == "a-news m-news week week"
    general = ["split/train.tsv.gz", "a/x.tsv", "b/x.tsv"]
    assert names(" ".join(general), general) == "split x b-x"
    domain = ["reviews/train.tsv", "x.tsv"]
    assert names(" ".join(domain), general, domain=domain) == "split x b-x reviews domain-x"


def test_a_given_name_gathers_files_and_wins_over_a_folder(names):
    assert names("data/a.tsv data/b.tsv c.tsv", ["all=data", "all=c.tsv"]) == "all all all"
    assert names("", ["data", "bee=data/b.tsv", "a=c.tsv"]) == "corpus-a bee a"
    with pytest.raises(InputError, match=r"b\.tsv is in both one and two"):
        names("", ["one=data", "two=data/b.tsv"])
    with pytest.raises(InputError, match="Two corpora are called a"):
        names("", domain=["a=c.tsv"])


def test_roles_come_in_order_and_a_folder_gives_up_the_other_roles_files(tmp_path):
    files = {name: str(save(tmp_path / f"{name}.tsv", tsv(PAIRS))) for name in "abcdef"}
    sets = {"general_dev": files["b"], "general_test": files["c"]}
    own = {"dev": files["d"], "test": files["e"], "domain": [files["f"]]}
    both, general = read(tmp_path, **sets, **own), read(files["a"], **sets)
    roles = ["corpus", "general_dev", "general_test", "dev", "test", "domain"]
    assert both.roles[:: len(PAIRS)] == roles
    assert general.roles[:: len(PAIRS)] == ["corpus", "dev", "test"]
    assert both.corpora[: len(general.corpora)] == general.corpora
    with pytest.raises(InputError, match="both as the corpus and as --domain"):
        read(files["a"], domain=[files["a"]])


@pytest.mark.parametrize(
    "settings",
    [
        {"weights": {"new": 1}},
        {"named": {"new": {"credit": "Us"}}},
        {"stages": [{"start": 0.5, "weights": {"new": 1}}]},
    ],
)
def test_an_unknown_name_suggests_the_nearest(names, settings):
    with pytest.raises(
        InputError, match=rf"corpus\.{next(iter(settings))} names new.*Did you mean news"
    ):
        names("data/news.tsv data/books.tsv", **settings)


def test_each_corpus_has_its_own_options_and_credit(tmp_path):
    save(tmp_path / "a.tsv", tsv(PAIRS), "cp850")
    save(tmp_path / "b.tsv", tsv(FLIPPED).replace("\t", "::"), "cp850")
    named = {"b": {"delimiter": "::", "columns": "2,1", "credit": "Us", "licence": "CC0"}}
    result = read(tmp_path, encoding="cp850", columns="1,2", named=named)
    assert (result.pairs, result.warnings) == (PAIRS * 2, "")
    credits = [(each["credit"], each["licence"]) for each in result.summary["corpora"]]
    assert credits == [(None, None), ("Us", "CC0")]


def test_an_empty_file_among_others_is_skipped(tmp_path):
    save(tmp_path / "week-1.tsv", tsv(PAIRS))
    save(tmp_path / "week-2.tsv", "")
    result = read(tmp_path)
    assert result.pairs == PAIRS and "week-2.tsv is empty" in result.warnings
