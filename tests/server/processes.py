"""Starting real processes, watching them, and making sure that none is left."""

import ipaddress
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

_ADDRESS = re.compile(r'inet_addr\("([^"]+)"\)|inet_pton\(AF_INET6, "([^"]+)"')


def wait_for(condition, seconds=400):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.5)
    return result


def environment(**added):
    """A user's shell, which knows no server."""
    ours = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    return ours | {name: str(value) for name, value in added.items()}


@contextmanager
def started(command, log, **options):
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "env": environment()} | options
        process = psutil.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def traced(trace):
    """A prefix that notes each address that a command, or a child of it, binds or sends to."""
    if not shutil.which("strace"):
        return []
    calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
    return ["strace", "-f", "--seccomp-bpf", "-qq", "-s", "0", "-e", calls, "-o", str(trace)]


def beyond_loopback(trace):
    """Looking a name up counts too, even with a resolver on loopback."""
    lines = [line for line in trace.read_text().splitlines() if _ADDRESS.search(line)]
    assert lines, "the trace saw no connection at all"
    return [
        line
        for line in lines
        if "htons(53)" in line
        or not ipaddress.ip_address("".join(_ADDRESS.findall(line)[0])).is_loopback
    ]
