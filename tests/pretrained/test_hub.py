import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from pocketmt.errors import InputError
from pocketmt.pretrained.checkpoint import Checkpoint
from pocketmt.pretrained.hub import download
from tests.pretrained.checkpoints import edit_json

COMMIT = "a1" * 20


@pytest.fixture
def asked(marian, monkeypatch):
    """The files asked of a hub on loopback, which has `marian` as team/opus-mt."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            repository, _, rest = self.path.partition("/resolve/")
            path = marian / rest.partition("/")[2]
            asked.append(path.name)
            is_known = repository == "/team/opus-mt"
            content = path.read_bytes() if is_known and path.is_file() else b""
            self.send_response(200 if content else 404)
            if not content:
                self.send_header("X-Error-Code", "EntryNotFound" if is_known else "RepoNotFound")
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content * (self.command == "GET"))

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        yield asked
        server.shutdown()


def test_only_what_is_read_is_fetched_and_the_commit_is_known(asked, marian, tmp_path):
    (marian / "README.md").write_text("---\nlicense: cc-by-4.0\n---\n")
    folder = download("team/opus-mt", tmp_path / "cache")
    assert (folder.name, Checkpoint.open(folder).licence) == (COMMIT, "cc-by-4.0")
    assert not {"pytorch_model.bin", "tf_model.h5", "expected.json"} & set(asked)
    asked.clear()
    assert download(f"team/opus-mt@{COMMIT}", tmp_path / "cache") == folder and not asked


def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(asked, marian, tmp_path):
    edit_json(marian / "config.json", model_type="t5")
    with pytest.raises(InputError, match="team/opus-mt is a model of the kind 't5'"):
        download("team/opus-mt", tmp_path / "cache")
    assert set(asked) == {"config.json"}


def test_an_unknown_name(asked, tmp_path):
    with pytest.raises(InputError, match=r"does not give a model of that name \(HTTP 404\)"):
        download("team/other", tmp_path / "cache")
