import csv

import lxml.html
import pytest
from markdown_it import MarkdownIt

from pocketmt.reports.quality.report import quality_markdown, write_quality_report
from pocketmt.reports.tables import markdown_text
from tests.browser import opened_offline
from tests.quality.helpers import check, check_corpora, sentences

SCRIPT = "<script>document.title='ran'</script> | **hola** [a](b) <img src=x>"
FORMULA = "=SUM(1,2) <b>¿Cuánto?</b>"


@pytest.fixture(scope="module")
def blocked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    earlier = check(folder / "earlier", sentences(150))
    pairs = [(SCRIPT, "Hello."), (FORMULA, "@How much?"), ("<u>Sin traducir</u>", "")]
    result = check(folder / "now", pairs + sentences(70), earlier.memory)
    page = result.folder / "report.html"
    write_quality_report(result.folder, result.summary, result.ingest_summary, page)
    return result


def as_html(markdown):
    return lxml.html.fromstring(f"<div>{MarkdownIt().enable('table').render(markdown)}</div>")


def test_the_page_shows_text_with_its_file_and_line(blocked):
    page = lxml.html.parse(blocked.folder / "report.html").getroot()
    rows = [[cell.text_content() for cell in row] for row in page.iter("tr")]
    assert ["corpus.tsv:2", SCRIPT, "Hello."] in rows
    assert ["corpus.tsv:4", "<u>Sin traducir</u>\t"] in rows
    assert ["Usable rows", "150", "72"] in rows
    assert page.find_class("verdict")[0][0].text == "Blocked"
    for address in page.xpath("//a/@href"):
        assert address.startswith("#") or (blocked.folder / address).is_file()


def test_the_page_works_offline_in_a_browser(blocked):
    with opened_offline(blocked.folder / "report.html") as page:
        assert page.title().startswith("Data quality: Blocked")
        assert page.get_by_text(SCRIPT).first.is_visible()
        assert page.locator("img").evaluate("picture => picture.naturalWidth") > 500
        page.get_by_text("Data Docs").click()


def test_each_corpus_has_its_own_part(tmp_path):
    general = {"news": [*sentences(90), ("Tengo 3 gatos.", "I have 4 cats.")]}
    result = check_corpora(tmp_path, general, {"app": [(SCRIPT, "Hello."), *sentences(190)[90:]]})
    write_quality_report(result.folder, result.summary, result.ingest_summary, tmp_path / "r.html")
    page = lxml.html.parse(tmp_path / "r.html").getroot()
    news, app = (part.text_content() for part in page.iter("details"))
    assert "news.tsv:92" in news and SCRIPT not in news
    assert "app.tsv:2" in app and SCRIPT in app and "gatos" not in app
    assert {link[1:] for link in page.xpath("//a/@href") if link[0] == "#"} <= {
        *page.xpath("//@id")
    }
    summary = as_html(quality_markdown(result.folder, result.summary))
    assert ["app (domain)", "71", "30", "0"] in [
        [x.text for x in row][:4] for row in summary.iter("tr")
    ]


def test_the_spreadsheet_holds_no_formula(blocked):
    path = blocked.folder / "flagged.csv"
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["line"]: row for row in csv.DictReader(file)}
    assert (rows["3"]["source"], rows["3"]["target"]) == (f"'{FORMULA}", "'@How much?")
    assert "markup" in rows["3"]["flags"].split()
    assert (FORMULA, "@How much?") in blocked.pairs("flagged")


def test_the_dashboard_summary_keeps_text_as_text(blocked):
    page = as_html(quality_markdown(blocked.folder, blocked.summary))
    assert page.findtext("h1") == "Data quality: Blocked"
    assert SCRIPT in [cell.text for cell in page.iter("td")]


@pytest.mark.parametrize("text", ["# a", "- a", "1. a", "> `a`", "![a](b)", "a\\", "&lt;", "---"])
def test_markdown_text_is_inert(text):
    (paragraph,) = as_html(markdown_text(text))
    assert (paragraph.tag, paragraph.text, len(paragraph)) == ("p", text, 0)


def test_a_corpus_with_no_usable_row_still_gets_a_report(tmp_path):
    result = check(tmp_path, [("Hola.", ""), ("", "Goodbye.")])
    write_quality_report(result.folder, result.summary, result.ingest_summary, tmp_path / "r.html")
    assert "Usable rows in the corpus: 0" in (tmp_path / "r.html").read_text("utf-8")
    assert "Blocked" in quality_markdown(result.folder, result.summary)
