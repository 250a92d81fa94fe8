from pathlib import Path
from types import SimpleNamespace

import lxml.html
import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from pocketmt.classification.cells import Columns
from pocketmt.classification.experiment import classify
from pocketmt.classification.reading import read_labelled
from pocketmt.classification.trials import plan_arms
from pocketmt.config.data import CorpusSettings
from pocketmt.errors import InputError
from pocketmt.reports.classification.report import labelled_markdown, write_labelled_report
from pocketmt.storage.files import read_table
from pocketmt_cli.app import app
from tests.browser import opened_offline
from tests.classification.helpers import reviews, write_csv
from tests.commands import pocketmt_json, statuses

MARKUP = "<img src=x> | **bad**"
ARMS = [["remove_stop_words"], ["remove_stop_words_keep_negations"], ["strip_accents"]]
COLUMNS = ("--text-column", "text", "--label-column", "label")


def experiment(folder, rows, arms):
    path = write_csv(folder / "reviews.csv", rows)
    summary = read_labelled(path, Columns("text", "label"), "en", CorpusSettings(), folder)
    summary |= classify(folder / "labelled.parquet", "en", arms, None, folder)
    write_labelled_report(summary, folder / "report.html")
    return SimpleNamespace(summary=summary, folder=folder)


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    rows = [(text, label.replace("bad", MARKUP)) for text, label in reviews(200)]
    return experiment(tmp_path_factory.mktemp("labelled"), rows, ARMS)


def test_deleting_negations_hurts_and_keeping_them_does_not(tested):
    results = read_table(tested.folder / "results.parquet").query("table == 'steps'")
    assert results.groupby("arm").verdict.agg(list).to_dict() == {
        "baseline": ["baseline"] * 2,
        "remove_stop_words": ["hurts"] * 2,
        "remove_stop_words_keep_negations": ["no evidence"] * 2,
        "strip_accents": ["changes nothing"] * 2,
    }
    assert tested.summary["effects"]["remove_stop_words"]["negations_deleted"] == {"not": 100}
    assert "stem" in tested.summary["not_tried"]


def test_the_one_word_that_matters_is_found(tested):
    assert read_table(tested.folder / "telling_words.parquet").iloc[0].tolist() == [
        1,
        "not",
        MARKUP,
        1,
        0,
    ]
    results = read_table(tested.folder / "results.parquet")
    assert results.query("arm == 'top 10'").accuracy.min() > 95
    of_features = results.query("table == 'features'")
    assert len(of_features) == 10 and of_features.macro_f1.min() > 75


def test_copies_of_texts_with_arbitrary_labels_earn_nothing(tmp_path):
    rows = [(f"word{n}", "abc"[n % 3]) for n in range(30)] * 4
    results = experiment(tmp_path, rows, [["tokenize_letters"]]).summary["results"]
    assert {result["accuracy"] for result in results} == {33.33}


def test_cleaning_that_leaves_no_token(tmp_path):
    rows = [(" ".join([word] * n), word) for n in range(1, 21) for word in ("not", "the")]
    results = experiment(tmp_path, rows, [["remove_stop_words"]]).summary["results"]
    assert [result["accuracy"] for result in results[:4]] == [100, 100, 50, 50]


def test_the_default_arms_suit_the_language():
    assert ["stem_porter"] in plan_arms(None, "en")
    assert {"stem", "stem_porter"}.isdisjoint(step for arm in plan_arms(None, "ja") for step in arm)
    with pytest.raises(InputError, match="is for sentence pairs"):
        plan_arms([["drop_flagged"]], "en")


def test_the_page_works_offline_in_a_browser(tested):
    with opened_offline(tested.folder / "report.html") as page:
        for text in (MARKUP, "ln(N/df)", "ln((1+N)/(1+df))+1", "Negations deleted"):
            assert page.get_by_text(text).first.is_visible()
        assert page.locator("img").first.evaluate("picture => picture.naturalWidth") > 500
        links = [link.get_attribute("href") for link in page.locator("a").all()]
    assert links and all((tested.folder / link).is_file() for link in links)


def test_the_dashboard_summary_keeps_text_as_text(tested):
    html = MarkdownIt().enable("table").render(labelled_markdown(tested.summary))
    page = lxml.html.fromstring(html)
    assert f"{MARKUP}: not" in page.text_content()
    assert [source[:10] for source in page.xpath("//img/@src")] == ["data:image"] * 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text-column", "text"], "--label-column is missing"),
        ([*COLUMNS, "--corpus", "starter"], "--corpus is for translation"),
        ([*COLUMNS, "--set", "training.steps=1"], "does not use training.steps"),
        ([*COLUMNS, "--set", "embeddings.vectors=absent.vec"], "absent.vec is not a file"),
        ([*COLUMNS, "--set", "ablation.arms=stem+lowercas"], "Did you mean lowercase"),
        ([*COLUMNS, "--source", "klingonese"], "is not a language"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(tested, arguments, message):
    call = ["ablate", "--labelled", str(tested.folder / "reviews.csv"), *arguments]
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, call, catch_exceptions=False)


@pytest.mark.slow
def test_the_command_reports_and_then_uses_its_cache(tmp_path):
    write_csv(tmp_path / "reviews.csv", reviews(100))
    (tmp_path / "v.txt").write_text("not 1 0\nthe 0 1\n")
    (tmp_path / "pocketmt.yaml").write_text("a translator's settings, unfinished: [")
    call = ["ablate", "--labelled", "reviews.csv", *COLUMNS, "--source", "en"]
    call += ["--set", "ablation.arms=stem+remove_stop_words", "--set", "embeddings.vectors=v.txt"]
    first, second = pocketmt_json(tmp_path, *call), pocketmt_json(tmp_path, *call)
    assert list(first["labelled"]["effects"]) == ["remove_stop_words+stem"]
    assert set(statuses(second).values()) == {"cached"}
    assert "those of the file given" in Path(second["report"]).read_text("utf-8")
    assert Path(second["report"]).with_name("results.parquet").is_file()
