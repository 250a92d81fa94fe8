import gzip
import hashlib
import logging
import os
import socket
import socketserver
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import fsspec
import pytest

from pocketmt.config.data import CorpusSettings
from pocketmt.corpus import downloads, sources
from pocketmt.errors import InputError, Unreachable
from tests.corpus.helpers import PAIRS, read, save, tsv

CONTENT = tsv(PAIRS).encode()
DIGEST = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.files.get(self.path.partition("?")[0], b"")
        etag = f'"{hashlib.sha256(content).hexdigest()}"'
        fault = self.server.faults.pop(0) if self.server.faults else None
        status = 304 if self.headers["If-None-Match"] == etag else 200 if content else 404
        self.server.answers.append(503 if fault == "busy" else status)
        self.send_response(self.server.answers[-1])
        self.send_header("Content-Length", str(len(content)))
        if self.server.encoding:
            self.send_header("Content-Encoding", self.server.encoding)
        if self.server.etags:
            self.send_header("ETag", etag)
        self.end_headers()
        self.wfile.write(content[:10] if fault == "cut" else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "FIRST_WAIT_SECONDS", 0)
    for name, value in {
        "no_proxy": "127.0.0.1",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
    }.items():
        monkeypatch.setenv(name, value)
    for name in ("AWS_PROFILE", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.answers = {"/x.tsv": CONTENT}, [], []
        server.encoding = None
        server.etags, server.host = True, f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def silent_host():
    """A port that is ours and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def fetch(tmp_path):
    return lambda name: sources.resolve(CorpusSettings(paths=[name]), tmp_path / "raw")[0].files[0]


def test_a_copy_is_kept_only_while_it_is_current_and_intact(server, fetch):
    url = f"http://{server.host}/x.tsv"
    copy = fetch(url)
    assert fetch(url) == copy
    copy.write_text("altered")
    assert fetch(url).read_bytes() == CONTENT
    server.files["/x.tsv"] = b"new"
    assert fetch(url).read_bytes() == b"new"
    assert server.answers == [200, 304, 200, 200]


def test_without_an_etag_the_copy_is_never_trusted(server, fetch):
    server.etags = False
    fetch(url := f"http://{server.host}/x.tsv")
    server.files["/x.tsv"] = b"new"
    assert fetch(url).read_bytes() == b"new"


def test_passing_faults_are_retried(server, fetch):
    server.faults = ["busy", "cut"]
    assert fetch(f"http://{server.host}/x.tsv").read_bytes() == CONTENT


def test_a_failed_download_leaves_the_old_copy_whole_but_unused(server, fetch):
    copy = fetch(url := f"http://{server.host}/x.tsv")
    server.files["/x.tsv"], server.faults = CONTENT * 2, ["cut"] * 3
    with pytest.raises(Unreachable):
        fetch(url)
    assert copy.read_bytes() == CONTENT


def test_a_missing_page_is_not_retried(server, fetch):
    with pytest.raises(InputError, match="404 Not Found") as raised:
        fetch(f"http://{server.host}/y.tsv")
    assert (server.answers, type(raised.value)) == ([404], InputError)


def test_secrets_stay_out_of_messages_and_files(server, silent_host, fetch, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    fetch(f"http://ana:s3cret@{server.host}/x.tsv?token=s3cret")
    with pytest.raises(Unreachable, match=f"http://{silent_host}/x.tsv could not be") as raised:
        fetch(f"http://ana:s3cret@{silent_host}/x.tsv?token=s3cret")
    files = [f"{path} {path.read_bytes()}" for path in tmp_path.rglob("*") if path.is_file()]
    assert "Downloading" in caplog.text
    assert "s3cret" not in f"{raised.value} {caplog.text} {files}"


@pytest.mark.parametrize(
    "address", ["h/x", "token@h/x", "a:p@ss@h/x", "a:p/s#s@h/x", "h/x?sig=a:b@c", "h/x#part"]
)
def test_public_name(address):
    assert sources.public_name(f"https://{address}") == "https://h/x"


def test_a_pinned_digest(server, fetch):
    with pytest.raises(InputError, match=DIGEST):
        fetch(f"http://{server.host}/x.tsv#sha256={'0' * 64}")
    assert fetch(f"http://{server.host}/x.tsv#sha256={DIGEST}").read_bytes() == CONTENT


PACKED = gzip.compress(CONTENT)
IN_TWO_MEMBERS = gzip.compress(CONTENT[:40]) + gzip.compress(CONTENT[40:])


@pytest.mark.parametrize(
    ("name", "file", "body"),
    [
        ("x.tsv.gz", PACKED, PACKED),
        ("x.tsv.gz", IN_TWO_MEMBERS, IN_TWO_MEMBERS),
        ("x.tsv.gz", PACKED, gzip.compress(PACKED)),
        ("x.tsv", CONTENT, PACKED),
        ("x.tsv", CONTENT, IN_TWO_MEMBERS),
    ],
    ids=["as it is", "two members", "compressed again", "in transit", "two members in transit"],
)
def test_content_encoding_gives_the_servers_own_file(server, fetch, name, file, body):
    server.files[f"/{name}"], server.encoding = body, "gzip"
    url, digest = f"http://{server.host}/{name}", hashlib.sha256(file).hexdigest()
    with pytest.raises(InputError, match=f"has SHA-256 {digest}"):
        fetch(f"{url}#sha256={'0' * 64}")
    assert fetch(f"{url}?a#sha256={digest}").read_bytes() == file
    assert fetch(url).read_bytes() == file


@pytest.mark.parametrize(("name", "pinned"), [("x.tsv", PACKED), ("x.tsv.gz", CONTENT)])
def test_a_pin_may_be_of_either_form_and_then_needs_no_network(server, fetch, name, pinned):
    server.files[f"/{name}"], server.encoding = PACKED, "gzip"
    url = f"http://{server.host}/{name}#sha256={hashlib.sha256(pinned).hexdigest()}"
    assert fetch(url) == fetch(url) and server.answers == [200]
    assert read(str(fetch(url))).pairs == PAIRS


@pytest.mark.parametrize("body", [PACKED[:-20], CONTENT], ids=["cut short", "not gzip"])
def test_a_broken_content_encoding_leaves_no_file(server, fetch, body, tmp_path):
    server.files["/x.tsv"], server.encoding = body, "gzip"
    with pytest.raises(Unreachable):
        fetch(f"http://{server.host}/x.tsv")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"]


@pytest.fixture
def use_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda address, name="ALL_PROXY": monkeypatch.setenv(name, address)


class Socks(socketserver.BaseRequestHandler):
    """Accepts a SOCKS5 connection to an IPv4 address, then answers in that server's place."""

    def handle(self):
        self.request.recv(3)
        self.request.sendall(self.server.greeting)
        if self.server.greeting.startswith(b"\x05") and self.request.recv(10):
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            Handler(self.request, self.client_address, self.server.web)


def test_a_socks_proxy(server, silent_host, fetch, use_proxy):
    with socketserver.TCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.web, proxy.greeting = server, b"\x05\x00"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        use_proxy(f"socks5://127.0.0.1:{proxy.server_address[1]}")
        assert fetch(f"http://{silent_host}/x.tsv").read_bytes() == CONTENT
        proxy.greeting = b"HTTP/1.1 400 Bad Request\r\n\r\n"
        with pytest.raises(Unreachable):
            fetch(f"http://{silent_host}/x.tsv")
        proxy.shutdown()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks4", "socks"])
def test_a_proxy_that_cannot_be_used_gets_a_message(silent_host, fetch, use_proxy, scheme):
    use_proxy(f"{scheme}://ana:s3cret@{silent_host}")
    with pytest.raises(InputError, match="reached" if "5" in scheme else "ALL_PROXY") as raised:
        fetch(f"http://{silent_host}/x.tsv")
    assert "s3cret" not in str(raised.value)


def test_s3_with_a_socks_proxy_gets_a_message(silent_host, fetch, use_proxy, monkeypatch):
    pytest.importorskip("s3fs")
    monkeypatch.setattr(downloads, "ATTEMPTS", 1)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{silent_host}")
    use_proxy(f"socks5://{silent_host}", "HTTP_PROXY")
    with pytest.raises(InputError, match="proxy"):
        fetch("s3://corpora/x.tsv")


def test_tatoeba_is_downloaded_once(server, fetch, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "TATOEBA_URL", f"http://{server.host}/x.tsv")
    monkeypatch.setattr(sources, "TATOEBA_SHA256", DIGEST)
    copy = save(tmp_path / "raw/spa-eng.zip", "cut short")
    assert fetch("tatoeba") == fetch("tatoeba") == copy
    assert (copy.read_bytes(), server.answers) == (CONTENT, [200])


def test_two_addresses_make_a_pair(server):
    for side, name in enumerate(("/x.es", "/x.en")):
        server.files[name] = "\n".join(pair[side] for pair in PAIRS).encode()
    assert read(f"http://{server.host}/x.en?s=1", f"http://{server.host}/x.es?s=2").pairs == PAIRS


def test_s3_without_its_extra(fetch, silent_host, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{silent_host}")
    monkeypatch.setitem(sys.modules, "botocore", None)
    with pytest.raises(InputError, match=r"pocketmt\[s3\]"):
        fetch("s3://corpora/x.tsv")


def test_s3_that_does_not_answer(fetch, silent_host, monkeypatch):
    pytest.importorskip("s3fs")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{silent_host}")
    with pytest.raises(Unreachable):
        fetch("s3://corpora/x.tsv")


def test_s3(fetch, monkeypatch, request):
    pytest.importorskip("s3fs")
    moto = pytest.importorskip("moto.server").ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    request.addfinalizer(moto.stop)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{moto.get_host_and_port()[1]}")
    store = fsspec.filesystem("s3", skip_instance_cache=True)
    store.mkdir("corpora")
    store.pipe({"corpora/daily/x.tsv": CONTENT, "corpora/daily/README.md": b"Notes"})
    for url in ("s3://corpora/daily/x.tsv", "s3://corpora/daily/", "s3://corpora/*/*.tsv"):
        assert read(url).pairs == PAIRS
    written = fetch(url := "s3://corpora/daily/x.tsv").stat().st_ino
    assert fetch(url).stat().st_ino == written
    store.pipe("corpora/daily/x.tsv", b"new")
    assert fetch(url).read_bytes() == b"new"
    with pytest.raises(InputError, match="was not found"):
        fetch("s3://corpora/y.tsv")
