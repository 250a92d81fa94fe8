"""An app that updates itself, and a server on loopback for it that can misbehave."""

import json
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.swift.parity import own_folders


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/models/")
        self.server.requests.append(name)
        path = self.server.folder / name
        with suppress(ConnectionError):
            if fault := self.server.faults.get(name):
                fault(self, path.read_bytes())
            elif path.is_file():
                self.reply(path.read_bytes())
            else:
                self.send_error(404)

    def reply(self, content, length=None):
        self.begin(**{"Content-Length": length or len(content)})
        self.wfile.write(content)

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Serves `folder`, except that `faults[name](handler, content)` answers for that file."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.faults, self.requests = folder, {}, []
        self.url = f"http://127.0.0.1:{self.server_port}/models"
        self.stalled, self.resume = threading.Event(), threading.Event()

    def stall(self, handler, content):
        """A fault: send half, and the rest once `resume` is set."""
        half = len(content) // 2
        handler.reply(content[:half], len(content))
        self.stalled.set()
        self.resume.wait()
        handler.wfile.write(content[half:])


@contextmanager
def serving(folder):
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.resume.set()
            server.shutdown()


class Device:
    """The folders of one app, which outlive its launches."""

    def __init__(self, harness, home, **settings):
        self.home, self.downloads = home, home / "downloads"
        self.program = harness.package / ".build/debug/UpdatingApp"
        self._harness, self._settings = harness, {"directory": str(self.downloads), **settings}

    @contextmanager
    def launch(self, wrapper=(), environment=(), **settings):
        """Yields a function that gives the app a command. It returns "died" if the app has."""
        (scratch := self.home / "tmp").mkdir(parents=True, exist_ok=True)
        own = own_folders(self.home) | {"XDG_DATA_HOME": str(self.home), "TMPDIR": str(scratch)}
        with subprocess.Popen(
            [*wrapper, self.program, json.dumps(self._settings | settings)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._harness._environment | own | {"no_proxy": "*"} | dict(environment),
            bufsize=0,
        ) as process:

            def app(command):
                with suppress(BrokenPipeError):
                    process.stdin.write(f"{command}\n".encode())
                return json.loads(process.stdout.readline() or '"died"')

            app.kill = process.kill
            try:
                yield app
            finally:
                process.kill()

    def run(self, *commands, **options):
        with self.launch(**options) as app:
            return [app(command) for command in commands]

    def kept(self):
        """The release number of each download, and the whole name of anything else beside them."""
        names = (path.name for path in self.downloads.glob("*/*") if path.name != "update.json")
        return sorted(name.split("-")[0] if name.count("-") == 1 else name for name in names)

    def compiled(self):
        return set(self.home.rglob("PocketMT/*.mlmodelc"))
