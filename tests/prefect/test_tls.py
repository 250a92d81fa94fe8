"""The health check, against a server with a self-signed certificate."""

import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prefect import settings

from pocketmt.errors import InputError
from pocketmt_prefect.client import Server


@pytest.fixture
def certificate(tmp_path):
    """A self-signed certificate for 127.0.0.1, and its key."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    file, key = tmp_path / "server.pem", tmp_path / "server.key"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext"
    command = [*request.split(), "subjectAltName=IP:127.0.0.1", "-out", file, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return file, key


class Hello(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.headers["X-Team"] == "mt" else 403)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", "0")
        self.end_headers()


def test_the_check_follows_prefects_settings(certificate, tmp_path):
    def check(**values):
        values = {"API_URL": api, "CLIENT_CUSTOM_HEADERS": {"X-Team": "mt"}} | values
        named = {getattr(settings, f"PREFECT_{name}"): value for name, value in values.items()}
        with settings.temporary_settings(named):
            Server.configured().require()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate)
    with HTTPServer(("127.0.0.1", 0), Hello) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        api = f"https://127.0.0.1:{server.server_port}/api"
        check(API_SSL_CERT_FILE=str(certificate[0]))
        check(API_TLS_INSECURE_SKIP_VERIFY=True)
        with pytest.raises(InputError, match=r"not trusted.*PREFECT_API_SSL_CERT_FILE"):
            check()
        for wrong in (tmp_path / "missing.pem", certificate[1]):
            with pytest.raises(InputError, match="cannot be read as PEM"):
                check(API_SSL_CERT_FILE=str(wrong))
        server.shutdown()
