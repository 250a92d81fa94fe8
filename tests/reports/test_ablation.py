import lxml.html
import pytest
from markdown_it import MarkdownIt

from pocketmt.ablation.cleaned import write_cleaned
from pocketmt.ablation.stage import conclude
from pocketmt.ablation.verdict import FINDINGS
from pocketmt.config.data import ProxySettings
from pocketmt.reports.ablation.report import write_ablation_report
from pocketmt.storage.files import read_table
from tests.ablation.helpers import PAIRS, experiment, write_rows
from tests.browser import opened_offline

SCRIPT = "<script>document.title='ran'</script> | **hola**"
ROWS = [(SCRIPT, "Hello.", "numbers"), ("No es la casa.", "No."), ("Es un caso.", "Yes.")]


def report(folder, quality, **settings):
    chosen = experiment(folder, ROWS, quality, **settings)["chosen"]
    held_out, out = write_rows(folder / "held out", PAIRS[:10]), folder / "out"
    write_cleaned(folder / "rows", held_out, held_out, chosen, "es", folder)
    out.mkdir()
    summary, effects = conclude(folder / FINDINGS, folder, None, out)
    write_ablation_report(summary, effects, ProxySettings(), out)
    return out, summary


def page_text(folder):
    return " ".join(
        " ".join(lxml.html.parse(folder / "report.html").xpath("//body//text()")).split()
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    quality = {"drop_flagged": 70, "remove_stop_words": 10}
    steps = [*quality, "stem", "drop_urls"]
    return report(tmp_path_factory.mktemp("report"), quality, steps=steps)[0]


def test_the_page_says_what_each_step_did_and_what_was_not_tried(folder):
    text = page_text(folder)
    assert "The evidence supports drop_flagged. 2 training rows are kept." in text
    assert "No es la casa. casa." in text and "Negations deleted: no ×1" in text
    assert "casa, caso → cas" in text
    assert "since they change nothing: drop_urls." in text
    assert "lowercase" in text.partition("No arm had these steps:")[2]


def test_the_table_and_the_dashboard_hold_the_same_verdicts(folder):
    arms = read_table(folder / "arms.parquet").set_index("arm")
    assert arms.loc["remove_stop_words", ["verdict", "negations_deleted"]].tolist() == ["hurts", 1]
    assert arms.gain.isna().tolist() == [False, True, False, False]
    html = MarkdownIt().enable("table").render((folder / "dashboard.md").read_text("utf-8"))
    page = lxml.html.fromstring(html)
    shown = {row[0].text: row[-1].text for row in page.xpath("//tbody/tr")[1:]}
    assert shown == arms.verdict[arms.gain.notna()].to_dict()
    assert page.xpath("//img/@src")[0].startswith("data:image/png")


def test_retraining_names_the_candidates_that_it_passed_over(tmp_path):
    _, summary = report(tmp_path, {}, full=False, force=["strip_accents"], candidates=1)
    assert {"lowercase", "stem"} <= set(summary["not_tried"])
    assert not {"strip_punctuation", "strip_accents", "drop_flagged"} & set(summary["not_tried"])
    assert summary["rewrites"] == ["strip_accents"]


def test_a_report_with_nothing_trained(tmp_path):
    out, _ = report(tmp_path, {}, steps=["drop_urls"])
    assert "none is adopted" in page_text(out)


def test_the_page_works_offline_and_text_stays_text(folder):
    with opened_offline(folder / "report.html") as page:
        assert page.get_by_text(SCRIPT).first.is_visible()
        assert page.locator("img").evaluate("picture => picture.naturalWidth") > 500
