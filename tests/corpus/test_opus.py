"""`opus:NAME`, against a server on loopback that stands in for OPUS."""

import hashlib
import io
import json
import logging
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import downloads, opus, progress
from pocketmt.corpus.ingest import ingest
from pocketmt.corpus.sources import resolve
from pocketmt.errors import InputError, Unreachable
from tests.corpus.helpers import PAIRS, read

README = 'Corpus Name: Books\n    License: <a href="https://example.org">CC BY 4.0</a>\n'


class Opus(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        self.server.requests.append((address.path, self.headers["Range"]))
        if self.server.down:
            self.answer(503, b"")
        elif address.path == "/api/":
            listing = {"corpora": self.matching(dict(parse_qsl(address.query)))}
            self.answer(200, self.server.page or json.dumps(listing).encode())
        else:
            self.send_file(self.server.files[address.path])

    def matching(self, query):
        assert query.pop("preprocessing") == "moses"
        latest = query.get("version") == "latest" and query.pop("version")
        found = [x for x in self.server.entries if query.items() <= x.items()]
        if latest:
            found = {(x["corpus"], x["source"], x["target"]): x for x in found}.values()
        hidden = ("source", "target")
        return [{key: value for key, value in x.items() if key not in hidden} for x in found]

    def send_file(self, content):
        headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()}"'} if self.server.etags else {}
        start = int((self.headers["Range"] or "bytes=0-")[6:-1])
        changed = self.headers["If-Range"] not in (None, headers.get("ETag"))
        if not self.server.ranges or (changed and self.server.if_range):
            start = 0
        if start:
            size, content = len(content), content[: start + self.server.longest_range]
            headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{size}"
        cut = self.server.cuts.pop(0) if self.server.cuts else None
        self.answer(206 if start else 200, content[start:], headers, cut)

    def answer(self, status, body, headers=(), cut=None):
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:cut])

    def log_message(self, *_):
        pass


class StandIn(HTTPServer):
    down, page, etags, ranges = False, None, True, True
    if_range, longest_range = True, 2**30

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Opus)
        self.entries, self.files, self.requests, self.cuts = [], {}, [], []
        self.address = f"http://127.0.0.1:{self.server_port}"

    def add(self, name="Books", version="v1", tags="en-es", pairs=PAIRS, count="", readme=README):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for tag in tags.split("-"):
                lines = (pair[not tag.startswith("es")] + "\n" for pair in pairs)
                archive.writestr(f"{name}.{tags}.{tag}", "".join(lines))
            archive.writestr(f"{name}.{tags}.ids", "a\tb\n" * len(pairs))
            archive.writestr("README", readme)
            archive.writestr("LICENSE", "Free for\nresearch.\n")
        path = f"/OPUS-{name}/{version}/moses/{tags}.txt.zip"
        self.files[path] = packed.getvalue()
        source, target = tags.split("-")
        entry = {"corpus": name, "version": version, "url": self.address + path, "size": ""}
        self.entries.append(entry | {"alignment_pairs": count, "source": source, "target": target})
        return path

    def ranges_asked(self):
        return [asked for path, asked in self.requests if path != "/api/"]


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with StandIn() as server:
        monkeypatch.setenv(opus.API_VARIABLE, f"{server.address}/api/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "FIRST_WAIT_SECONDS", 0)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(tmp_path):
    def fetch(name="opus:Books", **settings):
        [part] = resolve(CorpusSettings(paths=[name], **settings), tmp_path / "raw")
        return part

    return fetch


def test_a_corpus_is_read_and_its_version_digest_and_licence_are_kept(server, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    digest = hashlib.sha256(server.files[server.add()]).hexdigest()
    _, summary = ingest(CorpusSettings(paths=["opus:Books"]), tmp_path / "raw", tmp_path)
    [corpus] = summary["corpora"]
    assert (corpus["name"], corpus["version"], corpus["licence"]) == ("Books", "v1", "CC BY 4.0")
    assert (corpus["pairs"], [*corpus["digests"].values()]) == (len(PAIRS), [digest])
    assert f"Books is version v1 (SHA-256 {digest[:12]}). Licence: CC BY 4.0" in caplog.text


def test_without_a_line_in_the_readme_the_licence_file_is_quoted(server, fetch):
    server.add(readme="License:\nMore text")
    assert fetch().licence == "Free for research."


@pytest.mark.parametrize(
    ("has", "source", "taken"),
    [
        ("en-es", "spa", "en-es"),
        ("es-en", "es", "es-en"),
        ("en-es en-es_MX", "es-mx", "en-es_MX"),
        ("en-es_MX en-es", "es", "en-es"),
        ("en-es de-en", "es-AR", "en-es"),
        ("en-es_ES de-en", "es", "en-es_ES"),
    ],
)
def test_the_pair_is_found_in_any_order_and_region(server, has, source, taken):
    for tags in has.split():
        server.add(tags=tags)
    result = read("opus:Books", source=source)
    assert result.pairs == PAIRS and result.files[0].startswith(f"Books.{taken}.")


def test_a_plain_name_keeps_its_version_and_needs_no_network(server, fetch):
    server.add(version="v9")
    first = fetch()
    server.add(version="v10", pairs=PAIRS[:3])
    server.requests.clear()
    assert (fetch(), server.requests) == (first, [])
    first.files[0].write_bytes(b"damaged")
    assert fetch() == first and read(first.files[0]).pairs == PAIRS
    assert fetch("opus:Books@v10").version == "v10"
    assert fetch() == first


def test_latest_says_when_it_moves_and_gets_by_offline(server, fetch, caplog):
    server.add()
    assert fetch("opus:Books@latest") == fetch("opus:Books@latest")
    assert not caplog.messages and len(server.ranges_asked()) == 1
    server.add(version="v2", pairs=PAIRS[:3])
    assert fetch("opus:Books@latest").version == "v2"
    server.down = True
    assert fetch("opus:Books@latest").version == "v2"
    assert "Books has changed in OPUS, from v1" in caplog.text
    assert "Using the copy of Books v2" in caplog.text
    with pytest.raises(Unreachable, match=r"OPUS .* answered 503"):
        fetch("opus:Other")


def test_of_several_entries_the_newest_is_taken(server, fetch):
    for version in ("v9", "v10", "v2"):
        server.add(version=version)
    server.page = json.dumps({"corpora": server.entries}).encode()
    assert (fetch().version, fetch("opus:Books@v9").version) == ("v10", "v9")


@pytest.mark.parametrize("etags", [True, False])
def test_a_cut_download_resumes_in_this_run_and_in_the_next(server, fetch, etags):
    content = server.files[server.add()]
    server.etags, server.cuts = etags, [100, 100, 100, 100, 0, 0]
    with pytest.raises(Unreachable):
        fetch()
    [copy] = fetch().files
    assert copy.read_bytes() == content
    assert server.ranges_asked() == [None, *(f"bytes={n}00-" for n in (1, 2, 3, 4, 4, 4))]
    assert not list(copy.parent.glob(".partial*"))


def test_a_range_that_ends_early_is_not_taken_for_the_rest_of_the_file(server, fetch):
    path = server.add()
    server.cuts, server.longest_range = [100], 200
    assert fetch(server.address + path).files[0].read_bytes() == server.files[path]
    assert server.ranges_asked()[:3] == [None, "bytes=100-", "bytes=300-"]


@pytest.mark.parametrize("obstacle", ["no ranges", "changed", "no If-Range", "no validator"])
def test_a_url_starts_again_where_resuming_is_unsafe(server, fetch, obstacle):
    path = server.add()
    server.ranges, server.etags = obstacle != "no ranges", obstacle != "no validator"
    server.if_range = obstacle != "no If-Range"
    server.cuts = [100, 0, 0] if obstacle in ("changed", "no If-Range") else [100] * 3
    with pytest.raises(Unreachable):
        fetch(server.address + path)
    server.files[path] = server.files[path][::-1]
    assert fetch(server.address + path).files[0].read_bytes() == server.files[path]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("books", r"no corpus books\. Did you mean Books\? .*: UN \(2,000 pairs\), Books\."),
        ("German", "has German, but not for Spanish and English. Its largest"),
        ("Books@v7", "no version v7 of Books for Spanish and English. It has v1."),
        ("Apps", "as en-es_AR, en-es_MX. Choose one with --source"),
        ("../x", "Write opus:NAME"),
        ("", "Write opus:NAME"),
    ],
)
def test_a_miss_says_what_opus_has(server, fetch, name, message):
    server.add()
    server.add("UN", count=2000)
    server.add("German", tags="de-en")
    server.add("Apps", tags="en-es_MX")
    server.add("Apps", tags="en-es_AR")
    with pytest.raises(InputError, match=message):
        fetch(f"opus:{name}")


def test_a_pair_that_opus_lacks(fetch):
    with pytest.raises(InputError, match="lists nothing for Welsh and English"):
        fetch(source="cy")


@pytest.mark.parametrize("page", [b"<html>Maintenance", b"[]", b'{"corpora": ["Books"]}'])
def test_a_strange_answer_gets_a_message(server, fetch, page):
    server.page = page
    with pytest.raises(Unreachable, match="did not answer with a list of corpora"):
        fetch()


def test_a_file_that_is_no_zip_is_not_kept(server, fetch, tmp_path):
    server.files[server.add()] = b"<html>Sign in"
    with pytest.raises(InputError, match="is not a zip file"):
        fetch()
    assert not list(tmp_path.rglob("*.zip"))


def test_a_wrong_name_is_refused_before_any_download(server, fetch):
    server.add()
    with pytest.raises(InputError, match="Did you mean Books"):
        fetch(weights={"Boks": 1})
    assert not server.requests


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_a_bar_on_a_terminal_and_log_lines_elsewhere(monkeypatch, caplog, terminal):
    caplog.set_level(logging.INFO)
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    chunks = [bytes(10**6)] * 2
    assert list(progress.with_progress(chunks, 10**6, 4 * 10**6)) == chunks
    assert ("3.0/4.0 MB" in screen.getvalue()) == terminal
    assert ("Downloaded 3.0 MB (75%)." in caplog.text) != terminal


def test_flags_for_the_users_files_do_not_apply_to_a_named_corpus(tmp_path):
    settings = CorpusSettings(paths=("starter",), encoding="cp1252", columns="2,1", format="csv")
    [part] = resolve(settings, tmp_path)
    assert part.reading(settings) == CorpusSettings(paths=())
