from pathlib import Path
from types import SimpleNamespace

import lxml.html
import pandas as pd
import pytest

from pocketmt.config.release import TuningSettings
from pocketmt.config.settings import Settings
from pocketmt.corpus.tables import SPLIT
from pocketmt.embeddings.stage import embeddings
from pocketmt.evaluation.attention import CAUTION
from pocketmt.evaluation.evaluate import evaluate
from pocketmt.evaluation.score import ATTENTION_FILE, score
from pocketmt.release.history import History
from pocketmt.release.record import Lineage
from pocketmt.reports.run.advice import advice
from pocketmt.reports.run.figures import history_chart, training_curve
from pocketmt.reports.run.report import scores_markdown, write_run_report
from pocketmt.storage.files import read_json, read_table, write_table
from pocketmt.vocabulary.stage import vocabulary
from tests.browser import opened_offline
from tests.bundles import TINY_TEXT

HOSTILE = "<script>document.title='ran'</script> <img src=x> `a` $\\x$ {{ 7*7 }} \u202e猫"

PART = {"sentences": 40, "bleu": 11.0, "chrf": 22.0, "model_bleu": 33.0, "model_chrf": 44.0}
PART |= {"gain": 22.0, "low": 20.0, "high": 24.0}
BASELINES = [
    {"kind": "release", "name": "1", "scores": PART},
    {"kind": "system", "name": f"a | {HOSTILE}", "scores": None},
]
SCOREBOARD = [
    {"name": name, "kind": kind, "sentences": 50, "bleu": 30, "chrf": 50, "baselines": BASELINES}
    for name, kind in (("test", "held_out"), (HOSTILE, "named"))
]


@pytest.fixture(scope="module")
def run(tiny_model, tiny_bundle, tmp_path_factory):
    """A run's record, with the real figures of the stages that are quick to run."""
    folder, model = tmp_path_factory.mktemp("run"), tiny_model
    rows = read_table(model.dev)[:7]
    hostile = rows[:1].assign(source=HOSTILE, target=f"{HOSTILE}!")
    write_table(test := folder / "pairs.parquet", pd.concat([rows, hostile]), SPLIT)
    evaluation = evaluate(
        model.model_folder,
        model.text_file,
        model.dev,
        test,
        "en",
        TuningSettings(beam=2),
        4,
        folder,
    )
    scored = score(tiny_bundle, model.trained, test, test, ("es", "en"), folder)
    scored["analysis"]["by_corpus"] = {HOSTILE: scored["metrics"]["test"]}
    tokens = vocabulary(model.dev, model.dev, [], TINY_TEXT, folder)
    matrix = embeddings(folder / "text.json", folder / "vocabulary.parquet", None, 8, 1, folder)
    history = read_table(model.model_folder.parent / "history.parquet").to_dict("records")
    size = {"precision": "float16", "bytes": 300_000, "chrf": 70.0, "chrf_loss": 0.0}
    return scored | {
        "project": "es-en",
        "started": "2030-01-02T03:04:05",
        "settings": Settings().model_dump(mode="json"),
        "stages": {"train": {"status": "ran", "seconds": 9.0}},
        "quality": {"warnings": []},
        "training": {"architecture": "hybrid", "parameters": 1, "history": history, "epochs": 1}
        | {"steps": 350, "best_step": 350, "dev_loss": 1.0},
        "vocabulary": tokens,
        "embeddings": matrix,
        "evaluation": evaluation,
        "export": {"precision": "float16", "package_bytes": 300_000, "precisions": [size]}
        | {"verification": {"description": "Checked."}},
        "test_sets": {"seen": {"sentences": 0, "twins": 12, "unusable": 0}},
        "scoreboard": SCOREBOARD,
        "test_sources": str(folder / "test_sources.es"),
        "started_from": {"release": None, "message": "Training starts from random weights."},
        "credit": HOSTILE,
        "release": {"version": 2, "current": 1, "status": "rejected", "promoted": False}
        | {
            "reasons": [HOSTILE],
            "comparisons": [],
            "earlier_sets": [],
            "before_adapting": None,
            "general": [],
            "new_subject": False,
            "path": HOSTILE,
        },
        "report": str(folder / "report.html"),
        "ablation": None,
        "ablation_report": str(folder / "ablation/report.html"),
    }


@pytest.fixture(scope="module")
def report(run):
    path = Path(run["report"])
    data = {HOSTILE: "0" * 64, "dev": "1" * 64, "test": "2" * 64}
    lineage = Lineage(
        data=data, settings={}, pocketmt="0", code="0", libraries={}, recipe="0", warm_start=None
    )
    earlier = SimpleNamespace(
        version=1, metrics=run["metrics"], export=run["export"], lineage=lineage
    )
    attention = read_json(path.with_name(ATTENTION_FILE))
    history = History(dev_set=1, sentences=60, chrf={1: 70.0, 2: 50.0})
    plots = {
        "training": training_curve(run["training"]),
        "history": history_chart(history, {1: "current", 2: "rejected"}),
    }
    write_run_report(run, lineage, earlier, history, attention, plots, path)
    return path


def test_a_pinned_beam_is_still_compared_with_greedy_search(run):
    evaluation = run["evaluation"]
    assert evaluation["decoding"]["beam"] == 2
    assert {each["beam"] for each in evaluation["trials"]} == {1, 2}
    gain = evaluation["beam_over_greedy"]["dev"]
    assert gain["low"] <= gain["gain"] <= gain["high"]
    assert gain["gain"] == pytest.approx(gain["chrf"] - evaluation["trials"][0]["chrf"], abs=0.02)
    assert evaluation["errors"]["match"] > 0


def test_the_page_holds_the_figures_and_its_links_lead_somewhere(run, report):
    page = lxml.html.parse(report).getroot()
    text = " ".join(page.text_content().split())
    assert page.find_class("verdict")[0][0].text.startswith("Release 2 was rejected.")
    assert f"({run['evaluation']['errors']['search_share']:.1%}) are search errors" in text
    assert f"{run['evaluation']['beam_over_greedy']['test']['low']:+.2f} to" in text
    assert "Release 1, which is current, takes 0.30 MB" in text and CAUTION in text
    assert "left out: 12. That leaves nothing to score." in text
    anchors = {f"#{name}" for name in page.xpath("//@id")}
    files = {"quality/report.html", "ablation/report.html", "test_sources.es"}
    assert set(page.xpath("//a/@href")) - anchors == files
    assert "Names are kept in place" in scores_markdown(run)


def test_the_page_and_the_dashboard_lead_with_the_baselines(run, report):
    page = lxml.html.parse(report).getroot()
    first, named = page.xpath("//table")[:2]
    assert [[cell.text_content() for cell in row] for row in first][:4] == [
        ["Held-out corpus text", "Sentences", "BLEU", "chrF", "Model's chrF lead (95%)"],
        ["This model", "50", "30.0", "50.0", ""],
        ["Release 1, on those it did not train on", "40", "11.0", "22.0", "+22.0 (+20.0 to +24.0)"],
        ["This model, on the same", "40", "33.0", "44.0", ""],
    ]
    assert named[0][0].text == HOSTILE and named[-1][-1].text.startswith("not compared")
    markdown = scores_markdown(run)
    assert "| +22.0 (+20.0 to +24.0) |" in markdown
    assert markdown.startswith("No domain was given") and "<" not in markdown
    assert {line.count("|") for line in markdown.split("\n\n")[2].splitlines()} == {6}


def test_the_page_works_offline_in_a_browser(report):
    with opened_offline(report) as page:
        assert page.title().startswith("es-en, release 2") and page.locator("script").count() == 0
        assert page.locator(".examples").get_by_text(f"{HOSTILE}!").first.is_visible()
        widths = page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth)")
        assert len(widths) >= 3 and min(widths) > 500
        shades = page.locator(".map td").evaluate_all(
            "all => all.map(each => getComputedStyle(each).backgroundColor)"
        )
        assert len(set(shades)) > 10
        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


def scores(chrf, sentences=100):
    return {"sentences": sentences, "chrf": chrf, "chrf_interval": [chrf - 1, chrf + 1], "split": 0}


SOUND = {
    "settings": {"corpus": {"paths": ["corpus.tsv"]}},
    "evaluation": {"errors": {"search_share": None}},
    "training": {"steps": 100, "best_step": 100},
    "metrics": {"test": scores(60)},
    "analysis": {"by_length": {"9 words": scores(57)}, "by_unknown_words": {}, "by_corpus": {}},
    "behaviour": {"names": {"cases": 0, "pass_rate": None}},
    "typing": {"phone": {"kept": 0.95}},
    "test_sets": {"few": scores(10, sentences=3)},
}
MODEL_ERRORS = {"evaluation": {"errors": {"search_share": 0.01}}}


@pytest.mark.parametrize(
    ("change", "action"),
    [
        ({"evaluation": {"errors": {"search_share": 0.6}}}, "wider beam"),
        (MODEL_ERRORS, "Train for longer"),
        (MODEL_ERRORS | {"training": {"steps": 100, "best_step": 50}}, "model.dropout"),
        ({"behaviour": {"names": {"cases": 9, "passed": 3, "pass_rate": 0.33}}}, "protected"),
        ({"typing": {"phone": {"kept": 0.6}}}, "augmentation"),
        ({"analysis": SOUND["analysis"] | {"by_corpus": {"a": scores(40)}}}, "weakest file"),
        ({"test_sets": {"news": scores(30)}}, "pairs of its kind"),
    ],
)
def test_advice_follows_the_figures(change, action):
    assert advice(SOUND) == []
    [given] = advice(SOUND | change)
    assert action in given.action
