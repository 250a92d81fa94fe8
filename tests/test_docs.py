import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from docs.generate_settings import PAGE, settings_page
from pocketmt.config.loading import setting_names

ROOT = Path(__file__).parent.parent
PAGES = [
    page
    for pattern in ("*.md", "docs/**/*.md", "*/README.md", "data/starter/*.md")
    for page in sorted(ROOT.glob(pattern))
    if not page.relative_to(ROOT).parts[0].startswith(".")
]


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from headings."""
    tokens = parsed(page)
    headings = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    """Each link or image as it is written, with the file and the anchor that it names."""
    for token in parsed(page):
        for child in token.children or ():
            written = child.attrGet("href") or child.attrGet("src")
            if written and not (url := urlsplit(written)).scheme:
                target = (page.parent / unquote(url.path)).resolve() if url.path else page
                yield written, target, unquote(url.fragment)


def broken_links(page):
    return [
        written
        for written, target, anchor in relative_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_every_relative_link_and_anchor_resolves():
    assert ROOT / "docs/how-to/runbook.md" in PAGES
    assert [(str(page), link) for page in PAGES for link in broken_links(page)] == []


def test_a_missing_file_image_or_anchor_is_found(tmp_path):
    (tmp_path / "other.md").write_text("## The `full` preset\n\n```\n# Comment\n```\n", "utf-8")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n\n[a](#top) [b](other.md#the-full-preset) [c](https://example.org) `[d](code.md)`\n"
        "[e](gone.md) ![f](gone.png) [g](#bottom)\n\n| x |\n| - |\n| [h](other.md#comment) |\n",
        "utf-8",
    )
    assert broken_links(page) == ["gone.md", "gone.png", "#bottom", "other.md#comment"]


def test_every_page_of_the_manual_is_linked_from_an_index():
    indexes = ROOT / "README.md", ROOT / "docs/reference.md"
    linked = {target for page in indexes for _, target, _ in relative_links(page)}
    assert {page.resolve() for page in ROOT.glob("docs/**/*.md")} - linked == set()


def test_the_settings_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == settings_page(), "Run `make docs`."


def test_the_settings_page_describes_every_setting():
    described = re.findall(r"(?m)^\| `([\w.]+)` \|.*\| \S.* \|$", settings_page())
    assert sorted(described) == sorted(setting_names())
