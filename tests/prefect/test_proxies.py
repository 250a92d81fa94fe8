"""A SOCKS proxy that does not work, in front of the webhook and of a server."""

import threading
from socketserver import BaseRequestHandler, TCPServer

import pytest

from pocketmt.errors import Unreachable
from pocketmt.project.alerts import WEBHOOK_VARIABLE, send_alert
from pocketmt_prefect.client import Server


class NotSocks(BaseRequestHandler):
    def handle(self):
        self.request.recv(100)
        self.request.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")


@pytest.fixture
def address(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with TCPServer(("127.0.0.1", 0), NotSocks) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{proxy.server_address[1]}"
        proxy.shutdown()


@pytest.mark.parametrize(("scheme", "said"), [("socks5", "ProtocolError"), ("socks4", "proxy in")])
def test_an_alert_is_logged_as_not_delivered(address, monkeypatch, caplog, scheme, said):
    monkeypatch.setenv("http_proxy", f"{scheme}://{address}")
    monkeypatch.setenv(WEBHOOK_VARIABLE, f"http://{address}/hook")
    send_alert("failed", "es-en", "It failed.")
    [message] = caplog.messages
    assert "not delivered" in message
    assert said in message


def test_a_server_is_unreachable(address, monkeypatch):
    monkeypatch.setenv("http_proxy", f"socks5://{address}")
    with pytest.raises(Unreachable, match="No Prefect server answers"):
        Server(f"http://{address}/api").require()
