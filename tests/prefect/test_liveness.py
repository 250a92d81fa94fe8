"""The probe that ends a run whose server has stopped responding."""

import socket
import time
from contextlib import suppress

import pytest

from pocketmt_prefect.client import Server
from pocketmt_prefect.liveness import ServerLost, monitor_server


def test_a_silent_server_interrupts_code_that_would_retry_for_ever():
    def stubborn():
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            with suppress(Exception):
                time.sleep(1)

    def stubborn_even_as_it_fails():
        try:
            stubborn()
        finally:
            stubborn()
            pytest.fail("the clean-up was not interrupted")

    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = Server(f"http://127.0.0.1:{silent.getsockname()[1]}/api", timeout=0.3)
        with pytest.raises(ServerLost) as lost, monitor_server(server):
            stubborn_even_as_it_fails()
    assert type(lost.value.__context__).__name__ == "ServerLostInterrupt"
